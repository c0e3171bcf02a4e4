package audit

import (
	"maps"
	"slices"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

// covered reports whether a session that became done is responsible for a file.
func (b *branch) covered(name string) bool {
	return slices.ContainsFunc(b.done, func(d *doneSession) bool {
		return d.lists(name) || d.covers(name) && !b.listed[name]
	})
}

// uncovered returns the changes that no done session is responsible for. An untracked file is not the branch's.
func (b *branch) uncovered() work {
	w := make(work)
	for path, change := range b.changes {
		if name, judged := b.fromRoot(path); judged && !b.covered(name) {
			w[path] = change
		}
	}
	for _, path := range b.now.Untracked {
		delete(w, path)
	}
	return w
}

// judgeCoverage lists the changes that no session covers, and those that no other clone will see.
func (b *branch) judgeCoverage() {
	for _, path := range slices.Sorted(maps.Keys(b.uncovered())) {
		name, _ := b.fromRoot(path)
		message := "the file changed, and no session covers it"
		if b.listed[name] {
			message = "the file changed in a session that is not done"
		}
		b.warn(coverageClass, problem.Problem{Path: name, Message: message, Fix: "review it as you would any change"})
	}
	for _, path := range b.now.Dirty {
		name, judged := b.fromRoot(path)
		role, _ := layout.RoleOf(name)
		isWork := slices.ContainsFunc(b.done, func(d *doneSession) bool { return d.lists(name) })
		isTracked := judged && !slices.Contains(b.now.Untracked, path)
		if isWork || isTracked || role == layout.CardRole || role == layout.CloseRole {
			b.warn(coverageClass, problem.Problem{
				Path: name, Message: "the file was judged as it is on disk, but is not committed so", Fix: "commit it",
			})
		}
	}
}
