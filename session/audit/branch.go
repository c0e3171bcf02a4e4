package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// A branch is an audit of what the checkout has gained since its base. Its paths are from git's top level.
type branch struct {
	*audit
	repo      git.Repo
	prefix    string // of the root
	snapshots *git.Snapshots
	shallow   bool
	base      base

	now     git.Snapshot
	present map[string]git.Version
	changes map[string]git.Change // since the base
	commits []git.Change          // of each commit since the base, oldest first
	listed  map[string]bool       // the files, from the root, that the branch's new records list
	done    []*doneSession        // the sessions that were closed as done since the base
}

func (a *audit) judgeBranch(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "coldstart-audit-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a temporary folder
	b := &branch{
		audit: a, prefix: a.root.GitPrefix(), changes: make(map[string]git.Change), listed: make(map[string]bool),
	}
	if err := b.open(ctx, scratch); err != nil {
		return err
	}
	for _, p := range b.pairSections() {
		b.judgeRecords(p)
		b.judgeEarlierSessions(p)
		b.collectFinished(p)
	}
	b.judgeConfig()
	if err := b.judgeNewRecords(ctx); err != nil {
		return err
	}
	for _, d := range b.done {
		if err := b.readHistory(ctx, d); err != nil {
			return err
		}
	}
	for _, d := range b.done {
		b.judgeTerms(d)
		b.listExceptions(d)
		if err := b.prove(ctx, d); err != nil {
			return err
		}
	}
	b.judgeCoverage()
	if err := errors.Join(b.judgeUncoveredTests(ctx), b.runRemovedClasses(ctx)); err != nil {
		return err
	}
	b.noteRuns()
	return b.checkUnchanged(ctx)
}

// open reads both sides.
func (b *branch) open(ctx context.Context, scratch string) error {
	var inGit bool
	if b.repo, inGit = b.root.Git(); !inGit {
		return errors.New("--since needs git, and this project has none; run `coldstart audit` without it")
	}
	commit, err := b.repo.BranchPoint(ctx, b.Since)
	if err != nil {
		return err
	}
	b.report.Base, b.shallow = commit, b.repo.IsShallow(ctx)
	if ignored, err := b.repo.Ignored(ctx, []string{layout.ConfigFile, layout.SectionsDir + "/"}); err != nil {
		return err
	} else if len(ignored) > 0 {
		return fmt.Errorf("git ignores %s, so no branch can show what it closed; "+
			"take that out of .gitignore, and run `git add %s`", ignored[0], layout.Dir)
	}
	dirs, _ := b.root.GitDirs()
	if b.snapshots, err = git.OpenSnapshots(dirs, scratch); err != nil {
		return err
	}
	if b.now, err = b.snapshots.Take(ctx); err != nil {
		return err
	}
	if b.present, err = b.snapshots.Versions(ctx, b.now.Tree); err != nil {
		return err
	}
	changes, err := b.snapshots.Diff(ctx, commit, b.now.Tree)
	if err != nil {
		return err
	}
	for _, change := range changes {
		b.changes[change.Path] = change
	}
	if b.commits, err = b.snapshots.ChangesAfter(ctx, commit); err != nil {
		return err
	}
	return b.readBase(ctx, commit, scratch)
}

// collectFinished finds the sessions of a section that became done or dropped since the base.
func (b *branch) collectFinished(p pair) {
	if p.now == nil {
		return
	}
	imported := 0
	for _, block := range p.now.Sessions {
		b.collectListed(p, block)
		old, ending := p.earlier(block), p.now.Ending(block)
		if block.Status == card.StatusOpen || old != nil && old.Status == block.Status && !p.closedAgain(block) {
			continue
		}
		switch c := b.addClaim(p.now, block); {
		case c.Verdict == Dropped:
			b.judgeDrop(c)
		case c.Verdict == Imported && p.was != nil:
			b.refute(recordsClass, c, c.problem("its record says that it was imported, but the base has this section, "+
				"and an import never changes one", "delete "+ending.Path+", "+c.reopenFix("")))
		case c.Verdict == Imported:
			imported++
		case ending != nil:
			b.done = append(b.done, &doneSession{claim: c, pair: p, old: old})
		}
	}
	if imported > 0 {
		b.warn(exceptionsClass, problem.Problem{
			Path: p.now.Path, Fix: reviewFix,
			Message: p.now.Slug + ": " + phrase.Count(imported, "session") +
				" imported as done, and never verified here",
		})
	}
}

// collectListed collects the files that a session's newest records list, if the branch added those.
func (b *branch) collectListed(p pair, block *card.Session) {
	for _, head := range p.now.Heads(block) {
		if recordNamed(p.was, head.Name()) == nil {
			for name := range head.Changed {
				b.listed[name] = true
			}
		}
	}
}

func (b *branch) judgeDrop(c *claim) {
	switch {
	case c.ending != nil:
		reason := c.ending.Reasons.Drop
		b.addException(c, record.Exception{Kind: record.DropWaiver, Detail: "no check ran", Reason: reason})
	case b.base.config.Format == 1: // which let a drop be written by hand
		b.addException(c, record.Exception{Kind: record.DropWaiver, Detail: "no check ran"})
	default:
		b.refute(recordsClass, c, c.problem("it is marked dropped, with no record of that",
			"write `Status: open`, and run `coldstart close "+phrase.ShellWord(c.Section)+" --drop WHY`"))
	}
}

// fromRoot returns a path's name from the root, and whether a session's Changes can apply to it.
func (b *branch) fromRoot(path string) (name string, judged bool) {
	name, below := strings.CutPrefix(path, b.prefix)
	return name, below && !layout.InRecord(name)
}

// checkUnchanged refuses a verdict on files that changed while the checks ran. New untracked files are nobody's change.
func (b *branch) checkUnchanged(ctx context.Context) error {
	if b.memo.Commands() == 0 {
		return nil
	}
	now, err := b.snapshots.Take(ctx)
	if err != nil {
		return err
	}
	changes, err := b.snapshots.Diff(ctx, b.now.Tree, now.Tree)
	var moved []string
	for _, change := range changes {
		name, judged := b.fromRoot(change.Path)
		if judged && change.Old.Exists() && !slices.Contains(b.now.Untracked, change.Path) {
			moved = append(moved, name)
		}
	}
	if len(moved) > 0 {
		return fmt.Errorf("%s changed while the checks ran, so they prove nothing of the branch; "+
			"if a check writes there, commit what it writes, or have git ignore it", phrase.List(moved, mostNamed))
	}
	return err
}
