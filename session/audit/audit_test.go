package audit_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/audit"
	"github.com/coldstart/coldstart/shell"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// TestBranches runs each scenario of testdata/ in its own copy of one project, with the real binary and real git.
func TestBranches(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the project's tests need sh")
	}
	prelude, err := os.ReadFile("testdata/prelude.sh")
	recordtest.Must(t, err)
	run := func(t *testing.T, dir, script string) {
		t.Helper()
		var output bytes.Buffer
		home := t.TempDir()
		exit, err := shell.Command{
			Line: string(prelude) + script, Dir: dir, Stdout: &output, Stderr: &output,
			Env: append(testbin.Env(t, home), "XDG_CACHE_HOME="+home),
		}.Run(t.Context())
		if exit != 0 || err != nil {
			t.Fatalf("exit %d, %v:\n%s", exit, err, &output)
		}
	}
	project := t.TempDir()
	run(t, project, "project")
	for _, group := range []string{"honest", "false", "listed"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", group+".txtar"))
		recordtest.Must(t, err)
		for _, scenario := range archive.Files {
			t.Run(group+"/"+scenario.Name, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				recordtest.Must(t, os.CopyFS(dir, os.DirFS(project)))
				run(t, dir, string(scenario.Data))
			})
		}
	}
}

func TestRun_RunsEachDistinctCommandOnce(t *testing.T) {
	t.Parallel()
	const sessions, commands = 500, 20
	const done = "# S\n\n## Session 1: S\n\nGoal: g\n\nStatus: done\n\n### Checks\n\n"
	files := make(recordtest.Files)
	for i := range sessions {
		slug, line := fmt.Sprint("s", i), fmt.Sprintf("echo %d >>ran; test %[1]d != 7", i%commands)
		files[layout.CardFile(slug)] = done + "- `" + line + "`\n"
		files[layout.ClosesDir(slug)+"/1.json"] = fmt.Sprintf(
			`{"format": 2, "outcome": "done", "session": 1, "commands": [{"run": %q}], "receipt": {}}`, line)
	}
	root := recordtest.Project(t, files)
	report := audit.Run(t.Context(), root.Dir, audit.Options{})
	ran, err := root.Read("ran")
	recordtest.Must(t, err)
	recordtest.Equal(t, len(strings.Fields(string(ran))), commands)
	recordtest.Equal(t, []int{report.Exit, report.Commands}, []int{1, commands})
	verdicts := make(map[audit.Verdict]int)
	for _, session := range report.Sessions {
		verdicts[session.Verdict]++
	}
	const failing = sessions / commands
	recordtest.Equal(t, verdicts, map[audit.Verdict]int{audit.Fails: failing, audit.Holds: sessions - failing})
}
