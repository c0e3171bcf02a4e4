package cli

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/board"
	"github.com/coldstart/coldstart/session/queue"
)

func TestBoard_FitsOneScreen(t *testing.T) {
	pieces := []string{"limit", " ", "検索の改善", "👨‍👩‍👧", "e\u0301", "\x1b[2J", "\n"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30),
		func(pieces []string) string { return "x" + strings.Join(pieces, "") })
	columns := []board.Column{queue.Taken, queue.Ready, queue.Blocked, queue.Waiting, queue.Stub}
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // a number always parses
	}
	rapid.Check(t, func(t *rapid.T) {
		view := board.View{Finished: board.FinishedCount{Done: 100_000, Imported: 100_000, Dropped: 100_000}}
		for range rapid.IntRange(0, 5).Draw(t, "malformed") {
			view.Malformed = append(view.Malformed, problem.Problem{Path: text.Draw(t, "path"), Message: "bad"})
		}
		groups := 0
		for _, column := range columns {
			section := board.Section{
				Column: column, Slug: term.Truncate(term.Clean(text.Draw(t, "slug")), 26),
				Title: text.Draw(t, "title"), Session: 1, Sessions: 12,
			}
			section.Steps = rapid.IntRange(0, 5000).Draw(t, "steps")
			section.Ticked = rapid.IntRange(0, section.Steps).Draw(t, "ticked")
			if column == queue.Waiting {
				section.Waits = []string{text.Draw(t, "waits")}
			}
			count := rapid.SampledFrom([]int{0, 1, 3, 7, 1000}).Draw(t, "count")
			for groups += min(count, 1); count > 0; count-- {
				view.Sections = append(view.Sections, section)
			}
		}

		var out strings.Builder
		boardOptions{}.print(page{Writer: &out, spell: strings.Clone}, view)
		board := out.String()
		for line := range strings.Lines(board) {
			if line = strings.TrimSuffix(line, "\n"); term.Width(line) > 80 || term.Clean(line) != line {
				t.Fatalf("the line %q is too wide, or not inert", line)
			}
		}
		rows := strings.Count(board, "\n  [")
		if strings.Count(board, "\n") > 24 || strings.Count(board, ")\n  [") != groups {
			t.Fatalf("the board is too long, or a column has no row:\n%s", board)
		}
		hidden := len(view.Sections) - rows
		if hidden > 0 && !strings.Contains(strings.ReplaceAll(board, ",", ""), fmt.Sprintf("\n%d section", hidden)) {
			t.Fatalf("the board does not own up to %d sections:\n%s", hidden, board)
		}
		if strings.Contains(board, "Waiting") && !strings.Contains(board, "needs x") {
			t.Fatalf("a waiting section does not say for what:\n%s", board)
		}
	})
}
