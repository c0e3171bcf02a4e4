package projections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/coldstart/coldstart/record/phrase"
)

const (
	contextLines = 2
	// mostComparedLines bounds each side given to difflib, which takes seconds
	// over a few thousand changed lines.
	mostComparedLines = 300
	mostShownLines    = 30
	mostLineRunes     = 200
)

// Diff returns the first line that differs, and the start of a unified diff
// from the file on disk to the wanted one. The diff is for reading, not for
// patching: it is capped, and says so. Only a file that Differs has one.
func (c Comparison) Diff() (line int, diff string) {
	if c.State != Differs {
		return 0, ""
	}
	presentText, presentIsText := asText(c.Present)
	wantedText, wantedIsText := asText(c.Content)
	if !presentIsText || !wantedIsText {
		return 0, fmt.Sprintf("not text: %s on disk, %s regenerated", phrase.Count(len(c.Present), "byte"),
			phrase.Count(len(c.Content), "byte"))
	}
	present, wanted := slices.Collect(strings.Lines(string(presentText))),
		slices.Collect(strings.Lines(string(wantedText)))
	head, tail := commonEnds(present, wanted)
	skipped, tail := max(head-contextLines, 0), max(tail-contextLines, 0)
	lines, complete := hunks(present[skipped:len(present)-tail], wanted[skipped:len(wanted)-tail], skipped)
	if !complete {
		lines = append(lines, "… the rest of the diff is left out")
	}
	return min(head+1, len(present)),
		fmt.Sprintf("--- %s (on disk)\n+++ %s (regenerated)\n%s", c.Path, c.Path, strings.Join(lines, "\n"))
}

// commonEnds counts the elements that both sides begin with, and end with.
func commonEnds[E comparable](a, b []E) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// hunks formats difflib's edits itself, since difflib's own format can neither
// count the skipped lines nor mark a missing final line end.
func hunks(present, wanted []string, skipped int) (lines []string, complete bool) {
	complete = max(len(present), len(wanted)) <= mostComparedLines
	present, wanted = present[:min(len(present), mostComparedLines)], wanted[:min(len(wanted), mostComparedLines)]
	for _, edits := range difflib.NewMatcherWithJunk(present, wanted, false, nil).GetGroupedOpCodes(contextLines) {
		first, last := edits[0], edits[len(edits)-1]
		reachesCut := last.I2 == mostComparedLines || last.J2 == mostComparedLines
		if !complete && reachesCut && len(lines) > 0 {
			break // its edits may come of the cut alone
		}
		lines = append(lines, fmt.Sprintf("@@ -%s +%s @@", lineRange(skipped+first.I1, skipped+last.I2),
			lineRange(skipped+first.J1, skipped+last.J2)))
		for _, edit := range edits {
			if edit.Tag == 'e' {
				lines = appendMarked(lines, " ", present[edit.I1:edit.I2])
			} else {
				removed, added := slices.Clone(present[edit.I1:edit.I2]), slices.Clone(wanted[edit.J1:edit.J2])
				for i := range min(len(removed), len(added)) {
					removed[i], added[i] = nearDifference(removed[i], added[i])
				}
				lines = appendMarked(appendMarked(lines, "-", removed), "+", added)
			}
		}
	}
	return lines[:min(len(lines), mostShownLines)], complete && len(lines) <= mostShownLines
}

// nearDifference drops the shared start of two lines that would look the same once clipped.
func nearDifference(a, b string) (string, string) {
	const kept = 40
	runesA, runesB := []rune(a), []rune(b)
	if shared, _ := commonEnds(runesA, runesB); shared > mostLineRunes-kept &&
		max(len(runesA), len(runesB)) > mostLineRunes {
		return "…" + string(runesA[shared-kept:]), "…" + string(runesB[shared-kept:])
	}
	return a, b
}

func lineRange(from, to int) string {
	if from == to {
		return fmt.Sprintf("%d,0", from)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func appendMarked(diff []string, mark string, lines []string) []string {
	for _, line := range lines {
		text, ended := strings.CutSuffix(line, "\n")
		if diff = append(diff, mark+clip(text, mostLineRunes)); !ended {
			diff = append(diff, `\ No newline at end of file`)
		}
	}
	return diff
}
