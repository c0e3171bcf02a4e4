package checks

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// validate refuses a roster with a faulty declaration, before anything runs.
func validate(roster []Class) error {
	var faults []error
	seen := make(map[string]Class)
	for _, c := range roster {
		fault := c.fault()
		if first, repeated := seen[strings.ToLower(c.Name)]; repeated {
			fault = "the name is taken; choose another"
			if first.Own != nil && c.Own == nil {
				c = first // blame the declaration that the user can change
			}
		}
		seen[strings.ToLower(c.Name)] = c
		if fault != "" {
			path, line := c.Source()
			place := problem.Place(path, line)
			faults = append(faults, fmt.Errorf("%s: class %s: %s", place, phrase.Quote(c.Name), fault))
		}
	}
	return errors.Join(faults...)
}

func (c Class) fault() string {
	breaksWord := func(r rune) bool { return r == ',' || unicode.IsSpace(r) || !unicode.IsPrint(r) }
	switch {
	case c.Name == "" || strings.ContainsFunc(c.Name, breaksWord):
		return "the name is not one word; write it as in no-todo"
	case c.Summary == "":
		return "no summary declared"
	case c.Run == nil:
		return "no run function declared"
	case len(c.SelfTest.Defects) == 0:
		return "no self-test declared"
	case c.Own != nil:
		return plantFault(c.Own)
	}
	return ""
}

// plantFault refuses a defect below a link, where the files are the real ones.
func plantFault(own *record.ProjectClass) string {
	for _, name := range slices.Sorted(maps.Keys(own.Plant)) {
		if glob.AnyCovers(own.Link, name) {
			return "it plants " + phrase.Quote(name) +
				" below a `link`, which leads to the real project; plant it elsewhere"
		}
	}
	return ""
}
