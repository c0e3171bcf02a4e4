package session

import (
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/store"
)

// A Build is the session that is being built in this checkout.
type Build struct {
	Section string
	Session *card.Session
	Reading []string
}

// Live says what this checkout has declared, and reads no more than that takes.
func Live(root *store.Root) (planning bool, build *Build) {
	checkout := record.ReadCheckout(root)
	if checkout.Mode == record.Idle {
		return false, nil
	}
	pointer, err := record.ReadPointer(root)
	if err != nil || pointer.Mode != checkout.Mode {
		return false, nil
	}
	here := &place{root: root, pointer: pointer, checkout: checkout, handoff: pointer.Handoff}
	if checkout.Mode == record.Build && pointer.Section != "" && here.findSession() == nil && here.building() {
		return false, &Build{here.card.Slug, here.session, here.reading()}
	}
	return checkout.Mode == record.Plan, nil
}
