package record_test

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record"
)

func TestParseDate_ReadsSpellingsAndRefusesGuesses(t *testing.T) {
	for _, typed := range []string{
		"2026-12-14", "2026/12/14", "20261214", "14.12.2026", "12/14/2026", "14 Dec 2026", "14-DEC-26",
		"December 14th, 2026",
		"Monday, 14 December 2026", "2026-12-14T23:30:00-08:00", "2026-12-14 09:00", "2026年12月14日",
	} {
		if got, err := record.ParseDate(typed); got != "2026-12-14" {
			t.Errorf("%q reads as %q, %v", typed, got, err)
		}
	}
	for typed, cause := range map[string]string{
		"01/02/2027": "2027-02-01 or 2027-01-02", "14/12/26": "four-digit",
		"2026-02-30": "not a day", "soon": "not a day",
	} {
		if _, err := record.ParseDate(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", typed, err, cause)
		}
	}
}
