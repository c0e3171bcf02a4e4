package audit

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
)

// A base is the record as it stood where the branch left it.
type base struct {
	commit string
	config record.Config
	tree   *record.Tree // empty if the branch brings the record
}

// readBase writes the base's record below dir, and reads it as any other. A base with no config gets the branch's.
func (b *branch) readBase(ctx context.Context, commit, dir string) error {
	b.base = base{commit: commit, config: b.config}
	dir = filepath.Join(dir, "base")
	if err := os.MkdirAll(filepath.Join(dir, b.prefix), 0o700); err != nil {
		return err
	}
	if err := b.snapshots.Extract(ctx, commit, b.prefix+layout.Dir, dir); err != nil {
		return err
	}
	root, err := store.Open(filepath.Join(dir, b.prefix))
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // read only
	if config, err := record.ReadConfig(root); err == nil {
		b.base.config = config
	} else {
		b.note(termsClass, "the base has no config that can be read, so the branch's is used")
	}
	b.base.tree, err = record.LoadSections(ctx, root)
	return err
}

// A pair is one section on both sides. Either is nil where that side lacks it.
type pair struct{ was, now *history.Section }

// pairSections matches sections by name, and then those that were renamed.
func (b *branch) pairSections() []pair {
	var pairs []pair
	var gone []*history.Section
	for _, plan := range b.base.tree.Cards {
		if b.tree.Card(plan.Slug) == nil {
			gone = append(gone, history.In(b.base.tree, plan.Slug))
		}
	}
	for _, plan := range b.tree.Cards {
		pairs = append(pairs, pair{history.In(b.base.tree, plan.Slug), history.In(b.tree, plan.Slug)})
	}
	// The best evidence goes first, since sections can have a goal or a title in common.
	for _, alike := range []func(was, now *history.Section) bool{sharesRecord, sharesSession, sharesTitle} {
		for i, p := range pairs {
			j := slices.IndexFunc(gone, func(was *history.Section) bool { return p.was == nil && alike(was, p.now) })
			if j >= 0 {
				pairs[i].was = gone[j]
				gone = slices.Delete(gone, j, j+1)
			}
		}
	}
	for _, was := range gone {
		pairs = append(pairs, pair{was: was})
	}
	return pairs
}

func sharesRecord(was, now *history.Section) bool {
	return slices.ContainsFunc(was.Records, func(old *record.Close) bool {
		kept := recordNamed(now, old.Name())
		return kept != nil && sameRecord(old, kept)
	})
}

func sharesSession(was, now *history.Section) bool {
	return slices.ContainsFunc(was.Sessions, func(old *card.Session) bool {
		return slices.ContainsFunc(now.Sessions, func(block *card.Session) bool {
			return old.Key().Likeness(block.Key()) > 0
		})
	})
}

func sharesTitle(was, now *history.Section) bool { return was.Title != "" && was.Title == now.Title }

// earlier returns a session as the base has it, or nil.
func (p pair) earlier(block *card.Session) *card.Session { return counterpart(block, p.now, p.was) }

// later returns a session of the base as the branch has it, or nil.
func (p pair) later(old *card.Session) *card.Session { return counterpart(old, p.was, p.now) }

// counterpart finds a session in another version of its card. Each must be the other's best match.
func counterpart(block *card.Session, from, to *history.Section) *card.Session {
	if to == nil {
		return nil
	}
	match := to.Find(block.Key(), block.Number)
	if match == nil || from.Find(match.Key(), match.Number) != block {
		return nil
	}
	return match
}
