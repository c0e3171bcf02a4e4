//go:build unix

package session_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestClose_InterruptLeavesNoChildAndWritesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			// The pipe reaches its end only when the check's grandchild is gone.
			pipe := filepath.Join(t.TempDir(), "pipe")
			p := readyToClose(t, fmt.Sprintf("(echo running; sleep 600) > '%s' & wait", pipe))
			p.check(syscall.Mkfifo(pipe, 0o600))
			before := p.tracked()
			closing := p.command("close")
			p.check(closing.Start())
			alive, err := os.Open(pipe)
			p.check(err)
			_, err = bufio.NewReader(alive).ReadString('\n')
			p.check(errors.Join(err, closing.Process.Signal(signal)))
			_, err = io.Copy(io.Discard, alive)
			p.check(errors.Join(err, alive.Close()))
			if _ = closing.Wait(); closing.ProcessState.ExitCode() != 2 || !maps.Equal(before, p.tracked()) {
				t.Errorf("the close ended with %v, want exit 2 and no change", closing.ProcessState)
			}
		})
	}
}
