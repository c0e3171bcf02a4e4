package problem

import (
	"errors"

	"github.com/coldstart/coldstart/record/phrase"
)

// Join joins errors. The result is a List only if each one is, since exit 2 outranks exit 1.
func Join(failures []error) error {
	var problems List
	var others []error
	for _, err := range failures {
		if found := From(err); found != nil {
			problems = append(problems, found...)
		} else if err != nil {
			others = append(others, err)
		}
	}
	if len(others) == 0 {
		return problems.Err()
	}
	if len(problems) > 0 {
		others = append(others, errors.New(problems.Error()))
	}
	return errors.Join(others...)
}

// Unknown returns the error for a mistyped name, which suggests the closest of those known.
func Unknown(folder, kind, slug string, known []string, fix string) error {
	if closest := phrase.Closest(slug, known); closest != "" {
		fix = "did you mean " + phrase.ShellWord(closest) + "?"
	}
	return Refuse(folder, 0, "there is no "+kind+" "+phrase.Quote(slug), fix)
}
