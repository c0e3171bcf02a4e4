package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// roomyHeap is how much memory a load may take before the first collection.
const roomyHeap = 72 << 20

// makeRoomToLoad spares a verb that loads the whole record the collections of a
// small heap: parsing makes much garbage, and they would take a sixth of its time.
// It leaves alone a process that belongs to Mage, and a user's own settings.
func (a *app) makeRoomToLoad() {
	if a.Mage == "" && os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(roomyHeap)
		// The cleanup runs after the first collection.
		runtime.AddCleanup(new(*byte), func(percent int) {
			debug.SetGCPercent(percent)
			debug.SetMemoryLimit(math.MaxInt64)
		}, debug.SetGCPercent(-1))
	}
}
