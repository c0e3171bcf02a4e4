package session

import (
	"bytes"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/session/words"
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
	words   *tally // nil for a query without words
	mention evidence
}

// isSearchedPage leaves out what instructs an agent: the core, rules and dock.
func isSearchedPage(path string) bool {
	return record.IsMarkdown(path) && !record.IsMap(path) && path != record.CoreFile &&
		!strings.HasPrefix(path, record.RulesDir+"/") && !strings.HasPrefix(path, record.DockDir+"/")
}

// sieve matches the text of a page. It passes the pages that match, and the
// files that say how a match stands.
func (s *searcher) sieve(path string, read func() ([]byte, error)) bool {
	slug := ownerOf(path)
	if !isSearchedPage(path) {
		return strings.HasPrefix(path, record.ClosesDir(slug)+"/")
	}
	text, err := read()
	if err != nil {
		return true // the tree will say why
	}
	var match pageMatch
	isPointer, isCard, isDecision := path == record.PointerFile, path == record.CardFile(slug), path == record.DecisionFile(slug)
	if len(s.terms) > 0 {
		var room [4 << 10]byte // most documents fold on the stack
		folded := words.Fold(room[:0], text)
		match.words = newTally(s.terms)
		if isCard || isDecision {
			match.words.addText(slug, slugWeight, evidence{})
		}
		if !match.words.addPage(text, folded, !isPointer) {
			return isPointer || isDecision && bytes.Contains(folded, []byte("supersedes"))
		}
	}
	if !isPointer { // whose header is read as a handoff
		match.mention = s.subject.mentionIn(text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = match
	return len(s.terms) > 0 || match.mention.score > 0 || isPointer || isCard || isDecision
}

// addPage reads a page line by line, and reports whether every word is found.
func (t *tally) addPage(text, folded []byte, withHeader bool) bool {
	for i, term := range t.terms {
		if t.weights[i] == 0 && !term.MayMatch(folded) {
			return false
		}
	}
	inHeader := false
	for number := 1; len(text) > 0; number++ {
		var line, foldedLine []byte
		line, text, _ = bytes.Cut(text, []byte{'\n'})
		foldedLine, folded, _ = bytes.Cut(folded, []byte{'\n'})
		var weight float64
		var label int
		switch {
		case string(bytes.TrimSpace(line)) == "---":
			inHeader = number == 1
		case !inHeader:
			weight, label = weighLine(foldedLine)
		case withHeader:
			weight, label = weighField(foldedLine)
		}
		if weight > 0 {
			t.add(line, foldedLine, label, weight, evidence{line: number})
		}
	}
	return t.result().score > 0
}

// underTitle finishes the tally of a page, now that the parser has found its title.
func (t *tally) underTitle(file *record.File) evidence {
	if t == nil {
		return evidence{}
	}
	t.addText(file.Title, titleWeight, evidence{})
	best := t.result()
	if best.line == 0 { // the title, or the slug
		best.line, best.text = file.TitleLine, ""
		best.score += briefBonus * 32 / float64(32+len(file.Title))
	}
	return best
}

// weighField weighs a folded line of front matter, and returns the length of
// its key, which is not searched.
func weighField(folded []byte) (weight float64, label int) {
	key, _, isField := bytes.Cut(folded, []byte{':'})
	switch name := string(bytes.TrimSpace(key)); {
	case !isField:
		return proseWeight, 0
	case name == "imported id":
		return sourceIDWeight, len(key)
	case name == "imported digest":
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
}

func newTally(terms []words.Term) *tally {
	return &tally{terms: terms, weights: make([]float64, len(terms))}
}

func (t *tally) addText(text string, weight float64, place evidence) {
	t.add([]byte(text), words.Fold(nil, []byte(text)), 0, weight, place)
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
		place.text = words.Excerpt(line, first)
		t.best, t.bestTerms = place, found
	}
}

// result returns the best line with the document's score, if every word was found.
func (t *tally) result() evidence {
	best := t.best
	best.score = togetherBonus*float64(t.bestTerms-1) + repeatBonus*float64(t.lines)/float64(t.lines+4)
	for _, weight := range t.weights {
		if weight == 0 {
			return evidence{}
		}
		best.score += weight
	}
	return best
}
