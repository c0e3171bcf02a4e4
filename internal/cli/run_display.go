package cli

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/session/loop"
)

// A jobDisplay prints a line for each step of a run. On a terminal it also keeps,
// below those, a live line for each job.
type jobDisplay struct {
	page
	screen io.Writer
	live   bool
	closed chan struct{}

	mu    sync.Mutex
	jobs  []liveJob
	drawn int // live lines that are on the screen
}

type liveJob struct {
	loop.Event
	since time.Time
}

func newJobDisplay(p page, screen io.Writer) *jobDisplay {
	_, _, live := term.Size(screen)
	d := &jobDisplay{page: p, screen: screen, live: live, closed: make(chan struct{})}
	if live {
		go d.keepTime()
	}
	return d
}

func (d *jobDisplay) keepTime() {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-d.closed:
			return
		case <-ticks:
			d.redraw(func() {})
		}
	}
}

func (d *jobDisplay) close() {
	close(d.closed)
	d.redraw(func() { d.jobs = nil })
}

func (d *jobDisplay) report(event loop.Event) {
	d.redraw(func() {
		switch {
		case event.Section == "":
			d.say(event.Text)
			return
		case event.Kind != loop.Progress:
			d.field(term.Clean(event.Section)+":", event.Text)
		}
		i := slices.IndexFunc(d.jobs, func(job liveJob) bool { return job.Section == event.Section })
		if i < 0 {
			i, d.jobs = len(d.jobs), append(d.jobs, liveJob{})
		}
		if d.jobs[i] = (liveJob{event, time.Now()}); event.Kind == loop.Last {
			d.jobs = slices.Delete(d.jobs, i, i+1)
		}
	})
}

// redraw takes the live lines off the screen while change runs.
func (d *jobDisplay) redraw(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.drawn > 0 {
		fmt.Fprintf(d, "\r\x1b[%dA\x1b[J", d.drawn)
	}
	if change(); !d.live {
		return
	}
	// A line that wrapped, or scrolled off the top, could not be taken back.
	columns, rows, _ := term.Size(d.screen)
	d.drawn = max(min(len(d.jobs), rows-1), 0)
	for _, job := range d.jobs[:d.drawn] {
		line := fmt.Sprintf("%7s  %s: %s", time.Since(job.since).Round(time.Second), job.Section, job.Text)
		fmt.Fprintln(d, d.Dim(term.Truncate(term.Clean(line), columns-1)))
	}
}
