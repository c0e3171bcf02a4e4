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
