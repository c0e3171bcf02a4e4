package history

import (
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
)

// Timelines returns the records of each session, each after those that it replaces.
// Under nil are the records whose session is no longer on the card.
func (s *Section) Timelines() map[*card.Session][]*record.Close {
	if len(s.Records) == 0 {
		return nil
	}
	unplaced := make(map[string]*record.Close, len(s.Records))
	for _, entry := range s.Records {
		unplaced[entry.Name()] = entry
	}
	timelines := make(map[*card.Session][]*record.Close)
	var place func(name string)
	place = func(name string) {
		entry := unplaced[name]
		if entry == nil {
			return
		}
		delete(unplaced, name)
		for _, parent := range entry.Parents {
			place(parent)
		}
		session := s.SessionOf(entry)
		if entry.Format == 1 && !entry.Outcome.Ends() && entry.Handoff.Section == entry.Section {
			session = s.SessionOf(asHandoff(entry))
		}
		timelines[session] = append(timelines[session], entry)
	}
	for _, entry := range s.Records {
		place(entry.Name())
	}
	return timelines
}

// Caveats is Evidence.Caveats for all the endings that a section rests on. It is
// empty if none of them says done, since then nothing is claimed.
func (s *Section) Caveats() string {
	var all record.Evidence
	claimed := false
	for _, session := range s.Sessions {
		ending := s.Ending(session)
		if ending == nil {
			continue
		}
		claimed = claimed || ending.Outcome == record.Done
		all.Exceptions = append(all.Exceptions, ending.Exceptions...)
		if ending.Proof == record.NoProof || ending.Proof == record.UnknownProof && all.Proof == "" {
			all.Proof = ending.Proof
		}
	}
	if !claimed {
		return ""
	}
	return all.Caveats()
}
