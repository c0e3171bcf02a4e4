package process

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestPrepare_PacesTheCollectorHoweverOftenItIsCalled(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	for range 2 {
		_, stop := Own{}.Prepare(t.Context())
		stop()
	}
	awaitLimit := func(isSet bool) {
		t.Helper()
		deadline := time.Now().Add(time.Minute)
		for ; (debug.SetMemoryLimit(-1) != math.MaxInt64) != isSet; runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the memory limit stays at %d", debug.SetMemoryLimit(-1))
			}
		}
	}
	awaitLimit(true)
	huge := make([]byte, 300<<20) // never touched, so it takes no memory
	awaitLimit(false)
	runtime.KeepAlive(huge)
	awaitLimit(true)
	if percent := debug.SetGCPercent(100); percent < 100 {
		t.Errorf("the collector is left at %d%%", percent)
	}
}
