package record

import (
	"errors"
	"strings"
	"time"
	"unicode"
)

// A Date is a day as YYYY-MM-DD, or UnknownDate.
type Date string

// UnknownDate is for a decision whose source gave no date.
const UnknownDate Date = "unknown"

// Compare orders days from the earliest; an unknown one comes before them all.
func (d Date) Compare(other Date) int {
	known := func(day Date) string { return strings.TrimPrefix(string(day), string(UnknownDate)) }
	return strings.Compare(known(d), known(other))
}

// DateOf returns the day of a moment, in its own time zone.
func DateOf(moment time.Time) Date { return Date(moment.Format(time.DateOnly)) }

// ParseDate reads a day as people spell it. It refuses one such as 01/02/2027,
// which is two different days in two countries.
func ParseDate(text string) (Date, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return DateOf(day), nil
	}
	if strings.EqualFold(text, string(UnknownDate)) {
		return UnknownDate, nil
	}
	words := dateWords(text)
	var found Date
	for _, layout := range []string{
		"2006 1 2", "20060102", "2 1 2006", "1 2 2006", "2006 Jan 2", "2006 January 2",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06",
	} {
		day, err := time.Parse(layout, words)
		if err != nil {
			continue
		}
		if found != "" && found != DateOf(day) {
			return "", errors.New("could be " + string(found) + " or " + string(DateOf(day)))
		}
		found = DateOf(day)
	}
	if found == "" {
		return "", errors.New("is not a day with a four-digit year")
	}
	return found, nil
}

// dateWords keeps the year, month and day, without a weekday, an ordinal or a time.
func dateWords(text string) string {
	var words []string
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsDigit(r) && (r > unicode.MaxASCII || !unicode.IsLetter(r))
	}) {
		digits := word[:len(word)-len(strings.TrimLeft(word, "0123456789"))]
		_, notWeekday := time.Parse("Mon", word[:min(len(word), 3)])
		switch {
		case digits != "":
			words = append(words, digits)
		case word == "sept":
			words = append(words, "sep")
		case notWeekday != nil && word != "of":
			words = append(words, word)
		}
	}
	return strings.Join(words[:min(len(words), 3)], " ")
}
