package show

import (
	"cmp"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/board"
)

// gather lists, at the head of the report, what needs a person's eye.
func (r *reader) gather(view board.View, memory *record.Tree, config record.Config) {
	report := &r.report
	report.Exceptions, report.Unproved, report.Faults = []Exception{}, []Unproved{}, []problem.Problem{}
	for _, section := range report.Sections {
		for _, session := range section.Sessions {
			for _, event := range session.Events {
				if !event.Old {
					report.gatherEvent(Place{section.Slug, session.Number, event.Record, event.Earlier}, event)
				}
			}
		}
	}
	// A fault has no record that could date it, so it is told however old it is.
	faults := view.Malformed
	for _, section := range view.All {
		if len(section.Problems) == 0 {
			faults = append(faults, section.StatusProblems(config)...)
		}
	}
	for _, decision := range memory.Decisions {
		faults = append(faults, decision.Problems[:min(len(decision.Problems), 1)]...)
	}
	for _, note := range memory.Notes {
		faults = append(faults, note.Problems[:min(len(note.Problems), 1)]...)
	}
	for _, fault := range faults {
		if _, slug := layout.RoleOf(fault.Path); r.query.Section == "" || slug == r.query.Section {
			report.Faults = append(report.Faults, fault)
		}
	}
}

func (r *Report) gatherEvent(place Place, event Event) {
	for _, exception := range event.Exceptions {
		r.Exceptions = append(r.Exceptions, Exception{place, exception})
	}
	if event.Proof == record.NoProof || event.Proof == record.UnknownProof {
		detail := event.ProofDetail
		for _, exception := range event.Exceptions {
			if exception.Kind == record.NoProofWaiver {
				detail = cmp.Or(detail, exception.Reason)
			}
		}
		r.Unproved = append(r.Unproved, Unproved{place, event.Proof, detail})
	}
}
