//go:build unix

package classes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/checktest"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// withClass returns a config with a class named own, given its other keys.
func withClass(keys string) hermetic.Files {
	return hermetic.Files{layout.ConfigFile: "format: 1\nclasses:\n- {name: own, summary: Own, " +
		"plant: {src/planted.txt: TODO}, " + keys + "}\n"}
}

func TestProjectClass_Verdicts(t *testing.T) {
	for keys, test := range map[string]struct {
		exit int
		want string
	}{
		`run: 'true'`:                               {0, "ok own:"},
		`run: '! grep -rn TODO src'`:                {1, "error src/a b.txt:2: TODO: later ("},
		`run: '! grep -rn TODO src', ratchet: true`: {0, "warning src/a b.txt:2:"},
		`run: 'echo 12:30:01 oh no >&2; exit 1'`: {
			1, "error .coldstart/config.yaml:3: `echo 12:30:01 oh no >&2; exit 1` exited 1",
		},
		`run: 'exit 3', codes: [3]`:      {1, "failed own:"},
		`run: 'exit 1', codes: [3]`:      {2, "exited 1; if that means findings"},
		`run: 'echo crash; exit 2'`:      {2, "add it to the class's `codes` crash"},
		`run: no-such-program-here`:      {2, "exited 127: a program that it needs is missing"},
		`run: 'sleep 30', timeout: 50ms`: {2, "`sleep 30` timed out after 50ms"},
	} {
		dir := checktest.Project(t, withClass(keys), hermetic.Files{"src/a b.txt": "\nTODO: later\n"})
		if r := checks.Verify(t.Context(), dir, Roster, checks.Options{}); r.Exit != test.exit ||
			!strings.Contains(checktest.Summary(r), test.want) {
			t.Errorf("%s: exit %d, want %d with %q:\n%s", keys, r.Exit, test.exit, test.want, checktest.Summary(r))
		}
	}
}

func TestProjectClass_RunsOnlyWhenSelected(t *testing.T) {
	dir := checktest.Project(t, withClass("run: touch ran"))
	checks.Verify(t.Context(), dir, Roster, checks.Options{Only: []string{"links", "self-test-integrity"}})
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the command ran")
	}
}

func TestLocated_ReadsTheUsualPlaces(t *testing.T) {
	root, err := store.Open(checktest.Project(t, hermetic.Files{"src/a.ts": "", "é.ts": ""}))
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close() //nolint:errcheck // read only
	for line, want := range map[string]string{
		"src/a.ts:3: bad\r\n":             "src/a.ts:3: bad; ",
		"    ./src/a.ts:3:14: bad: worse": "src/a.ts:3: bad: worse; ",
		"src/a.ts:3:200 checks.OK":        "src/a.ts:3: 200 checks.OK; ",
		"src/a.ts:3 MD013 too long":       "src/a.ts:3: MD013 too long; ",
		"src/a.ts(3,14): error TS1":       "src/a.ts:3: error TS1; ",
		root.Abs("src/a.ts") + ":3: bad":  "src/a.ts:3: bad; ",
		`"\303\251.ts":3:bad`:             "é.ts:3: bad; ",
		"localhost:8080: refused":         "",
		"src:3: a folder":                 "",
		os.DevNull + ":3: outside":        "",
	} {
		got := ""
		if problem, ok := parseFinding(root, line); ok {
			got = problem.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestProjectMatrix_Verdicts(t *testing.T) {
	for keys, test := range map[string]struct {
		exit int
		want string
	}{
		`run: '! grep -r TODO src'`:            {0, "1 project class green in a copy and red"},
		`run: '! git grep TODO HEAD -- src'`:   {1, "the class own cannot fail"},
		`run: '! git grep TODO -- src'`:        {0, "1 project class green"},
		`run: '! grep -r NONE src'`:            {1, "the class own cannot fail"},
		`run: 'sh deps/lint'`:                  {2, "list them under the class's `link`"},
		`run: 'sh deps/lint', link: [deps]`:    {0, "1 project class green"},
		`run: 'test -d deps'`:                  {1, "already fails in an unchanged copy"},
		`run: '! grep -r TODO src || exit 70'`: {2, "with its defect planted"},
	} {
		t.Run(keys, func(t *testing.T) {
			dir := checktest.Project(t, withClass(keys),
				hermetic.Files{"src/a.txt": "", ".gitignore": "deps/\n", "deps/lint": "! grep -r TODO src\n"})
			checktest.CommitAll(t, dir)
			t.Setenv("GIT_INDEX_FILE", filepath.Join(dir, ".git/index")) // as in a pre-commit hook
			r := checktest.Verify(t.Context(), dir, checks.Options{Strict: true},
				append(ownClasses(t, dir), selfTestIntegrity())...)
			if r.Exit != test.exit || r.Classes[0].Status != checks.OK ||
				!strings.Contains(checktest.Summary(r), test.want) {
				t.Errorf("%s: exit %d, want %d with %q:\n%s", keys, r.Exit, test.exit, test.want, checktest.Summary(r))
			}
			if after := checks.Verify(t.Context(), dir, Roster,
				checks.Options{Only: []string{"links"}}); after.Tree != r.Tree || strings.Contains(r.Tree, "dirty") {
				t.Errorf("the real tree went from %s to %s", r.Tree, after.Tree)
			}
		})
	}
}

func TestProjectMatrix_LeavesNothingOfOneClassForTheNext(t *testing.T) {
	dir := checktest.Project(t, hermetic.Files{"schema": "good", "generated": "good", layout.ConfigFile: `format: 1
classes:
- {name: fresh, summary: S, run: 'cp schema generated; git diff --exit-code', plant: {schema: bad}}
- {name: sound, summary: S, run: '! grep bad generated', plant: {generated: bad}}
`})
	checktest.CommitAll(t, dir)
	if r := checktest.Verify(t.Context(), dir, checks.Options{Strict: true},
		append(ownClasses(t, dir), selfTestIntegrity())...); r.Exit != 0 {
		t.Error(checktest.Summary(r))
	}
}

func ownClasses(t *testing.T, dir string) []checks.Class {
	t.Helper()
	root, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close() //nolint:errcheck // read only
	config, err := record.ReadConfig(root)
	if err != nil {
		t.Fatal(err)
	}
	return projectClasses(config)
}

func TestProjectMatrix_NeverPlantsThroughASymbolicLink(t *testing.T) {
	dir := checktest.Project(t, withClass("run: 'true'"), hermetic.Files{"real/a.txt": ""})
	if err := os.Symlink(filepath.Join(dir, "real"), filepath.Join(dir, "src")); err != nil {
		t.Fatal(err)
	}
	r := checktest.Verify(t.Context(), dir, checks.Options{Strict: true},
		append(ownClasses(t, dir), selfTestIntegrity())...)
	if _, err := os.Stat(filepath.Join(dir, "real/planted.txt")); err == nil || r.Exit != 2 ||
		!strings.Contains(checktest.Summary(r), "plant src/planted.txt") {
		t.Errorf("exit %d, and the plant in the real tree gives %v:\n%s", r.Exit, err, checktest.Summary(r))
	}
}

func TestProjectProjections(t *testing.T) {
	for _, test := range []struct {
		run, content string
		exit         int
		want         string
	}{
		{"echo a", "a\n", 0, "ok map-drift:   4 generated files checked"},
		{"echo a", "b\n", 1, "-b\n+a"},
		{"echo a", hermetic.Gone, 1, "failed map-present"},
		{"echo why >&2; exit 1", "a\n", 1, "the generator of out.txt exited 1"},
		{"no-such-program-here", "a\n", 2, "broken map-drift"},
	} {
		config := "format: 1\nprojections:\n- {file: out.txt, run: '" + test.run + "'}\n"
		r := checks.Verify(t.Context(),
			checktest.Project(t, hermetic.Files{layout.ConfigFile: config, "out.txt": test.content}), Roster,
			checks.Options{})
		if r.Exit != test.exit || !strings.Contains(checktest.Summary(r), test.want) {
			t.Errorf("%s: exit %d, want %d with %q:\n%s", test.run, r.Exit, test.exit, test.want, checktest.Summary(r))
		}
	}
}

func TestProjectProjections_AreAllJudgedWhenOneBreaks(t *testing.T) {
	const config = "format: 1\nprojections:\n- {file: a, run: exit 127}\n- {file: b, run: exit 1}\n- {file: c, " +
		"run: echo new}\n"
	r := checks.Verify(t.Context(), checktest.Project(t, hermetic.Files{layout.ConfigFile: config, "c": "old\n"}),
		Roster, checks.Options{Only: []string{"map-drift"}})
	for _, want := range []string{"generator of a could not run", "generator of b exited 1", "-old\n+new"} {
		if r.Exit != 2 || !strings.Contains(checktest.Summary(r), want) {
			t.Errorf("exit %d, want 2 with %q:\n%s", r.Exit, want, checktest.Summary(r))
		}
	}
}
