package show_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/show"
)

const doneCard = "# Work\n\nAbout `it`.\n\n- one\n\n## Session 1\n\nGoal: It works.\n\nStatus: done\n"

func closed(format, day int, extra string) string {
	return fmt.Sprintf(`{"format": %d, "outcome": "done", "session": 1, "at": "2027-01-%02dT00:00:00Z",
		"commands": [{"run": "true"}], "receipt": {}, %s}`, format, day, extra)
}

func read(t *testing.T, files recordtest.Files, query show.Query) show.Report {
	t.Helper()
	report, err := show.Read(t.Context(), recordtest.Project(t, files), query)
	recordtest.Must(t, err)
	return report
}

func TestRead_KeepsToTheLatestAndCountsTheRest(t *testing.T) {
	t.Parallel()
	files := recordtest.Files{
		layout.CardFile("brought"):              doneCard,
		layout.ClosesDir("brought") + "/1.json": `{"format": 2, "outcome": "imported", "session": 1, "origin": "x"}`,
	}
	for day := 1; day <= 13; day++ {
		slug, proof := fmt.Sprint("day-", day), `"proof": "proved"`
		if day == 2 || day == 12 {
			proof = `"proof": "unknown"`
		}
		files[layout.CardFile(slug)], files[layout.ClosesDir(slug)+"/1.json"] = doneCard, closed(2, day, proof)
	}
	report := read(t, files, show.Query{})
	recordtest.Equal(t, []int{len(report.Sections), report.Omitted, report.OmittedWithCaveats}, []int{10, 3, 1})
	recordtest.Equal(t, []string{report.Sections[0].Slug, report.Unproved[0].Section}, []string{"day-13", "day-12"})
	recordtest.Equal(t, len(read(t, files, show.Query{All: true}).Sections), 14)
}

func TestRead_OrdersRecordsByTheirParents(t *testing.T) {
	t.Parallel()
	closes := layout.ClosesDir("a")
	report := read(t, recordtest.Files{
		layout.CardFile("a"): doneCard,
		closes + "/3.json":   closed(1, 9, `"outside": ["x"], "reasons": {"outside": "why"}`),
		closes + "/2.json":   `{"format": 2, "outcome": "paused", "session": 1, "parents": ["3.json"]}`,
		closes + "/1.json":   closed(2, 1, `"proof": "proved", "parents": ["2.json"]`),
	}, show.Query{Section: "a"})
	section := report.Sections[0]
	var events []string
	for _, event := range section.Sessions[0].Events {
		events = append(events, fmt.Sprint(path.Base(event.Record), " ", event.Earlier, " ", event.Caveats))
	}
	recordtest.Equal(t, events, []string{"3.json true with 1 exception", "2.json false ", "1.json false "})
	recordtest.Equal(t, []string{section.State, section.Caveats, section.About},
		[]string{"done", "", "About `it`.\n- one"})
	recordtest.Equal(t, report.Exceptions[0].Place,
		show.Place{Section: "a", Session: 1, Record: closes + "/3.json", Earlier: true})
}

func TestRead_DoesNotRepeatAPastedTitle(t *testing.T) {
	t.Parallel()
	report := read(t, recordtest.Files{layout.NoteFile("n"): "#\u00a0A trap\n\nMind it.\n"}, show.Query{})
	recordtest.Equal(t, []string{report.Notes[0].Title, report.Notes[0].Text}, []string{"A trap", "Mind it."})
}
