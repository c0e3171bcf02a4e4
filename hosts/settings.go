package hosts

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Claude, Codex and Gemini keep hooks in a file that is the user's:
//
//	{"hooks": {EVENT: [{"matcher": M, "hooks": [HANDLER]}]}}
//
// Unwiring removes our handlers, and then each container that this leaves
// empty. But a container may have been there, empty, before we came. Only the
// file itself can tell another clone so, and therefore the handler that first
// fills one says which it was, in a shell comment at the end of its command.
const (
	keepNote  = " # uninstall keeps the empty "
	keepFile  = "file"
	keepTop   = "settings"
	keepHooks = "hooks"
	keepList  = "list"
)

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func (h Host) handler(k hook, command string) handler {
	wait := timeout
	if h.Name == Gemini {
		wait *= 1000 // it counts milliseconds
	}
	return handler{"command", h.shellCommand(k.event, command), wait}
}

func (h Host) wireSettings(present []byte, command string) ([]byte, error) {
	if h.WiredIn(present) {
		doc, err := parseDocument(present)
		if err != nil {
			return nil, err
		}
		if h.current(doc, command) {
			return present, nil
		}
		if present, err = h.unwireSettings(present); err != nil {
			return nil, err
		}
	}

	// A file with no JSON in it gets an object to fill, which is ours to remove.
	text, keep := present, keepTop
	if blank := bytes.TrimPrefix(present, []byte(bom)); len(bytes.TrimSpace(blank)) == 0 {
		text, keep = slices.Concat(present, []byte("{}"+lineEnd(present))), keepFile
		if present == nil {
			keep = ""
		}
	}
	for _, k := range h.hooks {
		doc, err := parseDocument(text)
		if err != nil {
			return nil, err
		}
		if text, err = addHandler(doc, k, h.handler(k, command), keep); err != nil {
			return nil, err
		}
	}
	return text, nil
}

// addHandler makes one insertion, in the deepest container that already exists.
// keep is the note to leave if that is the empty top object.
func addHandler(doc document, k hook, ours handler, keep string) ([]byte, error) {
	entry := func(into *hujson.Value, note string) group {
		if note != "" && len(items(into)) == 0 {
			ours.Command += keepNote + note
		}
		return group{k.matcher, []handler{ours}}
	}
	hooks := member(doc.top, "hooks")
	if hooks == nil {
		return doc.insert(doc.top, "hooks", marshal(map[string][]group{k.name: {entry(doc.top, keep)}})), nil
	}
	if hooks.Value.Kind() != '{' {
		return nil, doc.errorAt(hooks, `"hooks" is not an object`)
	}
	list := member(hooks, k.name)
	if list == nil {
		return doc.insert(hooks, k.name, marshal([]group{entry(hooks, keepHooks)})), nil
	}
	if list.Value.Kind() != '[' {
		return nil, doc.errorAt(list, fmt.Sprintf("%q is not a list", k.name))
	}
	return doc.insert(list, "", marshal(entry(list, keepList))), nil
}

// An installed is one of our handlers, as found in a settings file.
type installed struct {
	event   string
	command string // without the note
	keep    string
	// The values from the top object down: top, hooks, list, group, handlers, handler.
	chain []*hujson.Value
}

func (h Host) installed(doc document) []installed {
	var found []installed
	hooks := member(doc.top, "hooks")
	for _, list := range items(hooks) {
		for _, group := range items(list.value) {
			handlers := member(group.value, "hooks")
			for _, handler := range items(handlers) {
				if text := stringOf(member(handler.value, "command")); h.ownsCommand(text) {
					command, keep, _ := strings.Cut(text, keepNote)
					chain := []*hujson.Value{doc.top, hooks, list.value, group.value, handlers, handler.value}
					found = append(found, installed{list.name, command, keep, chain})
				}
			}
		}
	}
	return found
}

// current reports whether the file has exactly our handlers, however it has
// been formatted and whatever stands around them.
func (h Host) current(doc document, command string) bool {
	found := h.installed(doc)
	for _, k := range h.hooks {
		want := h.handler(k, command)
		matches := func(in installed) bool {
			group, handler := in.chain[3], in.chain[5]
			return in.event == k.name && in.command == want.Command && stringOf(member(group, "matcher")) == k.matcher &&
				stringOf(member(handler, "type")) == want.Type && onlyTuned(handler)
		}
		if !slices.ContainsFunc(found, matches) {
			return false
		}
	}
	return len(found) == len(h.hooks)
}

// onlyTuned reports whether a handler has no key, such as "async" or "if",
// that could keep it from being obeyed. Its timeout is the user's to change.
func onlyTuned(handler *hujson.Value) bool {
	return !slices.ContainsFunc(items(handler), func(it item) bool {
		return !slices.Contains([]string{"type", "command", "timeout", "name", "description", "statusMessage"}, it.name)
	})
}

func (h Host) unwireSettings(text []byte) ([]byte, error) {
	kept := map[string]bool{}
	for {
		doc, err := parseDocument(text)
		if err != nil {
			return nil, err
		}
		found := h.installed(doc)
		if len(found) == 0 {
			return text, nil
		}
		for _, in := range found {
			kept[in.keep] = true
		}
		// Undone in reverse, each insertion sees the layout that it made.
		order := func(in installed) int {
			return slices.IndexFunc(h.hooks, func(k hook) bool { return k.name == in.event })
		}
		last := slices.MaxFunc(found, func(a, b installed) int { return order(a) - order(b) })

		// Climb while the container would be left with nothing of the user's.
		stays := []bool{kept[keepTop], kept[keepHooks], last.keep == keepList, false, false}
		const groupLevel = 3 // a group is nothing without its handlers, whatever its matcher
		level := len(stays) - 1
		for level >= 0 && !stays[level] && (level == groupLevel || doc.holdsOnly(last.chain[level], last.chain[level+1])) {
			level--
		}
		if level >= 0 {
			text = doc.remove(last.chain[level], last.chain[level+1])
			continue
		}
		before, after := text[:doc.top.StartOffset], text[doc.top.EndOffset:]
		switch {
		case len(bytes.TrimSpace(bytes.TrimPrefix(slices.Concat(before, after), []byte(bom)))) > 0:
			return doc.remove(doc.top, last.chain[1]), nil // comments stand around the object
		case kept[keepFile]:
			return bytes.Clone(before), nil
		}
		return nil, nil
	}
}
