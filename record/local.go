package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

const (
	checkoutFile = layout.LocalDir + "/checkout.json"
	baselinesDir = layout.LocalDir + "/baselines"
)

// Checkout is what was declared in this checkout. A committed pointer binds no
// teammate: its mode holds here only if the checkout says the same.
type Checkout struct {
	Mode    Mode   `json:"mode"`
	Section string `json:"section,omitempty"` // the session started here and not yet paused or closed
	Session int    `json:"session,omitempty"`
	Next    string `json:"next,omitempty"`   // the pointer's, when start first saw it
	Ticked  int    `json:"ticked,omitempty"` // how many steps were done then
}

// ReadCheckout reads the checkout's state. It is safe to delete, so one that is
// missing or damaged reads as idle.
func ReadCheckout(r *store.Root) Checkout {
	var checkout Checkout
	if text, err := r.Read(checkoutFile); err != nil || json.Unmarshal(text, &checkout) != nil {
		return Checkout{Mode: Idle}
	}
	return checkout
}

// File returns the change that saves the checkout's state.
func (c Checkout) File() (store.Change, error) { return jsonFile(checkoutFile, &c) }

// A Baseline is how things stood at a session's first start.
type Baseline struct {
	At    time.Time         `json:"at"`
	Git   bool              `json:"git"`
	Head  string            `json:"head,omitempty"`  // empty before the first commit
	Dirty map[string]string `json:"dirty,omitempty"` // fingerprints of the files already changed
	Gates []string          `json:"gates,omitempty"` // see Config.Gates
	card.Terms
}

// Gates names what the config adds to verification. They are checks of every
// session, which one can weaken as easily as those on its card.
func (c Config) Gates() []string {
	var gates []string
	if c.Shape == Harness {
		gates = append(gates, "shape: "+string(c.Shape))
	}
	for _, class := range c.Classes {
		gates = append(gates, "class "+class.Name+": "+class.Run)
	}
	for _, projection := range c.Projections {
		gates = append(gates, "projection "+projection.File+": "+projection.Run)
	}
	return gates
}

// BaselineFile returns where a session's baseline is kept.
func BaselineFile(slug string, session int) string {
	return fmt.Sprintf("%s/%s.%d.json", baselinesDir, slug, session)
}

// A SessionID names a session of a section.
type SessionID struct {
	Section string
	Number  int
}

// Baselined returns the sessions that have a baseline in this checkout.
func Baselined(r *store.Root) ([]SessionID, error) {
	entries, err := r.List(baselinesDir)
	var sessions []SessionID
	for _, entry := range entries {
		stem := strings.TrimSuffix(entry.Name(), ".json")
		if number, err := strconv.Atoi(strings.TrimPrefix(path.Ext(stem), ".")); err == nil {
			sessions = append(sessions, SessionID{strings.TrimSuffix(stem, path.Ext(stem)), number})
		}
	}
	return sessions, err
}

// ReadBaseline reads a session's baseline, and returns nil if this checkout has none.
func ReadBaseline(r *store.Root, slug string, session int) (*Baseline, error) {
	name := BaselineFile(slug, session)
	text, err := r.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var baseline Baseline
	if err := json.Unmarshal(text, &baseline); err != nil {
		return nil, problem.Refuse(name, 0, "the baseline does not parse: "+err.Error(), "delete the file")
	}
	return &baseline, nil
}

// File returns the change that saves the baseline of a session.
func (b *Baseline) File(slug string, session int) (store.Change, error) {
	return jsonFile(BaselineFile(slug, session), b)
}
