// Package search finds cards, decisions, notes and handoffs by their words or paths. It only reads.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/search/words"
)

// A Query is what Search looks for. It needs words, a path, or both.
type Query struct {
	Words string // every one must be in a document
	Path  string // a file, folder or glob, relative to the root, that a document must be about
	Limit int    // the most hits to return
}

// A HitKind says what sort of document was found.
type HitKind string

// The kinds of hit.
const (
	CardHit     HitKind = "card"
	DecisionHit HitKind = "decision"
	HandoffHit  HitKind = "handoff" // the pointer, or a close record
	NoteHit     HitKind = "note"    // a note, or other Markdown in the record, such as a spec beside a card
	SessionHit  HitKind = "session" // a close record that lists the path as changed
)

// A Hit is the best line of one document.
type Hit struct {
	Kind         HitKind  `json:"kind"`
	Path         string   `json:"path"`
	Line         int      `json:"line"`
	Slug         string   `json:"slug"` // of the decision or note, or of the section that the document belongs to
	Title        string   `json:"title"`
	Text         string   `json:"text"` // the part that matched; empty when that is the title
	Status       string   `json:"status"`
	Caveats      string   `json:"caveats"` // of the work that is done, such as "without proof"
	SupersededBy []string `json:"superseded_by"`

	score float64
	key   string // of a handoff: the field that matched
}

// Matches are the result of a search.
type Matches struct {
	Total      int               `json:"total"`      // before the limit
	Hits       []Hit             `json:"hits"`       // best first
	Unsearched []problem.Problem `json:"unsearched"` // why each such document could not be read
	Unlisted   []problem.Problem `json:"unlisted"`   // the records that may have changed the path, and do not say
}

const mostQueryWords = 32

// Run ranks the record's documents against a query. It keeps no index: it
// reads every document, and parses only those that may be listed. It writes nothing.
func Run(ctx context.Context, root *store.Root, query Query) (Matches, error) {
	s := &searcher{terms: words.Terms(query.Words)}
	switch {
	case len(s.terms) == 0 && strings.TrimSpace(query.Path) == "":
		return Matches{}, errors.New("nothing to search for; give some words, or --path")
	case len(s.terms) > mostQueryWords:
		return Matches{}, fmt.Errorf("the query is past the limit of %d words; keep the telling ones", mostQueryWords)
	case query.Limit < 1:
		return Matches{}, errors.New("the limit must be 1 or more")
	}
	var err error
	if s.subject, err = newSubject(root, query.Path); err != nil {
		return Matches{}, err
	}
	sifted, err := record.Sift(ctx, root, s.sieve)
	if err != nil {
		return Matches{}, err
	}
	hits, passedOver, err := s.pageHits(ctx, sifted, query.Limit)
	if err != nil {
		return Matches{}, err
	}
	unlisted := s.completeLists(ctx, sifted.Tree)
	inRecords, err := s.recordHits(ctx, sifted)
	if err != nil {
		return Matches{}, err
	}
	tree := sifted.Tree
	hits = append(hits, inRecords...)
	slices.SortStableFunc(hits, bestFirst)
	matches := Matches{
		Total: len(hits) + passedOver, Hits: lists.OrEmpty(hits[:min(len(hits), query.Limit)]),
		Unsearched: unsearched(tree), Unlisted: unlisted,
	}
	for i := range matches.Hits {
		hit := &matches.Hits[i]
		hit.SupersededBy = lists.OrEmpty(hit.SupersededBy)
		if hit.Kind == HandoffHit || hit.Kind == SessionHit {
			locateField(tree, hit)
		}
	}
	return matches, nil
}

// A searcher gathers what each file has to say to one query.
type searcher struct {
	terms   []words.Term
	subject *subject // nil without a path

	mu    sync.Mutex
	pages []pageMatch // the Markdown that holds every word
}

func bestFirst(a, b Hit) int { return cmp.Compare(b.score, a.score) }

// pageHits parses the pages that match, the most promising first, until none that
// is left could be among the best. It returns how many of those there are.
//
// A page's standing can only lower the score of its words. What it says of a path
// is known only once it is parsed, so a search for one passes over none.
func (s *searcher) pageHits(ctx context.Context, sifted *record.Sifted, limit int) (hits []Hit, left int, _ error) {
	rest := s.pages
	if s.subject != nil {
		limit = len(rest)
	}
	slices.SortFunc(rest, func(a, b pageMatch) int {
		return cmp.Or(cmp.Compare(b.words.score, a.words.score), strings.Compare(a.path, b.path))
	})
	mayRank := func() bool { return len(hits) < limit || rest[0].words.score > hits[limit-1].score }
	for size := min(limit, len(rest)); len(rest) > 0 && mayRank(); size *= 2 {
		batch := rest[:min(size, len(rest))]
		rest = rest[len(batch):]
		var names []string
		for _, match := range batch {
			names = append(names, match.path)
		}
		if err := sifted.Admit(ctx, names); err != nil {
			return nil, 0, err
		}
		for _, match := range batch {
			if hit, ok := s.pageHit(sifted.Tree, match); ok {
				hits = append(hits, hit)
			}
		}
		slices.SortStableFunc(hits, bestFirst)
	}
	return hits, len(rest), nil
}

func (s *searcher) pageHit(tree *record.Tree, match pageMatch) (_ Hit, ok bool) {
	file := tree.File(match.path)
	_, slug := layout.RoleOf(file.Path)
	hit := Hit{Kind: NoteHit, Path: file.Path, Slug: slug, Title: file.Title}
	about, standing := match.about, noteStanding
	if card := tree.Card(hit.Slug); card != nil && card.Path == file.Path {
		hit.Kind = CardHit
		section := history.In(tree, card.Slug)
		hit.Status, standing = cardStanding(section)
		hit.Caveats = section.Caveats()
		about = about.or(s.subject.inCard(card))
	} else if decision := tree.Decision(hit.Slug); decision != nil && decision.Path == file.Path {
		hit.Kind, hit.SupersededBy = DecisionHit, decision.SupersededBy
		hit.Status, standing = decisionStanding(decision)
	}
	// A match with no line of its own is in the title, the slug or the front matter's paths.
	match.words.line, about.line = cmp.Or(match.words.line, file.TitleLine), cmp.Or(about.line, file.TitleLine)
	ok = s.settle(&hit, match.words, about, standing)
	return hit, ok
}

// settle gives a hit its line and score from the evidence for the words and for
// the path, and reports whether it answers the query.
func (s *searcher) settle(hit *Hit, forWords, forPath evidence, standing float64) bool {
	shown := forWords
	if len(s.terms) == 0 {
		shown = forPath
	}
	hit.Line, hit.key, hit.Text = max(shown.line, 1), shown.key, shown.text
	hit.score = (forWords.score + forPath.score) * standing
	return (len(s.terms) == 0 || forWords.score > 0) && (s.subject == nil || forPath.score > 0)
}

// What a match is worth, by how much its document still counts.
const (
	liveStanding     = 1.0
	finishedStanding = 0.9
	noteStanding     = 0.8
	lapsedStanding   = 0.5
)

const malformedStatus = "malformed"

func cardStanding(section *history.Section) (status string, standing float64) {
	switch {
	case len(section.Problems) > 0:
		return malformedStatus, liveStanding
	case section.Finished():
		return string(section.Outcome()), finishedStanding
	case len(history.Lacks(section.Current())) > 0:
		return "stub", liveStanding
	}
	return string(card.StatusOpen), liveStanding
}

func decisionStanding(decision *record.Decision) (status string, standing float64) {
	switch {
	case len(decision.Problems) > 0:
		return malformedStatus, liveStanding
	case decision.Standing():
		return string(record.Accepted), liveStanding
	case len(decision.SupersededBy) > 0:
		return string(record.Superseded), lapsedStanding
	}
	return string(decision.Status), lapsedStanding
}

// unsearched names the documents that could hold a match, but were not read.
func unsearched(tree *record.Tree) []problem.Problem {
	problems := []problem.Problem{}
	for _, file := range tree.Files {
		fault := cmp.Or(file.Irregular, file.Undecodable)
		if fault != nil && !file.IsText && isSearchedPage(file.Path) {
			problems = append(problems, *fault)
		}
	}
	if file := tree.File(layout.PointerFile); file != nil && file.IsText && len(tree.Pointer.Problems) > 0 {
		problems = append(problems, tree.Pointer.Problems[0])
	}
	for _, entry := range tree.Closes {
		if len(entry.Problems) > 0 {
			problems = append(problems, entry.Problems[0])
		}
	}
	return problems
}
