package store

import (
	"errors"
	"io/fs"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// Windows refuses to replace a file while a hook, an editor or a virus scanner has it
// open, and to open one while it is being replaced. Either is soon over.
const (
	longestBusy   = 3 * time.Second
	busyRetryWait = 10 * time.Millisecond
)

// retryWhileBusy repeats an operation for as long as another program may be in its way.
func retryWhileBusy(operation func() error) error {
	for start := time.Now(); ; time.Sleep(busyRetryWait) {
		if err := operation(); !isBusy(err) || time.Since(start) > longestBusy {
			return err
		}
	}
}

// isBusy is true only on Windows, where it also covers a lack of permission.
func isBusy(err error) bool {
	return robustio.IsEphemeralError(err) && !errors.Is(err, fs.ErrNotExist)
}
