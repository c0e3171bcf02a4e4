package hosts

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// An object is a JSON object that keeps its keys in order.
type object []field

type field struct {
	name  string
	value []byte // JSON
}

func (o object) json() []byte {
	members := make([][]byte, len(o))
	for i, f := range o {
		members[i] = slices.Concat(marshal(f.name), []byte(":"), f.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

// with returns the object with each of the fields, in place of any of that name.
func (o object) with(fields object) object {
	o = slices.Clone(o)
	for _, f := range fields {
		if i := slices.IndexFunc(o, func(old field) bool { return old.name == f.name }); i >= 0 {
			o[i] = f
		} else {
			o = append(o, f)
		}
	}
	return o
}

func (o object) has(f field) bool {
	return slices.ContainsFunc(o, func(own field) bool { return own.name == f.name && bytes.Equal(own.value, f.value) })
}

func list(element []byte) []byte { return slices.Concat([]byte("["), element, []byte("]")) }

// fieldsOf returns an object's members as plain JSON, but for those named.
func fieldsOf(value *hujson.Value, except ...string) object {
	var fields object
	for _, it := range items(value) {
		if !slices.Contains(except, it.name) {
			plain := it.value.Clone()
			plain.Minimize()
			fields = append(fields, field{it.name, plain.Pack()})
		}
	}
	return fields
}

// commandKey names the key of a handler that holds hookCommand.
func (h Host) commandKey() string {
	if h.Name == Copilot {
		return "bash"
	}
	return "command"
}

// handler returns the object that has the host run one of our hooks.
func (h Host) handler(event Event, command, note string) object {
	ours := object{{"type", marshal("command")}, {h.commandKey(), marshal(h.hookCommand(event, command, note))}}
	if key, windows := h.windowsCommand(event, h.call(event, command)); key != "" {
		ours = append(ours, field{key, marshal(windows)})
	}
	key, wait := "timeout", timeout
	switch h.Name {
	case Gemini:
		wait *= 1000 // it counts milliseconds
	case Copilot:
		key = "timeoutSec"
	}
	return append(ours, field{key, []byte(strconv.Itoa(wait))})
}

// An installed is one of our handlers, as found in a settings file.
type installed struct {
	event   string // the host's name for it
	command string
	keep    string // what its note says to keep, if it has one
	// The values from the top object down: top, hooks, list, then group and handlers unless the file is flat, handler.
	chain []*hujson.Value
}

func (in installed) handler() *hujson.Value { return in.chain[len(in.chain)-1] }

// group returns the object that holds the handler's matcher, or nil in a flat file.
func (in installed) group() *hujson.Value {
	if len(in.chain) <= groupLevel+1 {
		return nil
	}
	return in.chain[groupLevel]
}

func (h Host) installed(doc document) []installed {
	var found []installed
	consider := func(event string, chain ...*hujson.Value) {
		if command := stringOf(member(chain[len(chain)-1], h.commandKey())); h.ownsCommand(command) {
			_, keep, _ := strings.Cut(command, strings.TrimLeft(keepNote, " "))
			keep, _, _ = strings.Cut(strings.TrimSuffix(keep, "'"), " ")
			found = append(found, installed{event, command, keep, chain})
		}
	}
	hooks := member(doc.top, "hooks")
	for _, list := range items(hooks) {
		for _, entry := range items(list.value) {
			if h.flat {
				consider(list.name, doc.top, hooks, list.value, entry.value)
				continue
			}
			handlers := member(entry.value, "hooks")
			for _, handler := range items(handlers) {
				consider(list.name, doc.top, hooks, list.value, entry.value, handlers, handler.value)
			}
		}
	}
	return found
}

// additions are the keys that the user gave one of our handlers and its group. They outlive a rewiring.
type additions struct{ handler, group object }

func (h Host) additions(in installed) additions {
	added := additions{fieldsOf(in.handler(), "type", h.commandKey()), fieldsOf(in.group(), "matcher", "hooks")}
	// A command for Windows is ours for as long as it makes the same call as the other.
	call, _, _ := strings.Cut(in.command, " 2>/dev/null")
	key, windows := h.windowsCommand(Event(call[strings.LastIndex(call, " ")+1:]), call)
	added.handler = slices.DeleteFunc(added.handler, func(f field) bool {
		return f.name == key && bytes.Equal(f.value, marshal(windows))
	})
	return added
}

// checkNotWeakened refuses a key of the user's with which the host would not wait for our hook, or not always run it.
func checkNotWeakened(doc document, in installed) error {
	for _, f := range fieldsOf(in.handler()) {
		weakens := slices.Contains([]string{"async", "asyncRewake", "if", "matcher"}, f.name)
		if weakens && string(f.value) != "false" {
			message := fmt.Sprintf("%q keeps Coldstart's hook from being obeyed", f.name)
			return doc.errorAt(member(in.handler(), f.name), message)
		}
	}
	return nil
}
