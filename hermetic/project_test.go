//go:build unix

package hermetic_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/store"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func copyOf(t *testing.T, dir string, links ...string) *hermetic.Project {
	t.Helper()
	root, err := store.Open(dir)
	must(t, err)
	copied, err := hermetic.Copy(t.Context(), root, links)
	must(t, err)
	t.Cleanup(func() { must(t, copied.Close()); must(t, root.Close()) })
	return copied
}

func TestCopy_HoldsTheCheckoutAsItIsNow(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	top := t.TempDir()
	sh(t, top, `git init -q; mkdir -p app/deps app/build; printf 'deps/\nbuild/\n' >.gitignore; cd app
		printf '#!/bin/sh\necho ran' >tool; chmod +x tool; ln -s tool alias; touch edited deleted deps/x build/x
		git add -A ..; git -c user.name=t -c user.email=t@example.com commit -qm first
		printf new >edited; rm deleted; touch 'größe notes'`)
	copied := copyOf(t, filepath.Join(top, "app"), "deps", "deps", "not-installed")

	want := hermetic.Files{"tool": "#!/bin/sh\necho ran", "alias": "@", "edited": "new", "größe notes": "", "deps": "@"}
	if diff := cmp.Diff(want, contents(t, copied.Dir)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	must(t, copied.Stage(t.Context()))
	got := sh(t, copied.Dir, `./alias; ls deps/; git log --format=%s; git ls-files deps ../.gitignore`)
	if got != "ran\nx\nfirst\n../.gitignore\n" {
		t.Errorf("in the copy, got %q", got)
	}
	if _, err := copied.Plant(hermetic.Files{"deps/x": "defect"}); err == nil {
		t.Error("planted through a link")
	}
}

func TestCopy_NeedsNoGit(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, `mkdir -p .coldstart/local src; touch .coldstart/local/lock src/a; mkfifo pipe`)
	if diff := cmp.Diff(hermetic.Files{"src": "/", "src/a": ""}, contents(t, copyOf(t, dir).Dir)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
