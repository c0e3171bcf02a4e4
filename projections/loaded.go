package projections

import (
	"fmt"
	"slices"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// Loaded is what Coldstart puts in front of the model in every conversation.
type Loaded struct {
	Bytes  int          `json:"bytes"`
	Budget int          `json:"budget"`
	Parts  []LoadedPart `json:"parts"`
}

// A LoadedPart is what one file of the record adds.
type LoadedPart struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

// AlwaysLoaded counts the core's block with its markers, and each docked
// capability's name and description. The user's own instructions do not count.
// Files that could not be counted come as a problem.List, with the rest.
func AlwaysLoaded(tree *record.Tree) (Loaded, error) {
	loaded := Loaded{Budget: tree.Config.Budget, Parts: []LoadedPart{}}
	add := func(path string, size int) {
		loaded.Bytes += size
		loaded.Parts = append(loaded.Parts, LoadedPart{path, size})
	}
	core, err := coreText(tree)
	problems := problem.From(err)
	if err == nil {
		add(layout.CoreFile, len(hosts.Block(core)))
	}
	for _, skill := range tree.Dock {
		if problems = append(problems, skill.Problems...); len(skill.Problems) == 0 {
			add(skill.Path, len(skill.Name)+len(Respell(skill.Summary, tree.Config)))
		}
	}
	return loaded, problems.Err()
}

// Excess returns the problem of being over the budget, if it is. It names the largest part.
func (l Loaded) Excess() problem.List {
	if l.Bytes <= l.Budget {
		return nil
	}
	largest := slices.MaxFunc(l.Parts, func(a, b LoadedPart) int { return a.Bytes - b.Bytes })
	return problem.List{{
		Path: largest.Path,
		Message: fmt.Sprintf("%s are always loaded, %s over the budget of %s; this file gives %s",
			phrase.Count(l.Bytes, "byte"), phrase.Number(l.Bytes-l.Budget), phrase.Number(l.Budget),
			phrase.Number(largest.Bytes)),
		Fix: "shorten the core or a description, undock a capability, or raise `budget` in " + layout.ConfigFile,
	}}
}
