// Package words finds the words of a query in text, as a person means them:
// whatever their case, accents or width, in scripts with spaces and without.
//
// It matches within one line. It does not rank, index, or correct spelling.
package words

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// A Fit says how well text matches a term, from 0 (not at all) to 1.
type Fit float64

// The fits.
const (
	None      Fit = 0
	Prefix    Fit = 0.7 // auth in authentication
	Inflected Fit = 0.9 // caching in cached
	Whole     Fit = 1
)

const leastPrefixRunes = 3 // so that go does not find goal

// A Term is one word of a query, folded. It may hold punctuation, as C++ and
// router.go do.
type Term struct {
	word []byte
	stem string // what the word's English forms share, as Snowball finds it
	head []byte // every match begins with it
	last int    // where the English letters that end the word begin
}

// Terms splits a query at its spaces. Quotes and sentence punctuation around a
// word are not part of it.
func Terms(query string) []Term {
	var terms []Term
	for field := range strings.FieldsSeq(query) {
		word := bytes.TrimRight(bytes.Trim(Fold(nil, []byte(field)), " \"'`“”‘’「」(),;:!?、。"), ".")
		if len(word) > 0 && !slices.ContainsFunc(terms, func(t Term) bool { return bytes.Equal(t.word, word) }) {
			terms = append(terms, newTerm(word))
		}
	}
	return terms
}

func newTerm(word []byte) Term {
	// Only the last word of rate-limits or cache.entries has other forms.
	last := len(bytes.TrimRightFunc(word, isLetter))
	stem := english.Stem(string(word[last:]), true)
	// A stem's last letter may be in none of the forms: retri is the stem of retry, and hope of hoping.
	kept := len(stem)
	if kept > 2 && strings.ContainsAny(stem[kept-1:], "eiy") {
		kept--
	}
	for !bytes.HasPrefix(word[last:], []byte(stem[:kept])) {
		kept--
	}
	return Term{word: word, stem: stem, head: word[:last+kept], last: last}
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' }

// MayMatch is a quick test of a whole folded text: if it is false, no line matches.
func (t Term) MayMatch(folded []byte) bool { return bytes.Contains(folded, t.head) }

// Is reports whether the term is the whole of a folded text.
func (t Term) Is(folded []byte) bool { return bytes.Equal(t.word, folded) }

// Match returns the term's best fit in a folded line, and where that begins.
func (t Term) Match(folded []byte) (best Fit, offset int) {
	for from := 0; best < Whole; from++ {
		at := bytes.Index(folded[from:], t.head)
		if at < 0 {
			break
		}
		from += at
		if fit := t.fitAt(folded[:from], folded[from:]); fit > best {
			best, offset = fit, from
		}
	}
	return best, offset
}

func (t Term) fitAt(before, text []byte) Fit {
	if endsInWord(before) && beginsInWord(text) {
		return None
	}
	after, holdsWord := bytes.CutPrefix(text, t.word)
	switch last, _ := utf8.DecodeLastRune(t.word); {
	case holdsWord && len(after) > 0 && !norm.NFC.Properties(after).BoundaryBefore():
		return None // it ends inside a character, as か does in が
	case holdsWord && unicode.IsDigit(last):
		return numberFit(after)
	case holdsWord && (!inWord(last) || !beginsInWord(after)):
		return Whole
	case t.isFormAt(text):
		return Inflected
	case holdsWord && utf8.RuneCount(t.word) >= leastPrefixRunes:
		return Prefix
	}
	return None
}

// numberFit judges what follows a number: task-1 is not task-12, and only leads to task-1.2.
func numberFit(after []byte) Fit {
	isDigit := func(i int) bool { return i < len(after) && '0' <= after[i] && after[i] <= '9' }
	switch {
	case isDigit(0):
		return None
	case beginsInWord(after), isDigit(1) && after[0] == '.':
		return Prefix
	}
	return Whole
}

// isFormAt reports whether text, which begins with the head, begins with a form of the term.
func (t Term) isFormAt(text []byte) bool {
	const longest = 40 // no English word is longer
	text = text[t.last:min(len(text), t.last+longest)]
	after := bytes.TrimLeftFunc(text, isLetter)
	return t.stem != "" && !beginsInWord(after) && english.Stem(string(text[:len(text)-len(after)]), true) == t.stem
}

func beginsInWord(text []byte) bool {
	r, _ := utf8.DecodeRune(text)
	return inWord(r)
}

func endsInWord(text []byte) bool {
	r, _ := utf8.DecodeLastRune(text)
	return inWord(r)
}

// inWord reports whether r belongs to a word that spaces or punctuation would
// end. In the scripts that run words together, a word may begin anywhere.
func inWord(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsLetter(r) && (r < utf8.RuneSelf || r != 'ー' &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao,
			unicode.Khmer, unicode.Myanmar))
}
