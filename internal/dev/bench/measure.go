package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/phrase"
)

// The work is timed in rounds, so that a machine whose speed drifts slows a
// command and its peer alike. In each, a work is run as often as fits the budget.
const (
	rounds  = 5
	budget  = 150 * time.Millisecond
	maxRuns = 100
)

// A result is what hyperfine found of one work.
type result struct {
	Seconds float64   `json:"-"` // the median of Times
	Times   []float64 `json:"times"`
	// Memory is each run's peak, in bytes. It counts the resets of a work that writes.
	Memory []float64 `json:"memory_usage_byte"`
}

func (r result) with(more result) result {
	if r.Times == nil { // later rounds count the memory of setting the scene
		r.Memory = more.Memory
	}
	r.Times = append(r.Times, more.Times...)
	slices.Sort(r.Times)
	r.Seconds = r.Times[len(r.Times)/2]
	return r
}

// results are by the work's name.
type results map[string]result

func (b *bench) timeAll(ctx context.Context, p project, works []work) (results, error) {
	dir, err := b.prepare(ctx, p)
	if err != nil {
		return nil, err
	}
	all, runs := results{}, make([]int, len(works))
	for round := range rounds {
		for i, w := range works {
			w.command = strings.ReplaceAll(w.command, "{project}", phrase.ShellWord(dir))
			// Setting the scene takes a while in a large record, so it is kept where it can be.
			isSet := i > 0 && !works[i-1].writes && works[i-1].before == w.before
			if round == 0 {
				took, err := b.rehearse(ctx, dir, w, isSet)
				if err != nil {
					return nil, fmt.Errorf("try %s: %w", w.name, err)
				}
				runs[i] = min(max(int(budget/took), 1), maxRuns)
			}
			timed, err := b.time(ctx, dir, w, runs[i], isSet || round == 0)
			if err != nil {
				return nil, fmt.Errorf("time %s: %w", w.name, err)
			}
			all[w.name] = all[w.name].with(timed)
		}
	}
	fmt.Fprintln(b.Progress, "timed", phrase.Count(len(works), "command"), "on", p)
	return all, nil
}

func (b *bench) time(ctx context.Context, dir string, w work, runs int, sceneIsSet bool) (result, error) {
	if err := os.WriteFile(b.stdin(), []byte(w.stdin), 0o666); err != nil {
		return result{}, err
	}
	// A full path keeps the search of PATH out of the time.
	if program, rest, _ := strings.Cut(w.command, " "); slices.Contains([]string{"coldstart", "empty"}, program) {
		w.command = phrase.ShellWord(b.bin(program)) + " " + rest
	}
	export := filepath.Join(b.dir, "hyperfine.json")
	args := []string{
		"--shell=none", "--runs", strconv.Itoa(runs), "--warmup", strconv.Itoa(runs / 10),
		"--input", b.stdin(), "--export-json", export,
	}
	if w.writes {
		args = append(args, "--prepare", "sh -ec "+phrase.ShellWord(reset+w.before))
	} else if !sceneIsSet {
		args = append(args, "--setup", "sh -ec "+phrase.ShellWord(reset+w.before))
	}
	if _, err := b.shell(ctx, dir, `hyperfine "$@"`, append(args, w.command)...); err != nil {
		return result{}, err
	}
	exported, err := os.ReadFile(export)
	if err != nil {
		return result{}, err
	}
	var parsed struct{ Results [1]result }
	err = json.Unmarshal(exported, &parsed)
	return parsed.Results[0], err
}

// rehearse runs a work once, to warm the caches and to see that it does its job.
// It returns how long one round of the timing will take.
func (b *bench) rehearse(ctx context.Context, dir string, w work, sceneIsSet bool) (time.Duration, error) {
	if err := os.WriteFile(b.stdin(), []byte(w.stdin), 0o666); err != nil {
		return 0, err
	}
	began := time.Now()
	if !sceneIsSet {
		if _, err := b.shell(ctx, dir, reset+w.before); err != nil {
			return 0, err
		}
	}
	if !w.writes {
		began = time.Now()
	}
	output, err := b.shell(ctx, dir, w.command+` <"$1"`, b.stdin())
	// A hook exits 0 even when it reports an error.
	if err == nil && (!strings.Contains(output, w.says) || strings.HasPrefix(output, "coldstart:")) {
		err = fmt.Errorf("`%s` did not do its work; it said:\n%s", w.command, output[:min(len(output), 2000)])
	}
	return time.Since(began), err
}

// stdin is the file that holds the input of the work in hand.
func (b *bench) stdin() string { return filepath.Join(b.dir, "stdin.json") }
