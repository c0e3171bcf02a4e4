package hardening

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"
)

func TestKill_LosesNothing(t *testing.T) {
	want := 3
	if *full {
		want = 1000/len(scenarios) + 1
	}
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			r := rehearse(t, s)
			random := seeded()
			kills, midway := 0, 0
			for try := 0; kills < want && try < 20*want && !t.Failed(); try++ {
				t.Run(fmt.Sprint(try), func(t *testing.T) {
					if p := r.copyTo(newProject(t)); r.kill(p, random) {
						if kills++; r.judge(p, -1) {
							midway++
						}
					}
				})
			}
			if t.Logf("%d kills, %d of them between the first change and the last", kills, midway); kills == 0 {
				t.Skip("the verb always ended before the signal came")
			}
		})
	}
}

// kill runs the verb, and reports whether SIGKILL ended it. The writes take a
// small part of a run, so most kills wait for one of them.
func (r rehearsal) kill(p project, random *rand.Rand) bool {
	watched := r.changed[random.IntN(len(r.changed))]
	if strings.Contains(watched, "…") {
		watched = path.Dir(watched)
	}
	original, _ := os.Stat(p.path(watched))
	delay, onWrite := time.Duration(random.Int64N(int64(r.took))), random.IntN(3) > 0

	command := p.command(r.args...)
	// A git that the verb started outlives it. It inherits this pipe, which so ends only when git has.
	done, held, err := os.Pipe()
	must(p.t, err)
	command.ExtraFiles = []*os.File{held}
	must(p.t, errors.Join(command.Start(), held.Close()))
	ended := make(chan bool, 1)
	go func() { ended <- command.Wait() != nil && !command.ProcessState.Exited() }()
	for began := time.Now(); len(ended) == 0; time.Sleep(20 * time.Microsecond) {
		now, _ := os.Stat(p.path(watched))
		written := (now == nil) != (original == nil) || now != nil && !os.SameFile(now, original)
		if onWrite && written || !onWrite && time.Since(began) > delay {
			break
		}
	}
	_ = command.Process.Kill() // it may have ended
	_, err = io.Copy(io.Discard, done)
	must(p.t, errors.Join(err, done.Close()))
	return <-ended
}
