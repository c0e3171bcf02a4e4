// Package process holds the settings of a whole process: what signals do, and when
// the collector runs. A program's main hands one of its two types to the command line.
package process

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

// Shared is a process that runs other code too, as Mage's does. Its collector is left alone.
type Shared struct{}

// Prepare has Ctrl-C cancel the context, so that a verb can stop the commands
// that it runs and leave nothing half done.
func (Shared) Prepare(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A parser does not watch the context, so after a while a repeated Ctrl-C ends the process.
	const patience = 3 * time.Second
	context.AfterFunc(ctx, func() { time.AfterFunc(patience, stop) })
	return ctx, stop
}

// SurviveClosedPipe makes a write to a closed pipe an error, not the end of the process.
func (Shared) SurviveClosedPipe() { signal.Ignore(syscall.SIGPIPE) }

// Own is a process that runs one verb and exits.
type Own struct{ Shared }

// Prepare also paces the collector, unless the user has.
func (p Own) Prepare(ctx context.Context) (context.Context, context.CancelFunc) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		pace(struct{}{})
	}
	return p.Shared.Prepare(ctx)
}

// pace sets how far the heap may grow, and does so again after each collection. Parsing makes much
// garbage, so Go's rule that the heap may double is too often for a small heap, and too large for a big one.
func pace(struct{}) {
	const (
		room         = 32 << 20
		leastHeap    = 4 << 20 // Go takes any heap to be at least this large
		leastPercent = 25
	)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*room/max(live[0].Value.Uint64(), leastHeap))))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
