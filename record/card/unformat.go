package card

import (
	"regexp"
	"strings"
	"sync"
)

var (
	starredWord     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*\*(\w+)\*\*`) })
	underscoredPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b_([^_].*?)_\b`) })
)

// unformat undoes what a formatter does to a path typed without backticks, where
// it sees emphasis: it turns __init__.py into **init**.py, and a/*/*.go into a/_/_.go.
func unformat(name string) string {
	if !strings.ContainsAny(name, "*_") || !strings.ContainsAny(name, "/.") {
		return name
	}
	if strings.Contains(name, "/") { // else a backslash may separate folders
		name = strings.NewReplacer(`\*`, "*", `\_`, "_").Replace(name)
	}
	name = starredWord().ReplaceAllString(name, "__${1}__")
	return underscoredPart().ReplaceAllString(name, "*${1}*")
}
