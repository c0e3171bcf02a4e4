package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// completeLists adds, in memory, the changed files that records had no room for, where git can tell them.
// It returns the records that are still incomplete, and may be about the subject without saying so.
func (s *searcher) completeLists(ctx context.Context, tree *record.Tree) []problem.Problem {
	incomplete := []problem.Problem{}
	for _, entry := range tree.Closes {
		if s.subject == nil || entry.Unlisted == 0 || s.subject.inWork(entry.Work).score > 0 {
			continue
		}
		names, ok := committedWork(ctx, tree.Root, entry)
		for _, name := range names {
			entry.Changed[name] = ""
		}
		if !ok {
			incomplete = append(incomplete, problem.Problem{Path: entry.Path, Message: fmt.Sprintf(
				"session %d of %s changed %s that its record does not list",
				entry.Session, entry.Section, phrase.Count(entry.Unlisted, "file"))})
		}
	}
	return incomplete
}

// committedWork returns the files that changed between a session's start and the commit of its record. They are
// taken for the session's only if they agree with the record, in number and in every name that it has.
func committedWork(ctx context.Context, root *store.Root, entry *record.Close) (names []string, ok bool) {
	repo, inGit := root.Git()
	if !inGit || entry.Start == nil || entry.Start.Head == "" || len(entry.Changed) == 0 {
		return nil, false
	}
	commit, err := repo.AddedIn(ctx, entry.Path)
	if err != nil || commit == "" {
		return nil, false
	}
	names, _ = repo.ChangedBetween(ctx, entry.Start.Head, commit) // a clone may lack the start, and then none agree
	names = slices.DeleteFunc(names, layout.InRecord)
	for listed := range entry.Changed {
		if !slices.Contains(names, listed) {
			return nil, false
		}
	}
	if len(names) != len(entry.Changed)+entry.Unlisted {
		return nil, false
	}
	return names, true
}
