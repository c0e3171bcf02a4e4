package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// A Subject is the session that is being started, paused or judged.
type Subject struct {
	Root    *store.Root
	Config  record.Config
	Section *history.Section
	Session *card.Session
}

// A Baseline is what a session is judged against. It is private to its checkout,
// and its paths are from git's top level.
type Baseline struct {
	Section string    `json:"section"`
	Session int       `json:"session"`
	Key     card.Key  `json:"key"`
	Branch  string    `json:"branch,omitempty"` // on which it was last saved
	Started time.Time `json:"started"`

	Terms     Terms `json:"terms"`
	Replanned Terms `json:"replanned,omitempty"` // what was weakened between the planning and the start
	Unplanned bool  `json:"unplanned,omitempty"` // it took in commits from before its plan was committed

	// Tree is the checkout without the session's own changes, as of the commit Head.
	// At each pause and start it takes in what others have changed.
	Tree       string `json:"tree,omitempty"`
	Head       string `json:"head,omitempty"`
	First      string `json:"first,omitempty"`      // the commit at which the session began
	Unchecked  string `json:"unchecked,omitempty"`  // why there is no Tree
	Unprovable string `json:"unprovable,omitempty"` // why Tree names the changed files, but cannot undo them

	Excludes  string            `json:"excludes,omitempty"`  // what git was told to ignore, outside the checkout
	Untracked []string          `json:"untracked,omitempty"` // at the start; no record may name them
	Ignored   []string          `json:"ignored,omitempty"`   // likewise; a folder stands for all that it held
	Nested    map[string]string `json:"nested,omitempty"`    // fingerprints of the dirty files in submodules
	Written   map[string]string `json:"written,omitempty"`   // the ids of untracked files that the checks wrote

	LeftOut []string `json:"left_out,omitempty"` // some of the files in Changes that were edited before the start

	Paused  bool         `json:"paused,omitempty"`
	Dropped bool         `json:"dropped,omitempty"`
	Claimed []git.Change `json:"claimed,omitempty"` // the session's changes at its last pause

	file string // where it was read from
}

const baselinesDir = "baselines"

func baselineFile(s Subject) string {
	return fmt.Sprintf("%s/%s.%d.json", baselinesDir, s.Section.Slug, s.Session.Number)
}

func readBaseline(root *store.Root, file string) (*Baseline, error) {
	content, err := root.ReadPrivate(file)
	if err != nil {
		return nil, err
	}
	b := &Baseline{file: file, Nested: make(map[string]string)}
	if err := json.Unmarshal(content, b); err != nil {
		return nil, fmt.Errorf("the baseline %s in git's folder is damaged: %w; "+
			"delete it, and run `coldstart start --from REF`", file, err)
	}
	return b, nil
}

// saved returns the session's baseline in this checkout, or nil. It is found even
// if the section was renamed or the session renumbered.
func saved(s Subject) (*Baseline, error) {
	if b, err := readBaseline(s.Root, baselineFile(s)); err == nil && b.isOf(s) {
		return b, nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range s.Root.ListPrivate(baselinesDir) {
		if b, err := readBaseline(s.Root, file); err == nil && b.isOf(s) {
			return b, nil
		}
	}
	return nil, nil
}

func (b *Baseline) isOf(s Subject) bool {
	if s.Section.Find(b.Key, b.Session) != s.Session {
		return false
	} else if b.Section == s.Section.Slug {
		return true
	}
	// The session has moved here if it is like this one, and its old card no longer has it.
	old, err := card.Read(s.Root, b.Section)
	gone := errors.Is(err, fs.ErrNotExist)
	if err == nil {
		gone = old.Find(b.Key, 0) == nil && b.Key.Likeness(s.Session.Key()) == 2
	}
	return gone && b.Key.Likeness(s.Session.Key()) > 0
}

// Save writes the baseline under the session's present name and number.
func (b *Baseline) Save(s Subject) error {
	file := baselineFile(s)
	// A session that was renumbered may have left its baseline under this name.
	if other, err := readBaseline(s.Root, file); err == nil && b.file != file && !other.isOf(s) {
		aside := fmt.Sprintf("%s/%s.%s.json", baselinesDir, other.Section, layout.RandomWord(4))
		if err := other.write(s.Root, aside); err != nil {
			return err
		}
	}
	earlier := b.file
	b.Section, b.Session, b.Key, b.Branch = s.Section.Slug, s.Session.Number, s.Session.Key(), s.Root.Branch()
	err := b.write(s.Root, file)
	if err == nil && earlier != "" && earlier != file {
		s.Root.RemovePrivate(earlier)
	}
	return err
}

func (b *Baseline) write(root *store.Root, file string) error {
	content, err := json.Marshal(b)
	if err != nil {
		return err
	}
	b.file = file
	return root.WritePrivate(file, content)
}

// Running reports whether the session was started in this checkout, and has not been paused since.
func Running(s Subject) bool {
	b, _ := saved(s) // a damaged one is met again by whatever needs it
	return b != nil && !b.Paused
}

// Started reports whether the session has a baseline, here or in its records.
func Started(s Subject) bool {
	b, err := saved(s)
	return b != nil || err != nil || len(carriers(s)) > 0 || oldBaseline(s) != nil
}

// Load returns the session's baseline: this checkout's, or one rebuilt from a
// pause that was made elsewhere. It is nil if the session was never started.
func Load(ctx context.Context, s Subject) (*Baseline, error) {
	if b, err := savedOnThisBranch(ctx, s); b != nil || err != nil {
		return b, err
	}
	if carried := carriers(s); len(carried) > 0 {
		return adopt(ctx, s, carried)
	}
	if old := oldBaseline(s); old != nil {
		return adoptOld(ctx, s, old)
	}
	return nil, nil
}

// Forget deletes the baseline of a session that is done, with any others that are
// of no more use, and the snapshots once no session needs them.
func Forget(s Subject) {
	left := 0
	for _, file := range s.Root.ListPrivate(baselinesDir) {
		if b, err := readBaseline(s.Root, file); err == nil && (b.isOf(s) || b.isObsolete(s.Root)) {
			s.Root.RemovePrivate(file)
		} else {
			left++
		}
	}
	if left == 0 {
		s.Root.RemovePrivate(store.SnapshotsDir)
	}
}

// isObsolete reports whether the session was finished in another checkout, or given up long ago.
func (b *Baseline) isObsolete(root *store.Root) bool {
	// A session may be reopened, and a missing card may only be on another branch.
	const keep = 90 * 24 * time.Hour
	section, err := history.Read(root, b.Section)
	if err == nil && !b.Dropped {
		session := section.Find(b.Key, 0) // its number may be that of another branch's session
		return session != nil && session.Status == card.StatusDone && !section.IsOpen(session)
	}
	return (b.Dropped || errors.Is(err, fs.ErrNotExist)) && time.Since(b.Started) > keep
}

// prune deletes the old snapshots that neither b nor a saved baseline needs.
func (b *Baseline) prune(ctx context.Context, root *store.Root, snapshots *git.Snapshots) {
	keep := []string{b.Tree}
	for _, file := range root.ListPrivate(baselinesDir) {
		other, err := readBaseline(root, file)
		if err != nil {
			return
		}
		keep = append(keep, other.Tree)
		for _, change := range other.Claimed {
			keep = append(keep, change.Old.ID, change.New.ID)
		}
	}
	_ = snapshots.Prune(ctx, lists.Trimmed(keep)) // it only saves space
}

// owns reports whether a record is one of the session's own.
func (s Subject) owns(entry *record.Close) bool {
	return entry.Section == s.Section.Slug && s.Section.SessionOf(entry) == s.Session
}

// inScope reports whether the session may change a file. With no Changes, it may change any.
func (s Subject) inScope(name string) bool {
	return len(s.Session.Changes) == 0 ||
		slices.ContainsFunc(s.Session.Changes, func(item card.PathItem) bool { return glob.Covers(item.Path, name) })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
