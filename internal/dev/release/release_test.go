package release

import (
	"archive/zip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/internal/testbin"
)

// standIn has Coldstart's layout and almost no code, so that it builds at once.
func standIn(t *testing.T) *hermetic.Tree {
	t.Helper()
	tree, err := hermetic.New(hermetic.Files{
		"go.mod":             "module github.com/coldstart/coldstart\n\ngo 1.26\n",
		"checks/revision.go": "package checks\n\nvar version string\n\nfunc Revision() string { return version }\n",
		"cmd/coldstart/main.go": "package main\n\nimport \"github.com/coldstart/coldstart/checks\"\n\n" +
			"func main() { print(checks.Revision()) }\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), testbin.GitEnv()...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestOpen_NamesOnlyATrueRevision(t *testing.T) {
	tree := standIn(t)
	expect := func(dir, want string) {
		t.Helper()
		if source, err := Open(t.Context(), dir); err != nil || source.Revision != want {
			t.Errorf("the revision is %q, %v; want %q", source.Revision, err, want)
		}
	}
	expect(tree.Dir, "")

	run(t, tree.Dir, "git", "init")
	run(t, tree.Dir, "git", "add", "-A")
	run(t, tree.Dir, "git", "commit", "-m", "first")
	expect(tree.Dir, run(t, tree.Dir, "git", "rev-parse", "--short=12", "HEAD"))
	expect(filepath.Join(tree.Dir, "checks"), "") // as if unpacked inside someone's repository

	run(t, tree.Dir, "git", "tag", "v1.2.3")
	expect(tree.Dir, "v1.2.3")
	if err := tree.Write(hermetic.Files{"checks/new.go": "package checks\n"}); err != nil {
		t.Fatal(err)
	}
	expect(tree.Dir, "v1.2.3+dirty")

	run(t, tree.Dir, "git", "add", "-A")
	run(t, tree.Dir, "git", "commit", "-m", "second")
	expect(tree.Dir, "v1.2.3-1-g"+run(t, tree.Dir, "git", "rev-parse", "--short=12", "HEAD"))
}

func TestRelease_RepeatsAndUnpacks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it unpacks and runs a Unix binary")
	}
	var dist string
	var checksums [2]string
	for i := range checksums {
		dist = t.TempDir()
		source := Source{Dir: standIn(t).Dir, Revision: "v1.2.3"}
		err := source.Release(t.Context(), []Platform{Host(), {OS: "windows", Arch: "amd64"}}, dist, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		checksums[i] = string(read(t, dist, "checksums.txt"))
	}
	tarball, zipped := "coldstart_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz", "coldstart_windows_amd64.zip"
	want := fmt.Sprintf("%x  %s\n%x  %s\n", sha256.Sum256(read(t, dist, tarball)), tarball,
		sha256.Sum256(read(t, dist, zipped)), zipped)
	if checksums != [2]string{want, want} {
		t.Errorf("the checksums of two folders are\n%s\nwant\n%s", checksums, want)
	}

	run(t, dist, "tar", "-xzf", tarball)
	if got := run(t, dist, filepath.Join(dist, "coldstart")); got != "v1.2.3" {
		t.Errorf("the binary's revision is %q", got)
	}
	info, err := buildinfo.ReadFile(filepath.Join(dist, "coldstart"))
	if err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}) {
		t.Errorf("the binary may need a C library: %v, %v", info, err)
	}
	archive, err := zip.OpenReader(filepath.Join(dist, zipped))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close() //nolint:errcheck // only read
	if len(archive.File) != 1 || archive.File[0].Name != "coldstart.exe" {
		t.Errorf("the zip holds %v", archive.File)
	}
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// The linker says nothing when -X names a variable that is gone.
func TestStamp_ReachesTheRealBinary(t *testing.T) {
	got := testbin.Go(t, "../../..", "run", "-ldflags=-s -w -X "+stamp+"=v1.2.3", Program, "--version")
	if got != "coldstart v1.2.3" {
		t.Errorf("the binary says %q", got)
	}
}
