package record

import (
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/phrase"
)

// Evidence is what a close proved, what it took on trust, and why.
type Evidence struct {
	Terms  string `json:"terms,omitempty"`  // a digest of the block that was judged
	Steps  int    `json:"steps,omitempty"`  // how many it had
	Checks int    `json:"checks,omitempty"` // likewise

	Commands     []CommandResult `json:"commands,omitempty"`
	NotRun       []string        `json:"not-run,omitempty"` // manual checks, confirmed
	Proof        Proof           `json:"proof,omitempty"`
	ProofDetail  string          `json:"proof_detail,omitempty"` // why it is none or unknown
	ChangedTests []string        `json:"changed_tests,omitempty"`
	Exceptions   []Exception     `json:"exceptions,omitempty"`

	Scope   string          `json:"scope,omitempty"`
	Outside []string        `json:"outside,omitempty"` // changed files that Changes does not cover
	Widened []string        `json:"widened,omitempty"` // entries added to Changes since the start
	Amended []string        `json:"amended,omitempty"` // terms removed or reworded since
	Reasons Reasons         `json:"reasons,omitzero"`
	Receipt *ReceiptSummary `json:"receipt,omitempty"`
}

// Values of Evidence.Scope. The second is followed by why.
const (
	ScopeChecked    = "checked"
	ScopeNotChecked = "scope not checked: "
)

// A Proof says whether the checks were shown to depend on the work. Format 1 has none.
type Proof string

// The verdicts.
const (
	Proved       Proof = "proved"  // a check fails without the work
	NoProof      Proof = "none"    // none does, or none was asked to
	UnknownProof Proof = "unknown" // it could not be found out
)

// A CommandResult is one check that ran. Its output is never kept.
type CommandResult struct {
	Run          string `json:"run"`
	Exit         int    `json:"exit"`
	Millis       int64  `json:"ms"`
	Passed       int    `json:"passed,omitempty"` // tests, where the runner's summary is recognised
	Skipped      int    `json:"skipped,omitempty"`
	FailsWithout bool   `json:"fails_without,omitempty"` // it failed without the work
}

// Tests returns "12 tests" or "12 tests, 1 skipped", and nothing if they were not counted.
func (c CommandResult) Tests() string {
	switch {
	case c.Passed == 0:
		return ""
	case c.Skipped == 0:
		return phrase.Count(c.Passed, "test")
	}
	return phrase.Count(c.Passed, "test") + ", " + phrase.Number(c.Skipped) + " skipped"
}

// Caveats returns what must be said wherever "done" is, such as "without proof", or nothing.
func (e Evidence) Caveats() string {
	var caveats []string
	switch e.Proof {
	case NoProof:
		caveats = append(caveats, "without proof")
	case UnknownProof:
		caveats = append(caveats, "proof unknown")
	default:
	}
	if len(e.Exceptions) > 0 {
		caveats = append(caveats, "with "+phrase.Count(len(e.Exceptions), "exception"))
	}
	return strings.Join(caveats, ", ")
}

// An Exception is one way in which a close departs from the plan, or from a full check of it.
type Exception struct {
	Kind   ExceptionKind `json:"kind"`
	Detail string        `json:"detail"`
	Reason string        `json:"reason"` // the words that came with a waiver
}

func (e Exception) String() string {
	if e.Reason == "" {
		return string(e.Kind) + ": " + e.Detail
	}
	return string(e.Kind) + ": " + e.Detail + " (" + e.Reason + ")"
}

// An ExceptionKind names an exception. A waiver has the name of its flag.
type ExceptionKind string

// In reports whether one of the exceptions is of this kind.
func (k ExceptionKind) In(exceptions []Exception) bool {
	return slices.ContainsFunc(exceptions, func(exception Exception) bool { return exception.Kind == k })
}

// The kinds of exception.
const (
	ConfirmWaiver      ExceptionKind = "confirm"
	OutsideWaiver      ExceptionKind = "outside"
	AmendWaiver        ExceptionKind = "amend"
	DropWaiver         ExceptionKind = "drop"
	NoProofWaiver      ExceptionKind = "no-proof"
	ChangesTestsWaiver ExceptionKind = "changes-tests"
	Widened            ExceptionKind = "widened"
	ScopeUnchecked     ExceptionKind = "scope-not-checked"
	Replanned          ExceptionKind = "replanned" // terms were reworded between the planning and the start
	Unplanned          ExceptionKind = "unplanned" // its work includes commits from before its plan was committed
	Unchanged          ExceptionKind = "unchanged" // it needs no proof, and changed none of the project's files
	BeforeNeeds        ExceptionKind = "needs"     // sections that it needs were not finished
)

// A ReceiptSummary is what strict verification said.
type ReceiptSummary struct {
	Runner     string `json:"runner"`
	Tree       string `json:"tree"`
	Applicable int    `json:"applicable"`
	Registered int    `json:"registered"`
	Exit       int    `json:"exit"`
}

// Reasons are the words given with each waiver.
type Reasons struct {
	Outside      string `json:"outside,omitempty"`
	Amend        string `json:"amend,omitempty"`
	Drop         string `json:"drop,omitempty"`
	NoProof      string `json:"no_proof,omitempty"`
	ChangesTests string `json:"changes_tests,omitempty"`
}

func (e Evidence) passed() bool {
	return e.Receipt != nil && e.Receipt.Exit == 0 && len(e.Commands)+len(e.NotRun) > 0 &&
		!slices.ContainsFunc(e.Commands, func(command CommandResult) bool { return command.Exit != 0 })
}

// oldExceptions lists the departures of a format 1 record, which kept each under its own key.
func (e Evidence) oldExceptions() []Exception {
	var exceptions []Exception
	add := func(kind ExceptionKind, reason string, details ...string) {
		if len(details) > 0 {
			exceptions = append(exceptions, Exception{kind, strings.Join(details, "; "), reason})
		}
	}
	add(ConfirmWaiver, "", e.NotRun...)
	add(AmendWaiver, e.Reasons.Amend, e.Amended...)
	add(OutsideWaiver, e.Reasons.Outside, e.Outside...)
	add(Widened, "", e.Widened...)
	if why, unchecked := strings.CutPrefix(e.Scope, ScopeNotChecked); unchecked {
		add(ScopeUnchecked, "", why)
	}
	if e.Reasons.Drop != "" {
		add(DropWaiver, e.Reasons.Drop, "no check ran")
	}
	return exceptions
}
