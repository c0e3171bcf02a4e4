// Package journal keeps what a run must remember, so that the next one can carry on.
//
// A journal lies outside the repository, beside the run's worktrees. It names
// commits by their ids, since an agent can move any branch. Each change replaces the
// file whole, and whoever has the journal open holds its lock.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

// A Phase is how far a run came.
type Phase string

// The phases.
const (
	Running  Phase = "running" // or killed, if nobody holds the lock
	Stopped  Phase = "stopped" // early, with all work saved on branches
	Finished Phase = "finished"
)

// A Run is the content of a journal.
type Run struct {
	Phase    Phase              `json:"phase"`
	Start    string             `json:"start"` // the commit that it grew from
	Tip      string             `json:"tip"`   // where its branch belongs
	Sections map[string]Section `json:"sections"`

	Abandoned int `json:"abandoned,omitempty"` // how many of its branches it has left to someone else
}

// A Section is one that the run has taken.
type Section struct {
	Attempts int      `json:"attempts"`          // at all its sessions
	Done     int      `json:"done"`              // sessions that were merged
	Caveats  []string `json:"caveats,omitempty"` // of those
	Outcome  string   `json:"outcome,omitempty"` // empty unless it ended without being done
	Reason   string   `json:"reason,omitempty"`  // for the outcome, or else for the last refusal
	Log      string   `json:"log,omitempty"`     // of the last attempt

	Abandoned  int      `json:"abandoned,omitempty"`   // how many of its work branches were left to someone else
	BranchTips []string `json:"branch_tips,omitempty"` // the commits that the run has put on those branches

	Session `json:"session,omitzero"`
}

// A Session is a section's session that is under way. It is zero if there is none.
type Session struct {
	Number      int    `json:"number"`
	Base        string `json:"base"`                  // the commit that it is judged against
	Work        string `json:"work,omitempty"`        // a commit on Base, with all that is kept of the attempts
	Uncollected bool   `json:"uncollected,omitempty"` // the worktree may hold more than Work
	Saved       string `json:"saved,omitempty"`       // the commit that holds it, paused, on its work branch

	Handoff record.Handoff `json:"handoff,omitzero"`

	Tries        int      `json:"tries,omitempty"`     // attempts since Base was set
	Unchanged    int      `json:"unchanged,omitempty"` // how many of those in a row have changed nothing
	Unjudged     bool     `json:"unjudged,omitempty"`
	AgentTrouble string   `json:"agent_trouble,omitempty"` // how its last call went wrong, if it did
	Refusal      string   `json:"refusal,omitempty"`
	Waivable     bool     `json:"waivable,omitempty"` // a waiver would lift the refusal
	Undone       []string `json:"undone,omitempty"`   // files whose last changes were not kept

	Conflicts []string `json:"conflicts,omitempty"` // files that a merge left with markers
	Recheck   []string `json:"recheck,omitempty"`   // other sessions' checks, which the work has broken once
}

// A Journal is safe for concurrent use.
type Journal struct {
	ID  string // sorts by time
	Dir string // has room for the run's worktrees

	lock *flock.Flock
	mu   sync.Mutex
	run  Run
}

const file = "run.json"

// New returns the journal of a new run in a folder of runs. Nothing is written before the first Update.
func New(folder, start string) *Journal {
	id := time.Now().UTC().Format("20060102-150405-") + layout.RandomWord(4)
	j := at(folder, id)
	j.run = Run{Phase: Running, Start: start, Tip: start}
	return j
}

func at(folder, id string) *Journal {
	dir := filepath.Join(folder, id)
	return &Journal{ID: id, Dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
}

// OpenEarlier opens the journals in a folder that no process has open, newest first.
func OpenEarlier(folder string) []*Journal {
	entries, _ := os.ReadDir(folder) // there may have been no run
	var earlier []*Journal
	for _, entry := range slices.Backward(entries) {
		j := at(folder, entry.Name())
		// A run that is only beginning has its lock before it has this file.
		if _, err := os.Stat(filepath.Join(j.Dir, file)); err != nil {
			continue
		} else if free, _ := j.lock.TryLock(); !free {
			continue
		}
		content, err := os.ReadFile(filepath.Join(j.Dir, file))
		if err == nil && json.Unmarshal(content, &j.run) == nil {
			earlier = append(earlier, j)
		} else {
			j.Close()
		}
	}
	return earlier
}

// Read returns the run as it was last saved.
func (j *Journal) Read() Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run
}

// Update changes the run and saves it. If that fails, the change was never made.
func (j *Journal) Update(change func(*Run)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	run := j.run
	run.Sections = make(map[string]Section)
	maps.Copy(run.Sections, j.run.Sections)
	change(&run)
	if err := j.write(run); err != nil {
		return fmt.Errorf("save the run's journal: %w", err)
	}
	j.run = run
	return nil
}

func (j *Journal) write(run Run) error {
	if !j.lock.Locked() {
		if err := errors.Join(os.MkdirAll(j.Dir, 0o700), j.lock.Lock()); err != nil {
			return err
		}
	}
	staged, err := os.Create(filepath.Join(j.Dir, file+".new"))
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(staged).Encode(run), staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), filepath.Join(j.Dir, file))
}

// Close lets another process open the journal.
func (j *Journal) Close() { _ = j.lock.Unlock() } // at the latest, it ends with the process

// Delete closes the journal, and removes its folder.
func (j *Journal) Delete() error {
	err := os.Remove(filepath.Join(j.Dir, file))
	j.Close()
	return errors.Join(err, mirror.RemoveAll(j.Dir))
}
