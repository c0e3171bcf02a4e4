package receipt

import (
	"encoding/json"
	"io"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/session/audit"
)

// These keys are a contract with scripts. Raise the schema before removing one
// or changing what it means.
type (
	jsonReceipt struct {
		Schema     int         `json:"schema"`
		Runner     string      `json:"runner"`
		Tree       string      `json:"tree"`
		Env        string      `json:"env"`
		Shape      string      `json:"shape"`
		Mode       string      `json:"mode"`
		Only       []string    `json:"only"`
		Registered int         `json:"registered"`
		Applicable int         `json:"applicable"`
		Exit       int         `json:"exit"`
		Error      string      `json:"error"`
		Claim      string      `json:"claim"`
		Classes    []jsonClass `json:"classes"`
		*jsonAudit
	}
	jsonAudit struct {
		Since    string           `json:"since"`
		Base     string           `json:"base"`
		Commands int              `json:"commands"`
		Sessions []*audit.Session `json:"sessions"`
	}
	jsonClass struct {
		Name     string           `json:"name"`
		Status   checks.Status    `json:"status"`
		Reason   string           `json:"reason"`
		Detail   string           `json:"detail,omitempty"`
		Notes    []string         `json:"notes"`
		Findings []checks.Finding `json:"findings"`
	}
)

func writeJSON(w io.Writer, r page) error {
	out := jsonReceipt{
		Schema: 1, Runner: r.Runner, Tree: r.Tree, Env: r.Env, Shape: r.Shape, Mode: r.Mode(),
		Only: lists.OrEmpty(r.Only), Registered: len(r.Classes), Applicable: r.Applicable,
		Exit: r.Exit, Error: r.Error, Claim: r.claim, Classes: make([]jsonClass, len(r.Classes)),
	}
	for i, class := range r.Classes {
		out.Classes[i] = jsonClass{
			Name: class.Name, Status: class.Status, Reason: class.Reason, Detail: class.Detail,
			Notes: lists.OrEmpty(class.Notes), Findings: lists.OrEmpty(class.Findings),
		}
	}
	if a := r.audit; a != nil {
		out.jsonAudit = &jsonAudit{a.Since, a.Base, a.Commands, a.Sessions}
	}
	return encoder(w).Encode(out)
}

func encoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e
}
