package proof

import (
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
)

// A Listing is a change to one file as a record of the present format gives it. Its ids are short.
type Listing struct{ Old, New string }

// Listed returns what a record says of a file, named from the root.
func Listed(entry *record.Close, name string) (_ Listing, ok bool) {
	_, after, ok := strings.Cut(entry.Changed[name], "..")
	return Listing{parseVersion(entry.Changed[name]).ID, after}, ok
}

// Names reports whether one of a listing's ids stands for a version.
func Names(short string, version git.Version) bool {
	return short == version.ID[:min(len(version.ID), shortID)]
}
