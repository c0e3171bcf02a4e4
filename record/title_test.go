package record_test

import (
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/recordtest"
)

func TestLoad_ReadsATitleAfterANoBreakSpace(t *testing.T) {
	root := recordtest.Project(t, recordtest.Files{layout.NoteFile("n"): "#\u00a0A *trap*\n"})
	tree, err := record.Load(t.Context(), root)
	recordtest.Must(t, err)
	recordtest.Equal(t, tree.Notes[0].Title, "A trap")
	recordtest.Equal(t, tree.File(layout.NoteFile("n")).Title, "A trap")
}

func TestLoadMemory_ReadsTheTitlesThatLoadDoes(t *testing.T) {
	root := recordtest.Project(t, recordtest.Files{
		layout.NoteFile("first"):   "---\ndate: 2027-01-02\n---\n\n# A *trap* #\nText.\n\n# Another\n",
		layout.NoteFile("later"):   "Text.\n\n# A trap\n",
		layout.NoteFile("linked"):  "# A [trap]\n\n[trap]: b.md\n",
		layout.NoteFile("pasted"):  "#\u00a0A trap\nText.\n",
		layout.NoteFile("unended"): "# A trap",
	})
	tree, err := record.LoadMemory(t.Context(), root)
	recordtest.Must(t, err)
	recordtest.Equal(t, len(tree.Notes), 5)
	for _, note := range tree.Notes {
		recordtest.Equal(t, note.Slug+": "+note.Title, note.Slug+": A trap")
	}
}

func TestParseRule_LeavesAPastedTitleOutOfTheReason(t *testing.T) {
	const header = "---\nwhen: read\nmatch: a\neffect: deny\nfires: a\npasses: b\n---\n"
	recordtest.Equal(t, record.ParseRule("r.md", "r", []byte(header+"#\u00a0No a\n\nWhy.\n")).Text, "Why.")
}
