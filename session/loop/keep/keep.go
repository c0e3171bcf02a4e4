// Package keep says which of an agent's changes count as its work.
//
// All that decides what "done" means stays as the plan had it: cards, close
// records, the config, rules and the hosts' settings. What an honest agent adds
// to the record is kept: ticks, steps, notes, decisions and follow-ups.
package keep

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
)

// A Ruling is what becomes of one changed file.
type Ruling int

// The rulings.
const (
	Kept     Ruling = iota
	Redone          // undone, since the runner writes the file itself
	Undone          // undone, and the agent is told
	OwnCard         // see [Card]
	FollowUp        // a new card; see [IsFollowUp]
)

// Rules judge the changes made for one session.
type Rules struct {
	Section   string
	Changes   []string // the session's, as planned
	Conflicts []string // files that a merge left for the agent to resolve
}

// Rule judges a change, whose path is from the project's root.
func (r Rules) Rule(change git.Change) Ruling {
	name := change.Path
	role, slug := layout.RoleOf(name)
	isNew := !change.Old.Exists() || slices.Contains(r.Conflicts, name)
	switch {
	case hosts.IsSettings(name):
		return keptIf(r.names(name))
	case !layout.InRecord(strings.ToLower(name)): // some file systems take any letter case
		return Kept
	case role == layout.MapRole || role == layout.PointerRole,
		role == layout.CloseRole && (isNew || slug == r.Section):
		return Redone
	case !layout.InRecord(name) || change.New.Exists() && !change.New.IsFile():
		return Undone
	case role == layout.CardRole && slug == r.Section && change.New.Exists():
		return OwnCard
	case role == layout.CardRole && isNew && change.New.Exists():
		return FollowUp
	case role == layout.CardRole || role == layout.CloseRole || role == layout.ConfigRole:
		return Undone
	case role == layout.NoteRole || role == layout.DecisionRole,
		strings.HasPrefix(name, layout.SectionsDir+"/"+r.Section+"/"):
		return keptIf(isNew || r.names(name))
	}
	return keptIf(r.names(name))
}

// names reports whether the plan asks for a change to the file. A glob that covers everything does not.
func (r Rules) names(name string) bool {
	return slices.ContainsFunc(r.Changes, func(pattern string) bool {
		return glob.FixedHead(pattern) != "" && pattern != "." && glob.Covers(pattern, name)
	})
}

func keptIf(keep bool) Ruling {
	if keep {
		return Kept
	}
	return Undone
}

// IsAnotherProjects reports whether a path outside the project, from git's top level,
// is in a record or is a host's setting.
func IsAnotherProjects(path string) bool {
	return hosts.IsSettings(path) || strings.Contains("/"+strings.ToLower(path), "/"+layout.Dir+"/")
}

// IsFollowUp reports whether a new card claims nothing. Verification will refuse one that is malformed.
func IsFollowUp(slug string, raw []byte) bool {
	plan, _ := card.Parse(slug, raw)
	return plan == nil || areOpen(plan.Sessions)
}
