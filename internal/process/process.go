// Package process holds the settings of a whole process: what signals do, and when
// the collector runs. A program's main hands one of its two types to the command line.
package process

import (
	"context"
	"math"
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

// pace sets how far the heap may grow, and does so again after each collection. Go lets it double.
// That is too little for a small heap, since parsing makes much garbage, and too much for one huge card.
func pace(struct{}) {
	const (
		leastRoom = 96 << 20
		leastHeap = 4 << 20 // Go takes any heap to be at least this large
		limit     = 240 << 20
		outgrown  = 288 << 20 // to keep a larger heap within the limit would take all the time
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), leastHeap)
	debug.SetGCPercent(int(100 * max(leastRoom, live) / live))
	if live < outgrown {
		// No one card makes four times the limit in garbage. A large record does, and needs more room.
		debug.SetMemoryLimit(max(limit, int64(sample[1].Value.Uint64()/4)))
	} else {
		debug.SetMemoryLimit(math.MaxInt64)
	}
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
