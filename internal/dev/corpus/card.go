package corpus

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/session/history"
)

// card writes a card, and a close record for each session that is done.
func (g *generator) card(i int) {
	o := g.outlines[i]
	sessions, check := 1+g.IntN(2), "test -f "+ActiveFile
	done := sessions
	if o.slug == ActiveSection {
		sessions, done, check = 2, 0, "grep -q "+ActiveWork+" "+ActiveFile
	} else if g.IntN(10) < g.open {
		done = g.IntN(sessions)
	}
	var blocks strings.Builder
	for number := 1; number <= sessions; number++ {
		blocks.WriteString(g.session(number, check, number <= done))
	}
	var front string
	if slug, ok := g.earlier(i); ok && g.IntN(3) == 0 {
		front = "needs: [" + slug + "]\n"
	}
	text := g.document(i, front, blocks.String())
	g.write(o.path, text)
	parsed, err := card.Parse(o.slug, []byte(text))
	if g.err = cmp.Or(g.err, err); err != nil {
		return
	}
	for _, session := range parsed.Sessions[:done] {
		g.close(history.Of(parsed, nil), session, moment(i).Add(time.Duration(session.Number)*time.Minute))
	}
}

func (g *generator) session(number int, check string, done bool) string {
	var block strings.Builder
	fmt.Fprintf(&block, "\n## Session %d: %s\n\nGoal: The %s %s every %s.\n",
		number, g.title(), g.noun(), pick(g.author, verbs), g.noun())
	box := " "
	if done {
		block.WriteString("Status: done\n")
		box = "x"
	}
	fmt.Fprintf(&block, "\n### Read\n\n- `%s`\n\n### Steps\n\n", ActiveFile)
	for range 2 + g.IntN(3) {
		fmt.Fprintf(&block, "- [%s] Rework the %s in %s\n", box, g.subject(), g.code())
	}
	fmt.Fprintf(&block, "\n### Changes\n\n- `%s`\n- `%s/**`\n\n### Checks\n\n- `%s`\n",
		ActiveFile, g.folder(), check)
	return block.String()
}

func (g *generator) close(section *history.Section, session *card.Session, at time.Time) {
	id := func() string { return fmt.Sprintf("%012x", g.Int64N(1<<48)) }
	entry := section.NewRecord(record.Done, session, "main")
	entry.Path, entry.At = layout.ClosesDir(section.Slug)+at.Format("/20060102T1504Z-0000.json"), at
	entry.Changed = map[string]string{}
	for range 1 + g.IntN(4) {
		entry.Changed[g.folder()+"/"+g.noun()+".go"] = id() + ".." + id()
	}
	entry.Commands = []record.CommandResult{{Run: session.Checks[0].Text, Millis: g.Int64N(9000), FailsWithout: true}}
	entry.Proof, entry.Scope = record.Proved, record.ScopeChecked
	entry.Receipt = &record.ReceiptSummary{Runner: "devel", Tree: id()[:7]}
	file, err := entry.File()
	g.err = cmp.Or(g.err, err)
	g.write(file.Path, string(file.Content))
}

// moment is when the i'th document was written.
func moment(i int) time.Time {
	return time.Date(2020, time.January, 6, 9, 0, 0, 0, time.UTC).Add(time.Duration(i) * 30 * time.Minute)
}
