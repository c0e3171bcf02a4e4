package hardening

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// hangInRun makes one run of the check wait for a child, whose id it leaves in HOME.
const hangInRun = `MEDDLE=echo >> "$HOME/runs"; if [ $(wc -l < "$HOME/runs") = %d ]; then
	sleep 100 & echo $! > "$HOME/id"; mv "$HOME/id" "$HOME/child"; wait
fi`

func TestSignal_DuringAnyRunChangesNothing(t *testing.T) {
	r := rehearse(t, scenario{args: []string{"close"}, setUp: worked})
	type stop struct {
		run    int // of the four: on the checkout, with the earlier tests, without the work, in the copy with it
		signal syscall.Signal
	}
	var stops []stop
	for run := range 4 {
		stops = append(stops, stop{run + 1, syscall.SIGKILL}, stop{run + 1, syscall.SIGINT})
	}
	for _, s := range sample(seeded(), stops, 4) {
		t.Run(fmt.Sprint(s.signal, " in run ", s.run), func(t *testing.T) {
			t.Parallel()
			p := r.copyTo(newProject(t))
			command := p.command("close")
			command.Env = append(command.Env, fmt.Sprintf(hangInRun, s.run))
			must(t, command.Start())
			var child int
			await(t, "the run to begin", func() bool {
				id, _ := os.ReadFile(filepath.Join(p.home, "child"))
				child, _ = strconv.Atoi(strings.TrimSpace(string(id)))
				return child != 0
			})
			must(t, command.Process.Signal(s.signal))
			if command.Wait() == nil {
				t.Fatal("the close exited 0")
			}
			await(t, "the check's child to end", func() bool {
				state, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child))
				return err != nil || strings.Contains(string(state), ") Z ")
			})
			if diff := cmp.Diff(r.before, p.snapshot()); diff != "" {
				t.Fatalf("the project changed (-before +after):\n%s", diff)
			}
			r.judge(p, -1)
			if left := p.privateFiles(); len(left) > 0 {
				t.Errorf("the finished close left %q", left)
			}
		})
	}
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// privateFiles lists the baselines and snapshots in git's folder.
func (p project) privateFiles() []string {
	baselines, _ := filepath.Glob(p.path(privateInGit + "/baselines/*"))
	snapshots, _ := filepath.Glob(p.path(privateInGit + "/snapshots/*"))
	return append(baselines, snapshots...)
}

func TestLeftovers_OfAKillAreSwept(t *testing.T) {
	p := newProject(t)
	worked(p)
	leftovers := []string{"/snapshots/index-123", "/baselines/staged-123"}
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, name := range leftovers {
		p.write(privateInGit+name, "half")
		must(t, os.Chtimes(p.path(privateInGit+name), yesterday, yesterday))
	}
	p.do("pause")
	for _, name := range leftovers {
		if _, err := os.Stat(p.path(privateInGit + name)); err == nil {
			t.Error(name, "is still there")
		}
	}
}

func TestReadOnlyGit_IsNoObstacle(t *testing.T) {
	p := newProject(t)
	committed(p)
	defer withMode(0o555)(&p, ".git")()
	p.do("start")
	p.write("main.go", "package main // done\n")
	p.write("stray.txt", "stray\n")
	p.do("pause")
	p.do("start")
	p.replace(".coldstart/sections/first/PLAN.md", "[ ]", "[x]")
	if exit, output := p.run("close"); exit != 1 || strings.Count(output, "the file changed") != 1 {
		t.Fatalf("want only stray.txt refused, got exit %d:\n%s", exit, output)
	}
	must(t, os.Remove(p.path("stray.txt")))
	if output := p.do("close", "--format", "json"); !strings.Contains(output, `"proof": "proved"`) {
		t.Error(output)
	}
}

func TestUninstall_RemovesTheKeptCopy(t *testing.T) {
	p := newProject(t)
	worked(p)
	p.do("close")
	copied := func() bool {
		found := false
		must(t, filepath.WalkDir(p.home, func(_ string, entry os.DirEntry, err error) error {
			found = found || err == nil && entry.Name() == "main.go"
			return err
		}))
		return found
	}
	if p.do("uninstall", "--dry-run"); !copied() {
		t.Fatal("no copy is kept")
	}
	if p.do("uninstall"); copied() {
		t.Error("the copy is still there")
	}
}
