package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/phrase"
)

// The targets for growth and memory.
const (
	large, largest = 10_000, 100_000
	maxGrowth      = 12
	maxMegabytes   = 100
)

// A report is everything that one run measured. Work that was not timed is left out.
type report struct {
	setting string
	sizes   []int
	records map[int]results
	mage    results // at the first size
	files   int
	large   results
}

func (r report) write(out io.Writer) {
	fmt.Fprintf(out, "%s.\n\nEach time is the median of %d to %d runs in %[2]d interleaved rounds, with the files in the page cache.\n", r.setting, rounds, rounds*maxRuns)
	var sizes []string
	for _, size := range r.sizes {
		sizes = append(sizes, phrase.Count(size, "document"))
	}
	table(out, "Targets", append([]string{"Work", "At most"}, sizes...), r.rows(true, r.targetCell))
	table(out, "Growth", []string{"Work", "At most", phrase.Number(large) + " to " + phrase.Number(largest)}, r.growth())
	table(out, "Peak memory", append([]string{"Work"}, sizes...), r.memory())
	table(out, "Peers and other verbs", append([]string{"Work"}, sizes...), r.rows(false, func(w work, size int) string {
		return millis(r.records[size][w.name].Seconds)
	}))
	table(out, "Through Mage, at "+sizes[0], []string{"Work", "Time"}, times(mageWork(""), r.mage))
	table(out, "In a repository of "+phrase.Count(r.files, "file")+", at "+sizes[0], []string{"Work", "Time"}, times(largeWork(), r.large))
}

// timed returns the work that was timed at every size.
func (r report) timed() []work {
	return slices.DeleteFunc(recordWork(), func(w work) bool {
		_, ok := r.records[r.sizes[0]][w.name]
		return !ok
	})
}

// rows has a row for each work with a target, or for each without, and a cell for each size.
func (r report) rows(targeted bool, cell func(work, int) string) (rows [][]string) {
	for _, w := range r.timed() {
		if targeted != (w.target.peer != "") {
			continue
		}
		row := []string{w.name}
		if targeted {
			row = append(row, w.target.String())
		}
		for _, size := range r.sizes {
			row = append(row, cell(w, size))
		}
		rows = append(rows, row)
	}
	return rows
}

func (t target) String() string {
	text := fmt.Sprintf("%gx %s", t.factor, t.peer)
	if t.beyond != "" {
		text += ", beyond " + t.beyond
	}
	return text
}

func (r report) targetCell(w work, size int) string {
	all, t := r.records[size], w.target
	cell := millis(all[w.name].Seconds)
	peer, ok := all[t.peer]
	if !ok {
		return cell
	}
	ratio := (all[w.name].Seconds - all[t.beyond].Seconds) / peer.Seconds
	cell += fmt.Sprintf(", %.2fx", ratio)
	if t.sizes == nil || slices.Contains(t.sizes, size) {
		cell += verdict(ratio <= t.factor)
	}
	return cell
}

func (r report) growth() (rows [][]string) {
	if r.records[large] == nil || r.records[largest] == nil {
		return nil
	}
	for _, w := range r.timed() {
		if w.target.peer != "" {
			ratio := r.records[largest][w.name].Seconds / r.records[large][w.name].Seconds
			rows = append(rows, []string{w.name, fmt.Sprintf("%dx", maxGrowth), fmt.Sprintf("%.1fx", ratio) + verdict(ratio <= maxGrowth)})
		}
	}
	return rows
}

func (r report) memory() (rows [][]string) {
	for _, w := range r.timed() {
		if w.writes || !slices.Contains([]string{lychee, verify}, w.name) && w.target.peer != verify {
			continue
		}
		row := []string{w.name}
		for _, size := range r.sizes {
			peaks := r.records[size][w.name].Memory
			if len(peaks) == 0 {
				row = append(row, "needs hyperfine 1.20")
				continue
			}
			megabytes := slices.Max(peaks) / 1e6
			cell := fmt.Sprintf("%.0f MB", megabytes)
			if size == large && w.name != lychee {
				cell += fmt.Sprintf(" of %d", maxMegabytes) + verdict(megabytes < maxMegabytes)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

func times(works []work, all results) (rows [][]string) {
	for _, w := range works {
		if result, ok := all[w.name]; ok {
			rows = append(rows, []string{w.name, millis(result.Seconds)})
		}
	}
	return rows
}

func verdict(met bool) string {
	if met {
		return ": met"
	}
	return ": **missed**"
}

func millis(seconds float64) string {
	if seconds < 0.1 {
		return fmt.Sprintf("%.1f ms", seconds*1000)
	}
	return phrase.Number(int(seconds*1000+0.5)) + " ms"
}

// table writes nothing if there are no rows.
func table(out io.Writer, title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(out, "\n## %s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
	}
}
