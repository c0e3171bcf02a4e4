package setup

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// rebuildPointer mends a committed pointer that a merge left in conflict. The
// records say where work stands, so the header starts afresh. Both sides' text is
// kept, with any words of their headers that no record holds.
func (r *Regenerated) rebuildPointer(w store.Writer, tree *record.Tree) error {
	if file := tree.File(layout.PointerFile); file == nil || file.ConflictLine == 0 {
		return nil
	}
	raw, err := w.ReadText(layout.PointerFile)
	if err != nil {
		return err
	}
	var bodies [2][]string
	var typed []string
	for i, side := range mergeSides(string(raw)) {
		document := frontmatter.Split(&problem.Source{}, []byte(side))
		bodies[i] = slices.Collect(strings.Lines(string(document.Body)))
		typed = append(append(typed, document.Text("next")), document.List("blockers")...)
	}
	lines := unionOfLines(bodies[0], bodies[1])
	for _, words := range lists.Union(lists.Trimmed(typed), nil) {
		if !isOnRecord(tree, words) {
			lines = append(lines, "\nTyped into the header before a merge: "+markdown.Escape(words)+"\n")
		}
	}
	if err := w.Write(layout.PointerFile, []byte(record.FreshHeader+strings.Join(lines, ""))); err != nil {
		return err
	}
	r.Merged, r.Written = true, append(r.Written, layout.PointerFile)
	return nil
}

// mergeSides returns the two texts that conflict markers hold.
func mergeSides(text string) (sides [2]string) {
	const both, ours, base, theirs = 0, 1, 2, 3
	in := both
	var texts [2]strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case in == both && strings.HasPrefix(line, "<<<<<<<"):
			in = ours
		case in == ours && strings.HasPrefix(line, "|||||||"):
			in = base
		case (in == ours || in == base) && strings.TrimSpace(line) == "=======":
			in = theirs
		case in == theirs && strings.HasPrefix(line, ">>>>>>>"):
			in = both
		default:
			if in == both || in == ours {
				texts[0].WriteString(line)
			}
			if in == both || in == theirs {
				texts[1].WriteString(line)
			}
		}
	}
	return [2]string{texts[0].String(), texts[1].String()}
}

// unionOfLines returns the lines that two texts share, once, and where they differ, ours and then theirs.
func unionOfLines(ours, theirs []string) []string {
	var lines []string
	for _, op := range difflib.NewMatcher(ours, theirs).GetOpCodes() {
		lines = append(lines, ours[op.I1:op.I2]...)
		if op.Tag != 'e' {
			lines = append(lines, theirs[op.J1:op.J2]...)
		}
	}
	return lines
}

func isOnRecord(tree *record.Tree, words string) bool {
	return slices.ContainsFunc(tree.Closes, func(entry *record.Close) bool {
		return entry.Handoff.Next == words || slices.Contains(entry.Handoff.Blockers, words)
	})
}
