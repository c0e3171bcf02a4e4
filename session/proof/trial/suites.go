package trial

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/session/proof/counts"
	"github.com/coldstart/coldstart/session/proof/trial/testfiles"
)

// suitesIn names the files among the suites from dir, so that a copy's are the checkout's.
func suitesIn(dir string, found counts.Suites) counts.Suites {
	suites := make(counts.Suites, len(found))
	for name, ending := range found {
		if rel, err := filepath.Rel(dir, name); err == nil && filepath.IsAbs(name) {
			name = filepath.ToSlash(rel)
		}
		suites[name] = ending
	}
	return suites
}

// silencedSuite returns a suite whose tests the work keeps from running, or nothing. The counts
// cannot show that where new tests make up the number, since those may not even compile without the work.
func (c *comparison) silencedSuite() string {
	for _, check := range c.result.Checks {
		if check.Without == nil {
			continue
		}
		with, without := check.After.suites, check.Without.suites
		for _, name := range slices.Sorted(maps.Keys(with)) {
			if with[name] != without[name] && (with[name] == counts.CutShort || c.isEmptied(name, with[name])) {
				return name
			}
		}
		for _, name := range slices.Sorted(maps.Keys(without)) {
			if without[name] == counts.Finished && with[name] == 0 && !c.work.CapturesTestOutput() {
				return name
			}
		}
	}
	return ""
}

// isEmptied reports whether a file that declares tests has passed without running one.
func (c *comparison) isEmptied(name string, ending counts.Ending) bool {
	if ending != counts.Empty {
		return false
	}
	content, _ := os.ReadFile(filepath.Join(c.Root.Dir, name)) // the check may have run in another folder
	return testfiles.DeclaresNodeTests(content)
}
