package session

import (
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
)

// A batch gathers the files that one verb writes, in order, and the first
// failure to make one. Nothing is written unless all of them could be made.
type batch struct {
	changes []store.Change
	err     error
}

func (b *batch) add(change store.Change, err error) {
	if b.err == nil {
		b.changes, b.err = append(b.changes, change), err
	}
}

// addMaps adds the maps that are out of date once the tree has the changes.
func (b *batch) addMaps(tree *record.Tree, changes ...store.Change) {
	if b.err != nil {
		return
	}
	tree.Apply(changes...)
	stale, err := projections.Stale(tree, projections.Maps(tree))
	for _, file := range stale {
		b.add(file.File, nil)
	}
	b.err = err
}

func (b *batch) write(w store.Writer) error {
	if b.err != nil {
		return b.err
	}
	return w.WriteAll(b.changes...)
}
