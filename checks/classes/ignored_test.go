package classes

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/checktest"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

const ignoreFile = layout.Dir + "/.gitignore"

// ignoringProject returns a committed project that ignores two of its maps.
func ignoringProject(t *testing.T, files hermetic.Files) string {
	t.Helper()
	dir := checktest.Project(t, hermetic.Files{ignoreFile: "sections/MAP.md\ndecisions/MAP.md\n"}, files)
	checktest.CommitAll(t, dir)
	return dir
}

func change(t *testing.T, dir string, files hermetic.Files) {
	t.Helper()
	for name, content := range files {
		file := filepath.Join(dir, name)
		err := os.RemoveAll(file)
		if content != hermetic.Gone {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(content), 0o666))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func expect(t *testing.T, dir string, only string, exit int, wants ...string) {
	t.Helper()
	r := checks.Verify(t.Context(), dir, Roster, checks.Options{Strict: true, Only: []string{only}})
	for _, want := range wants {
		if got := checktest.Summary(r); r.Exit != exit || !strings.Contains(got, want) {
			t.Errorf("exit %d, want %d with %q:\n%s", r.Exit, exit, want, got)
		}
	}
}

func TestIgnoredFiles_AreNotOwed(t *testing.T) {
	dir := ignoringProject(t, hermetic.Files{
		".gitignore":      ".claude/\nCLAUDE.md\nbuilt/\nPROGRESS.md\n",
		layout.ConfigFile: "format: 1\nhosts: [claude]\nprojections:\n- {file: built/a.md, run: exit 1}\n",
		layout.CoreFile:   "[a](sections/MAP.md#open) [b](decisions/) [c](PROGRESS.md#notes) [d](../built/a.md#x)\n",
		testCard:          testSession + "### Read\n- `.coldstart/decisions/MAP.md`\n",
	})
	change(t, dir, hermetic.Files{
		layout.SectionsMap: hermetic.Gone, layout.DecisionsDir: hermetic.Gone, layout.PointerFile: hermetic.Gone,
	})
	expect(t, dir, "map-present,map-drift,hosts-wired,links,anchors,card-paths", 0,
		layout.SectionsMap+" is not here", "built/a.md is not here", ".claude/settings.json is not here")

	change(t, dir, hermetic.Files{".claude/settings.json": "{}\n", "built/a.md": "a\n"})
	expect(t, dir, "hosts-wired,map-drift", 1, ".claude/settings.json:1: the file differs", "of built/a.md exited 1")
}

func TestIgnoredFiles_ExcuseOnlyWhatIsGenerated(t *testing.T) {
	dir := ignoringProject(t, hermetic.Files{".gitignore": "mine.md\n", layout.CoreFile: "[a](mine.md)\n"})
	expect(t, dir, "links", 1, "mine.md, which does not exist")
}

func TestIgnoredFiles_AreNoTargetsForThoseThatAreShared(t *testing.T) {
	const folder = layout.SectionsDir + "/a/"
	dir := ignoringProject(t, hermetic.Files{
		".gitignore": "*.log\nprivate/\n", folder + "run.log": "", folder + "logs/1.log": "", folder + "kept.log": "",
		folder + "private/a.md": "[fine](../run.log)\n",
		folder + "spec.md":      "[a](run.log)\n[b](logs)\n[c](private/a.md)\n[d](kept.log)\n",
		testCard:                testSession + "### Read\n- `" + folder + "run.log`\n",
	})
	if out, err := exec.Command("git", "-C", dir, "add", "-f", folder+"kept.log").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	expect(t, dir, "links,card-paths", 1, "run.log, which git ignores", "logs, which git ignores",
		"a.md, which git ignores", `run.log", which git ignores`)

	change(t, dir, hermetic.Files{folder + "spec.md": "[a](kept.log) [b](.) [c](../MAP.md) [d](../../decisions)\n"})
	expect(t, dir, "links", 0, "5 relative links checked")
}

func TestIgnoredMap_MayBeOutOfDateButNotOverwritten(t *testing.T) {
	dir := ignoringProject(t, nil)
	stale, err := os.ReadFile(filepath.Join(dir, layout.SectionsMap))
	if err != nil {
		t.Fatal(err)
	}
	// As a pull would leave it: the sources have moved on, and the map has not.
	change(t, dir, hermetic.Files{
		testCard: testSession + "Status: dropped\n", layout.CoreFile: "[a](sections/MAP.md#finished)\n",
	})
	expect(t, dir, "map-drift,anchors", 0, layout.SectionsMap+" is out of date")

	for _, edited := range []string{string(stale) + "By hand.\n", "By hand.\n" + string(stale)} {
		change(t, dir, hermetic.Files{layout.SectionsMap: edited})
		expect(t, dir, "map-drift", 1, "the file differs")
	}
}

func TestCommittedMap_IsOwedWhateverGitIgnores(t *testing.T) {
	dir := ignoringProject(t, nil)
	if out, err := exec.Command("git", "-C", dir, "add", "-f", layout.SectionsMap).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	change(t, dir, hermetic.Files{testCard: "# Renamed\n"})
	expect(t, dir, "map-drift", 1, "the file differs")
	change(t, dir, hermetic.Files{layout.SectionsMap: hermetic.Gone})
	expect(t, dir, "map-present", 1, "the generated file is missing")
}
