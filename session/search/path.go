package search

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/search/words"
)

// What it is worth that a document names a path, by where it does. The pattern's
// closeness to the path adds up to closenessBonus.
const (
	decidedWeight   = 80
	changedWeight   = 65
	plannedWeight   = 60
	readWeight      = 20
	mentionedWeight = 10

	closenessBonus = 30
)

// A subject is the path that a search is about. A nil one finds no evidence.
type subject struct {
	path   string
	isFile bool   // so that it is neither a folder nor a glob, whatever it looks like
	spelt  []byte // as prose would mention it
}

func newSubject(root *store.Root, typed string) (*subject, error) {
	if relative, err := filepath.Rel(root.Dir, typed); err == nil {
		typed = relative // an agent's tools give absolute paths
	}
	paths, err := glob.FromFlag("--path", []string{typed})
	if len(paths) == 0 {
		return nil, err
	}
	s := &subject{path: paths[0]}
	info, err := root.Lstat(s.path)
	s.isFile, s.spelt = err == nil && !info.IsDir(), []byte(s.path)
	if !s.isFile && !strings.ContainsAny(s.path, "./") {
		s.spelt = append(s.spelt, '/') // the folder server, not the word
	}
	return s, nil
}

// in weighs a pattern of a document's against the subject.
func (s *subject) in(pattern string, weight float64, place evidence) evidence {
	if !glob.Covers(pattern, s.path) && (s.isFile || !glob.Overlap(pattern, s.path)) {
		return evidence{}
	}
	closeness := float64(min(glob.Specificity(pattern), len(s.path))) / float64(len(s.path))
	place.score, place.text = weight+closenessBonus*closeness, place.text+pattern
	return place
}

// inPaths weighs the paths of a decision or a note.
func (s *subject) inPaths(patterns []string) (best evidence) {
	for _, pattern := range patterns {
		best = best.or(s.in(glob.Clean(pattern), decidedWeight, evidence{text: "applies to "}))
	}
	return best
}

func (s *subject) inCard(plan *card.Card) (best evidence) {
	if s == nil {
		return evidence{}
	}
	for _, session := range plan.Sessions {
		weigh := func(items []card.PathItem, weight float64, verb string) {
			if session.Status != card.StatusOpen {
				weight *= finishedStanding
			}
			for _, item := range items {
				if found := s.in(item.Path, weight, evidence{line: item.Line}); found.score > best.score {
					best = found
					best.text = fmt.Sprintf("session %d %s %s", session.Number, verb, item.Path)
				}
			}
		}
		weigh(session.Changes, plannedWeight, "changes")
		weigh(session.Read, readWeight, "reads")
	}
	return best
}

// inWork names the files that a session changed, as far as they are the subject or lie in it.
func (s *subject) inWork(work record.Work) evidence {
	if s == nil {
		return evidence{}
	}
	var names []string
	for name := range work.Changed {
		if name == s.path || !s.isFile && glob.Covers(s.path, name) {
			names = append(names, name)
		}
	}
	if slices.Sort(names); len(names) == 0 {
		return evidence{}
	}
	return evidence{score: changedWeight + closenessBonus, key: "changed", text: phrase.List(names, 2)}
}

func (s *subject) inHandoff(handoff record.Handoff) (best evidence) {
	if s == nil {
		return evidence{}
	}
	for _, name := range handoff.Reading {
		best = best.or(s.in(name, 0, evidence{key: "reading", text: "reads "}))
	}
	next, blocker := s.mentionIn([]byte(handoff.Next)), s.mentionIn([]byte(strings.Join(handoff.Blockers, "\n")))
	next.key, blocker.key = "next", "blockers"
	return next.or(blocker).or(best)
}

// mentionIn finds the first line of text that spells out the path.
func (s *subject) mentionIn(text []byte) evidence {
	if s == nil || s.path == "." {
		return evidence{}
	}
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], s.spelt)
		if at < 0 {
			return evidence{}
		}
		from += at
		if before := text[:from]; s.standsAlone(before, text[from+len(s.spelt):]) {
			start := bytes.LastIndexByte(before, '\n') + 1
			line, _, _ := bytes.Cut(text[start:], []byte{'\n'})
			return evidence{
				score: mentionedWeight, line: 1 + bytes.Count(before, []byte{'\n'}),
				text: words.Excerpt(line, len(words.Fold(nil, before[start:]))),
			}
		}
	}
}

// standsAlone tells main.go from cmd/main.go, domain.go and main.go.orig, but
// not from ../../main.go, as a link spells it.
func (s *subject) standsAlone(before, after []byte) bool {
	inName := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-')
	}
	previous, _ := utf8.DecodeLastRune(before)
	next, _ := utf8.DecodeRune(bytes.TrimPrefix(after, []byte{'.'}))
	begins := !inName(previous) && previous != '/' && previous != '.' || bytes.HasSuffix(before, []byte("./"))
	return begins && (!inName(next) || bytes.HasSuffix(s.spelt, []byte{'/'}))
}
