package session_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/session"
)

// together runs the command lines as processes at once, and returns their exit codes.
func (p *project) together(lines [][]string) []int {
	exits := make([]int, len(lines))
	var processes sync.WaitGroup
	for i, args := range lines {
		processes.Go(func() {
			var output string
			if output, exits[i] = p.run(args...); exits[i] != 0 {
				p.t.Logf("%q exited %d:\n%s", args, exits[i], output)
			}
		})
	}
	processes.Wait()
	return exits
}

func TestFiftyWritersLoseNothing(t *testing.T) {
	t.Parallel()
	p := readyToClose(t, "true")
	var lines [][]string
	for i := range 10 {
		lines = append(lines, []string{"decide", "One title"}, []string{"decide", fmt.Sprint("Title ", i)},
			[]string{"plan", "One title"}, []string{"pause", "--blocker", fmt.Sprint("blocker ", i)}, []string{"start"})
	}
	if exits := p.together(lines); slices.Max(exits) != 0 || slices.Min(exits) != 0 {
		t.Errorf("exit codes %v", exits)
	}
	tree := p.load()
	got := []int{len(tree.Decisions), len(tree.Cards), len(tree.Pointer.Blockers), outcomes(tree, record.Paused)}
	if want := []int{20, 11, 10, 10}; !slices.Equal(got, want) {
		t.Errorf("decisions, cards, blockers and pauses are %v, want %v", got, want)
	}
	p.succeed("verify")
}

func TestRacingClosesCloseOnce(t *testing.T) {
	t.Parallel()
	// No close passes its check until all four have begun.
	p := readyToClose(t, `touch "$HOME/$$"; until [ "$(ls "$HOME" | wc -l)" -ge 4 ]; do sleep 0.01; done`)
	exits := p.together(slices.Repeat([][]string{{"close"}}, 4))
	if slices.Sort(exits); !slices.Equal(exits, []int{0, 1, 1, 1}) {
		t.Errorf("exit codes %v, want one success and three refusals", exits)
	}
	if done := outcomes(p.load(), record.Done); done != 1 {
		t.Errorf("%d records of done", done)
	}
	p.succeed("verify")
}

func TestRacingWorktreesClaimOneSectionEach(t *testing.T) {
	t.Parallel()
	p := newRepository(t)
	for _, slug := range []string{"a", "b", "c", "d"} {
		p.succeed("plan", slug, "--later", "--goal", "It works", "--step", "Work", "--check", "true")
	}
	p.commit()
	var starts [][]string
	for i := range 6 {
		dir := filepath.Join(t.TempDir(), fmt.Sprint("agent", i))
		p.git("worktree", "add", "-q", dir)
		starts = append(starts, []string{"start", "--ready", "--format", "json", "--root", dir})
	}
	claims := make([]string, len(starts))
	var agents sync.WaitGroup
	for i, args := range starts {
		agents.Go(func() {
			output, _ := p.run(args...)
			var said session.Announcement
			if err := json.Unmarshal([]byte(output), &said); err != nil {
				t.Errorf("%v:\n%s", err, output)
			}
			claims[i] = fmt.Sprint(said.State, " ", said.Mode, " ", said.Section)
		})
	}
	agents.Wait()
	want := []string{
		"none-ready idle ", "none-ready idle ",
		"resumable build a", "resumable build b", "resumable build c", "resumable build d",
	}
	if slices.Sort(claims); !slices.Equal(claims, want) {
		t.Errorf("the claims are %q", claims)
	}
}
