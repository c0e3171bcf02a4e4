package record_test

import (
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
)

func TestClose_ProvesOnlyWhatItSaw(t *testing.T) {
	plan, err := card.Parse("a", []byte("# A\n## Session 1\n### Steps\n- [x] a\n- [ ] b\n### Checks\n- `ran`\n- `added`\n- By hand\n"))
	must(t, err)
	block := plan.Sessions[0]
	entry := record.Close{Outcome: record.Done, Evidence: record.Evidence{Commands: []record.CommandResult{{Run: "ran"}}}}
	equal(t, entry.Unproved(block), []string{`the step "b"`, `the check "added"`})
	entry.Outcome = record.Imported
	equal(t, len(entry.Unproved(block)), 0)
}
