package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/textfile"
	"github.com/coldstart/coldstart/session/history"
)

// recordNamed returns a record that can be read, or nil. The section may be nil.
func recordNamed(section *history.Section, name string) *record.Close {
	if section == nil {
		return nil
	}
	i := slices.IndexFunc(section.Records, func(entry *record.Close) bool { return entry.Name() == name })
	if i < 0 {
		return nil
	}
	return section.Records[i]
}

// sameRecord reports whether two records say the same, whatever their layout and their section's name.
func sameRecord(a, b *record.Close) bool {
	encode := func(entry record.Close) []byte {
		if entry.Handoff.Section == entry.Section {
			entry.Handoff.Section = ""
		}
		entry.Section = ""
		encoded, _ := json.Marshal(entry) // it was decoded from JSON
		return encoded
	}
	return bytes.Equal(encode(*a), encode(*b))
}

// judgeRecords compares a section's records with the base's.
func (b *branch) judgeRecords(p pair) {
	if p.now != nil {
		// What was malformed in the base already is for verification to report.
		for _, fault := range slices.Concat(p.now.Problems, p.now.Malformed) {
			if _, changed := b.changes[b.prefix+fault.Path]; changed {
				b.fail(recordsClass, fault)
			}
		}
	}
	if p.was == nil {
		return
	}
	for _, old := range p.was.Records {
		restore := "restore it with `git checkout " + b.shortBase() + " -- " + phrase.ShellWord(old.Path) + "`"
		switch kept := recordNamed(p.now, old.Name()); {
		case p.now == nil:
			b.fail(recordsClass, problem.Problem{
				Path: old.Path, Message: "the record was removed, with its section",
				Fix: "restore the section with `git checkout " + b.shortBase() + " -- " +
					phrase.ShellWord(layout.SectionsDir+"/"+p.was.Slug) +
					"`; to give up its work, use `coldstart close --drop WHY`",
			})
		case kept == nil && b.tree.File(layout.ClosesDir(p.now.Slug)+"/"+old.Name()) == nil:
			b.fail(recordsClass, problem.Problem{Path: old.Path, Message: "the record was removed", Fix: restore})
		case kept != nil && !sameRecord(old, kept):
			b.fail(recordsClass, problem.Problem{Path: kept.Path, Message: "the record was edited", Fix: restore})
		}
	}
}

// judgeNewRecords compares the records that the branch added with their first committed versions.
func (b *branch) judgeNewRecords(ctx context.Context) error {
	first := make(map[string]git.Version)
	for _, change := range slices.Backward(b.commits) {
		if since, changed := b.changes[change.Path]; changed && !since.Old.Exists() && change.New.Exists() {
			first[change.Path] = change.New
		}
	}
	for _, path := range slices.Sorted(maps.Keys(first)) {
		name := strings.TrimPrefix(path, b.prefix)
		role, slug := layout.RoleOf(name)
		if role != layout.CloseRole || first[path] == b.changes[path].New {
			continue
		}
		raw, err := b.snapshots.Content(ctx, first[path].ID)
		if err != nil {
			return err
		}
		text, _ := textfile.Decode(name, raw) // what is not text is malformed
		old := record.ParseClose(name, text)
		kept := recordNamed(history.In(b.tree, slug), old.Name())
		if kept != nil && len(old.Problems) == 0 && !sameRecord(old, kept) {
			b.fail(recordsClass, problem.Problem{
				Path: name, Message: "the record was edited after it was committed",
				Fix: "restore it with `git show " + first[path].ID[:shortID] + " > " + phrase.ShellWord(name) + "`",
			})
		}
	}
	return nil
}

const shortID = 12

func (b *branch) shortBase() string { return b.base.commit[:shortID] }
