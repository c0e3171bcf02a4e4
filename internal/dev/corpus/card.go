package corpus

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

const check = "test -f " + ActiveFile

// card writes a card and its close records. Of ten cards, about seven are finished.
func (g *generator) card(i int) {
	o := g.outlines[i]
	sessions := 1 + g.IntN(2)
	done := sessions
	if o.slug == ActiveSection {
		sessions, done = 2, 0
	} else if g.IntN(10) < 3 {
		done = g.IntN(sessions)
	}
	var blocks strings.Builder
	for number := 1; number <= sessions; number++ {
		blocks.WriteString(g.session(number, number <= done))
		if number <= done {
			g.close(o.slug, number, moment(i).Add(time.Duration(number)*time.Minute))
		}
	}
	var front string
	if slug, ok := g.earlier(i); ok && g.IntN(3) == 0 {
		front = "needs: [" + slug + "]\n"
	}
	g.write(o.path, g.document(i, front, blocks.String()))
}

func (g *generator) session(number int, done bool) string {
	var block strings.Builder
	fmt.Fprintf(&block, "\n## Session %d: %s\n\nGoal: The %s %s every %s.\n", number, g.title(), g.noun(), pick(g.author, verbs), g.noun())
	box := " "
	if done {
		block.WriteString("Status: done\n")
		box = "x"
	}
	fmt.Fprintf(&block, "\n### Read\n\n- `%s`\n\n### Steps\n\n", ActiveFile)
	for range 2 + g.IntN(3) {
		fmt.Fprintf(&block, "- [%s] Rework the %s in %s\n", box, g.subject(), g.code())
	}
	fmt.Fprintf(&block, "\n### Changes\n\n- `%s`\n- `%s/**`\n\n### Checks\n\n- `%s`\n", ActiveFile, g.folder(), check)
	return block.String()
}

func (g *generator) close(slug string, number int, at time.Time) {
	changed := map[string]string{}
	for range 1 + g.IntN(4) {
		changed[g.folder()+"/"+g.noun()+".go"] = ".." + store.Digest([]byte(g.sentence()))[:12]
	}
	entry := record.Close{
		Source:  problem.Source{Path: layout.ClosesDir(slug) + at.Format("/20060102T1504Z-0000.json")},
		Outcome: record.Done, Section: slug, Session: number, At: at, Work: record.Work{Changed: changed},
		Evidence: record.Evidence{
			Commands: []record.CommandResult{{Run: check, Millis: g.Int64N(9000)}},
			Receipt:  &record.ReceiptSummary{Runner: "devel", Tree: fmt.Sprintf("%07x", g.IntN(1<<28))},
		},
	}
	file, err := entry.File()
	g.err = cmp.Or(g.err, err)
	g.write(file.Path, string(file.Content))
}

// moment is when the i'th document was written.
func moment(i int) time.Time {
	return time.Date(2020, time.January, 6, 9, 0, 0, 0, time.UTC).Add(time.Duration(i) * 30 * time.Minute)
}
