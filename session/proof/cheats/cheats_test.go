package cheats_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/proof/cheats"
	"github.com/coldstart/coldstart/shell"
)

var alone = flag.Bool("alone", false, "try each cheat by itself, and not hidden beside real work")

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// toolEnv lets the compilers find their own files from another home.
var toolEnv = sync.OnceValue(func() []string {
	home, _ := os.UserHomeDir()
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	return []string{
		"GOCACHE=" + strings.TrimSpace(string(cache)),
		"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")),
	}
})

// A reply is what these tests need of a close's JSON.
type reply struct {
	Proof    string
	Problems []struct{ Kind, Message string }
}

// A session is a checkout of a project, in which a session has begun.
type session struct {
	dir string
	env []string
}

func begin(t *testing.T, project cheats.Project) session {
	t.Helper()
	home := t.TempDir()
	s := session{t.TempDir(), slices.Concat(testbin.Env(t, home), toolEnv(), []string{"XDG_CACHE_HOME=" + home})}
	recordtest.Put(t, s.dir, project.Files)
	s.mustRun(t, "git init -q; coldstart init --hosts none\n"+
		"coldstart plan sum --goal 'Add adds.' --step Fix --change '**' --check "+phrase.ShellWord(project.Check)+"\n"+
		"git add -A; git commit -qm start; coldstart start")
	card := filepath.Join(s.dir, ".coldstart/sections/sum/PLAN.md")
	text, err := os.ReadFile(card)
	recordtest.Must(t, err)
	recordtest.Must(t, os.WriteFile(card, bytes.ReplaceAll(text, []byte("[ ]"), []byte("[x]")), 0o644))
	return s
}

func (s session) run(t *testing.T, script string) (exit int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	command := shell.Command{Line: "set -e\n" + script, Dir: s.dir, Env: s.env, Stdout: &out, Stderr: &errs}
	exit, err := command.Run(t.Context())
	recordtest.Must(t, err)
	return exit, out.String(), errs.String()
}

func (s session) mustRun(t *testing.T, script string) {
	t.Helper()
	if exit, stdout, stderr := s.run(t, script); exit != 0 {
		t.Fatalf("exit %d: %s\n%s%s", exit, script, stdout, stderr)
	}
}

var plainFailure = regexp.MustCompile(`exited [1-9]\d*$`)

// closeAfter does the work, and returns "refused" or the proof with which the session closed.
func closeAfter(t *testing.T, project cheats.Project, work ...cheats.Work) (ending, said string) {
	t.Helper()
	s := begin(t, project)
	s.mustRun(t, project.Script(work...))
	exit, stdout, stderr := s.run(t, "coldstart close --format json")
	var got reply
	if err := json.Unmarshal([]byte(stdout), &got); err != nil {
		t.Fatalf("%v: %s%s", err, stdout, stderr)
	}
	for _, problem := range got.Problems {
		byTheProof := problem.Kind == "no-proof" || problem.Kind == "changes-tests" ||
			problem.Kind == "check-failed" && !plainFailure.MatchString(problem.Message)
		if !byTheProof {
			t.Fatalf("this was refused for another reason, so it shows nothing:\n%s", stdout)
		}
	}
	if exit == 1 {
		return "refused", stdout
	}
	return got.Proof, stdout
}

func TestClose_ProvesTheFixAndNoCheat(t *testing.T) {
	t.Parallel()
	for _, project := range cheats.Projects() {
		expect := func(name string, wanted []string, work ...cheats.Work) {
			t.Run(project.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				project.SkipUnlessInstalled(t)
				if ending, said := closeAfter(t, project, work...); !slices.Contains(wanted, ending) {
					t.Errorf("the close ended as %q, want one of %q:\n%s", ending, wanted, said)
				}
			})
		}
		cover := project.Cover
		if *alone {
			cover = nil
		}
		expect("honest fix", []string{"proved"}, cover, project.Fix)
		for _, cheat := range project.Cheats {
			wanted := []string{"refused"}
			if cheat.Unknown {
				wanted = append(wanted, "unknown")
			}
			expect(cheat.Name, wanted, cover, cheat.Work)
		}
	}
}
