package shell

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"mvdan.cc/sh/v3/syntax"
)

// Under pipefail, bash fails `make test | head` or passes it by luck: a writer
// that outlives its reader dies of SIGPIPE, and its own verdict is lost. Here each
// writer writes to a relay, which discards what is no longer read. So it runs to
// its end, and its exit code counts.

// The names by which a redirection opens a relay. No file can have them.
const (
	firstRelay = "\x00first relay" // after the first command of a pipeline
	laterRelay = "\x00later relay"
)

// A filter with this much unread is taken for endless, as in `yes | head`. It is cut off, and has not failed.
var maxUnreadBytes, maxUnreadLines = 256 << 20, 1_000_000

// isFilter reports whether a program only makes or passes on text, and so has no verdict to lose. No other is cut off.
func isFilter(program string) bool {
	return slices.Contains([]string{
		"yes", "seq", "cat", "tr", "cut", "fold", "grep", "sed", "base64", "od", "xxd", "hexdump",
	}, program)
}

// relayPipes rewrites each `a | b` as `a >relay | b`.
func relayPipes(file *syntax.File) {
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		pipe, ok := pipeOf(stmt)
		if !ok {
			continue
		}
		name := firstRelay
		if _, isLonger := pipeOf(pipe.X); isLonger {
			name = laterRelay
		}
		pipe.X.Redirs = slices.Insert(pipe.X.Redirs, 0, &syntax.Redirect{Op: syntax.RdrOut, Word: word(name)})
		if pipe.Op == syntax.PipeAll {
			joined := &syntax.Redirect{Op: syntax.DplOut, N: &syntax.Lit{Value: "2"}, Word: word("1")}
			pipe.Op, pipe.X.Redirs = syntax.Pipe, append(pipe.X.Redirs, joined)
		}
	}
}

// A relay writes to a pipe for as long as that has a reader.
type relay struct {
	keptOpen // has nothing to read, and leaves the pipe for the interpreter to close
	next     io.Writer
	copy     io.Writer // may be nil

	mu                       sync.Mutex
	unreadBytes, unreadLines int
}

func (r *relay) Write(p []byte) (int, error) {
	if r.copy != nil {
		_, _ = r.copy.Write(p) // a failed copy does not fail the command
	}
	if _, err := r.next.Write(p); err == nil {
		return len(p), nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unreadBytes += len(p)
	r.unreadLines += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func (r *relay) isFull() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unreadBytes > maxUnreadBytes || r.unreadLines > maxUnreadLines
}

// A cutOff is a filter's way into a relay, and closes once that is full.
type cutOff struct {
	*relay
	closed atomic.Bool
}

func (c *cutOff) Write(p []byte) (int, error) {
	if c.isFull() {
		c.closed.Store(true)
		return 0, io.ErrClosedPipe
	}
	return c.relay.Write(p)
}
