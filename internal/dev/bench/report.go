package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/phrase"
)

// report writes a suite's table, with a column for each project. Each time has its ratio to the
// target's peer beside it, in bold if that misses. The last column is the highest peak of memory.
func report(out io.Writer, s suite, columns []results) {
	hasTargets := slices.ContainsFunc(s.works, func(w work) bool { return w.target.peer != "" })
	header := []string{"Work"}
	if hasTargets {
		header = append(header, "At most")
	}
	for _, p := range s.projects {
		header = append(header, p.String())
	}
	header = append(header, "Memory")
	rule := strings.Repeat("---|", len(header))
	fmt.Fprintf(out, "\n## %s\n\n| %s |\n|%s\n", s.title, strings.Join(header, " | "), rule)
	for _, w := range s.works {
		row := []string{w.name}
		if hasTargets {
			row = append(row, w.target.String())
		}
		var peaks []float64
		for _, all := range columns {
			row, peaks = append(row, cell(w, all)), append(peaks, all[w.name].Memory...)
		}
		memory := "" // hyperfine before 1.20 gives none, and it counts the reset before each write
		if len(peaks) > 0 && !w.writes {
			memory = fmt.Sprintf("%.0f MB", slices.Max(peaks)/1e6)
		}
		fmt.Fprintf(out, "| %s | %s |\n", strings.Join(row, " | "), memory)
	}
}

func (t target) String() string {
	if t.peer == "" {
		return ""
	}
	return fmt.Sprintf("%gx %s", t.factor, t.peer)
}

func cell(w work, all results) string {
	took := all[w.name].Seconds
	peer, ok := all[w.target.peer]
	switch ratio := took / peer.Seconds; {
	case !ok:
		return millis(took)
	case ratio > w.target.factor:
		return fmt.Sprintf("%s (**%.2fx**)", millis(took), ratio)
	default:
		return fmt.Sprintf("%s (%.2fx)", millis(took), ratio)
	}
}

func millis(seconds float64) string {
	if seconds < 0.1 {
		return fmt.Sprintf("%.1f ms", seconds*1000)
	}
	return phrase.Number(int(seconds*1000+0.5)) + " ms"
}
