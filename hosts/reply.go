package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// A Reply is what a hook has to say. It cannot allow a tool: a reply without a
// Refusal or a Question leaves the host's own permissions to decide.
type Reply struct {
	Context  string // text for the model
	Refusal  string // why the tool may not run, or why the turn should not end
	Question string // why a person must approve the tool; only for a call that CanAsk
}

// TakesContext reports whether context given at the event reaches the model.
func (h Host) TakesContext(event Event) bool {
	return event == Open || event == After || event == Tool && h.Name != Gemini && h.Name != Cursor
}

// answer is the union of the dialects. Unset keys must stay out of the JSON:
// Codex discards a whole reply, a denial too, over one key that it does not know.
type answer struct {
	Nested struct {
		Event string `json:"hookEventName"`
		verdict
	} `json:"hookSpecificOutput,omitzero"`
	verdict
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Notice   string `json:"systemMessage,omitempty"`
	cursorAnswer
}

type cursorAnswer struct {
	Added    string `json:"additional_context,omitempty"`
	Verdict  string `json:"permission,omitempty"`
	ForAgent string `json:"agent_message,omitempty"`
	ForUser  string `json:"user_message,omitempty"`
	FollowUp string `json:"followup_message,omitempty"`
}

type verdict struct {
	Context    string `json:"additionalContext,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
}

// Encode returns the reply in the host's dialect, or nothing for silence.
func (h Host) Encode(event Event, call Call, reply Reply) []byte {
	i := slices.IndexFunc(h.hooks, func(k hook) bool { return k.event == event })
	if i < 0 || reply == (Reply{}) {
		return nil
	}
	v := verdict{Context: reply.Context}
	if reply.Refusal != "" {
		v.Permission, v.Why = "deny", reply.Refusal
	} else if reply.Question != "" {
		v.Permission, v.Why = "ask", reply.Question
	}

	var a answer
	switch {
	case h.Name == Cursor && event == Stop:
		a.FollowUp = reply.Refusal
	case h.Name == Cursor && event == Tool:
		a.Verdict, a.ForAgent, a.ForUser = v.Permission, v.Why, v.Why
	case h.Name == Cursor:
		a.Added = reply.Context
	case event == Stop && reply.Refusal != "":
		a.Decision, a.Reason = "block", reply.Refusal
	case h.Name == Gemini && reply.Refusal != "":
		a.Decision, a.Reason = "deny", reply.Refusal
	case !h.TakesContext(event):
		a.Notice = reply.Context
	case h.Name == Copilot || h.Name == OpenCode:
		a.verdict = v
	default:
		a.Nested.Event, a.Nested.verdict = h.hooks[i].name, v
		if call.RunBy == Copilot {
			a.Context = v.Context // it obeys a nested denial, but not nested context
		}
	}
	if a == (answer{}) {
		return nil
	}
	return append(inASCII(marshal(a)), '\n')
}

// inASCII escapes the rest of Unicode in JSON, since Windows PowerShell recodes what a hook prints.
func inASCII(text []byte) []byte {
	var out []byte
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}

// marshal returns compact JSON that leaves <, > and & readable.
// It is for this package's own types, which always encode.
func marshal[T any](value T) []byte {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
