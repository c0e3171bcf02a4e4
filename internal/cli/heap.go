package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// roomyHeap is how far the heap may grow before the collector has work to do.
const roomyHeap = 56 << 20

// makeRoomToLoad spares a verb that loads the whole record the collections of a
// small heap: parsing makes much garbage, and they would take a sixth of its time.
// It leaves alone a process that belongs to Mage, and a user's own setting.
func (a *app) makeRoomToLoad() {
	if a.Mage == "" && os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets the collector's next goal to roomyHeap, and does so again after each
// collection until the default, twice the live heap, is the larger.
func pace(live uint64) {
	const defaultPercent, smallestGoal = 100, 4 << 20 // the runtime scales that goal by the percentage too
	percent := roomyHeap * defaultPercent / smallestGoal
	if live > 0 {
		percent = min(percent, max(int(roomyHeap*defaultPercent/live)-defaultPercent, defaultPercent))
	}
	if debug.SetGCPercent(percent); percent == defaultPercent {
		return
	}
	runtime.AddCleanup(new(*byte), func(sample []metrics.Sample) {
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}
