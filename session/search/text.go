package search

import (
	"bytes"
	"strings"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/search/words"
)

// What a word is worth, by where it stands. The gaps are wide enough that no
// amount of prose outranks a title, even that of a superseded decision.
const (
	sourceIDWeight = 120
	titleWeight    = 100
	slugWeight     = 60
	headingWeight  = 25 // also a goal, and a handoff's words
	proseWeight    = 10

	togetherBonus = 4 // for each further word on the best line
	briefBonus    = 8 // at most, for a title that says little besides the words
	repeatBonus   = 3 // at most, for words on many lines
)

// An evidence is how well a document answers one half of a query, and where.
// The zero value says that it does not.
type evidence struct {
	score float64
	line  int    // in Markdown
	key   string // in a handoff
	text  string
}

func (e evidence) or(other evidence) evidence {
	if other.score > e.score {
		return other
	}
	return e
}

// A pageMatch is what is kept of a Markdown file's text.
type pageMatch struct {
	path         string
	words, about evidence // for the query's words, and for its path
}

// isSearchedPage leaves out what instructs an agent: the core, rules and dock.
func isSearchedPage(path string) bool {
	return layout.IsMarkdown(path) && !layout.IsMap(path) && path != layout.CoreFile &&
		!strings.HasPrefix(path, layout.RulesDir+"/") && !strings.HasPrefix(path, layout.DockDir+"/")
}

// sieve matches the text of a page. It passes only the files that say how a match
// stands; the pages that match are parsed later, if they may be listed.
func (s *searcher) sieve(path string, read func() ([]byte, error)) bool {
	role, slug := layout.RoleOf(path)
	if !isSearchedPage(path) {
		return role == layout.CloseRole
	}
	text, err := read()
	if err != nil {
		return true // the tree will say why
	}
	isPointer, isCard, isDecision := role == layout.PointerRole, role == layout.CardRole, role == layout.DecisionRole
	passed := isPointer || isDecision && bytes.Contains(bytes.ToLower(text), []byte("supersedes"))
	match := pageMatch{path: path}
	if len(s.terms) > 0 {
		var room [4 << 10]byte // most documents fold on the stack
		folded := words.Fold(room[:0], text)
		tally := newTally(s.terms)
		if isCard || isDecision {
			tally.addText(slug, slugWeight, evidence{})
		}
		if match.words = tally.page(text, folded, !isPointer); match.words.score == 0 {
			return passed
		}
	}
	if s.subject != nil {
		if !isPointer { // whose header is read as a handoff
			match.about = s.subject.mentionIn(text)
		}
		if isDecision || role == layout.NoteRole {
			match.about = match.about.or(s.subject.inPaths(frontmatter.Split(&problem.Source{}, text).List("paths")))
		}
		if match.about.score == 0 && !isCard { // only the parser knows what paths a card covers
			return passed
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages = append(s.pages, match)
	return passed
}

// page reads a page line by line, and returns the result.
func (t *tally) page(text, folded []byte, withHeader bool) evidence {
	for i, term := range t.terms {
		if t.weights[i] == 0 && !term.MayMatch(folded) {
			return evidence{}
		}
	}
	var title, fence []byte
	inHeader := false
	for number := 1; len(text) > 0; number++ {
		var line, foldedLine []byte
		line, text, _ = bytes.Cut(text, []byte{'\n'})
		foldedLine, folded, _ = bytes.Cut(folded, []byte{'\n'})
		weight, label, place := 0.0, 0, evidence{line: number}
		switch bare := bytes.TrimSpace(line); {
		case len(bare) == 0:
		case string(bare) == "---":
			inHeader = number == 1
		case inHeader:
			if withHeader {
				weight, label = t.weighField(foldedLine)
			}
		case fence != nil:
			if weight = proseWeight; bytes.HasPrefix(bare, fence) {
				fence = nil
			}
		case bytes.HasPrefix(bare, []byte("```")) && bytes.Count(bare, []byte("```")) == 1,
			bytes.HasPrefix(bare, []byte("~~~")):
			fence = bare[:len(bare)-len(bytes.TrimLeft(bare, "`~"))]
		case title == nil && (bytes.HasPrefix(bare, []byte("# ")) || bytes.HasPrefix(text, []byte("=="))):
			title, weight, place = bare, titleWeight, evidence{}
		default:
			weight, label = weighLine(foldedLine)
		}
		if weight > 0 {
			t.add(line, foldedLine, label, weight, place)
		}
	}
	best := t.result()
	if best.score > 0 && best.line == 0 { // the title, or the slug
		best.text = ""
		best.score += briefBonus * 32 / float64(32+len(title))
	}
	return best
}

// weighField weighs a folded line of front matter, and returns the length of
// its key, which is not searched.
func (t *tally) weighField(folded []byte) (weight float64, label int) {
	key, value, isField := bytes.Cut(folded, []byte{':'})
	switch name := string(bytes.TrimSpace(key)); {
	case !isField:
		return proseWeight, 0
	case name == "imported id" && len(t.terms) == 1 && t.terms[0].Is(bytes.Trim(value, ` "`)):
		return sourceIDWeight, len(key)
	case name == "imported digest", name == "imported from": // or every archived change would answer "archive"
		return 0, 0
	}
	return proseWeight, len(key)
}

// weighLine weighs a folded line of Markdown by how it begins, and returns the
// length of the label that it shares with every card, which is not searched.
func weighLine(folded []byte) (weight float64, label int) {
	rest := bytes.TrimLeft(folded, "#* ")
	label = len(folded) - len(rest)
	switch {
	case bytes.HasPrefix(rest, []byte("goal:")), bytes.HasPrefix(rest, []byte("goal**:")):
		return headingWeight, label + len("goal")
	case !bytes.HasPrefix(folded, []byte("##")):
		return proseWeight, 0
	case bytes.HasPrefix(rest, []byte("session ")):
		return headingWeight, label + len("session")
	}
	switch string(bytes.TrimSpace(rest)) {
	case "read", "steps", "changes", "checks":
		return 0, 0
	}
	return headingWeight, 0
}

// A tally adds up one document's lines: each word counts where it weighs most,
// and the line to show is the one with the most words.
type tally struct {
	terms     []words.Term
	weights   []float64 // of each term so far
	lines     int       // that hold a term
	best      evidence
	bestTerms int
	bestLine  []byte
	bestAt    int // in its folded form
}

func newTally(terms []words.Term) *tally {
	return &tally{terms: terms, weights: make([]float64, len(terms))}
}

func (t *tally) addText(text string, weight float64, place evidence) {
	t.add([]byte(text), words.Fold(nil, []byte(text)), 0, weight, place)
}

// addTexts reads the texts of one field of a record.
func (t *tally) addTexts(key string, texts ...string) {
	for _, text := range texts {
		if text != "" && len(t.terms) > 0 {
			t.addText(text, headingWeight, evidence{key: key})
		}
	}
}

// add reads a line, given also folded, past the first label bytes of that form.
func (t *tally) add(line, folded []byte, label int, weight float64, place evidence) {
	found, first := 0, len(folded)
	for i, term := range t.terms {
		if fit, offset := term.Match(folded[label:]); fit > words.None {
			t.weights[i] = max(t.weights[i], weight*float64(fit))
			place.score += weight * float64(fit)
			found, first = found+1, min(first, label+offset)
		}
	}
	if found == 0 {
		return
	}
	t.lines++
	if found > t.bestTerms || found == t.bestTerms && place.score > t.best.score {
		t.best, t.bestTerms, t.bestLine, t.bestAt = place, found, line, first
	}
}

// result returns the best line with the document's score, if every word was found.
func (t *tally) result() evidence {
	if t.lines == 0 {
		return evidence{}
	}
	best := t.best
	best.score = togetherBonus*float64(t.bestTerms-1) + repeatBonus*float64(t.lines)/float64(t.lines+4)
	for _, weight := range t.weights {
		if weight == 0 {
			return evidence{}
		}
		best.score += weight
	}
	best.text = words.Excerpt(t.bestLine, t.bestAt)
	return best
}
