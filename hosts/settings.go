package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// Every host but OpenCode keeps hooks in a JSON file that the user may share, in one of two shapes:
//
//	{"hooks": {EVENT: [{"matcher": M, "hooks": [HANDLER]}]}}
//	{"version": 1, "hooks": {EVENT: [HANDLER]}}                  (flat)
//
// Unwiring removes our handlers, and then each container that this leaves
// empty. But a container may have been there, empty, before we came. Only the
// file itself can tell another clone so, and therefore the handler that first
// fills one says which it was, in a comment in its command.
const (
	keepNote  = " # uninstall keeps the empty "
	keepFile  = "file"
	keepTop   = "settings"
	keepHooks = "hooks"
	keepList  = "list"
)

// groupLevel is a group's place in installed.chain.
const groupLevel = 3

// versionKey is the key that a flat file has even when it is empty.
const versionKey = "version"

func (h Host) wireSettings(present []byte, command string) ([]byte, error) {
	added := map[string]additions{}
	if h.WiredIn(present) {
		doc, err := parseDocument(present)
		if err != nil {
			return nil, err
		}
		found := h.installed(doc)
		for _, in := range found {
			if err := checkNotWeakened(doc, in); err != nil {
				return nil, err
			}
			added[in.event] = h.additions(in)
		}
		if h.current(found, command) {
			return present, nil
		}
		if present, err = h.unwireSettings(present); err != nil {
			return nil, err
		}
	}

	// A file with no JSON in it gets an object to fill, which is ours to remove.
	text, keep := present, keepTop
	if blank := bytes.TrimPrefix(present, []byte(bom)); len(bytes.TrimSpace(blank)) == 0 {
		empty := "{}\n"
		if h.flat {
			empty = fmt.Sprintf("{\n  %q: 1\n}\n", versionKey)
		}
		text, keep = slices.Concat(present, withLineEnd([]byte(empty), lineEnd(present))), keepFile
		if present == nil {
			keep = ""
		}
	}
	for _, k := range h.hooks {
		doc, err := parseDocument(text)
		if err != nil {
			return nil, err
		}
		entry := func(note string) []byte { return h.entry(k, command, note, added[k.name]) }
		if text, err = h.addEntry(doc, k.name, entry, keep); err != nil {
			return nil, err
		}
	}
	return text, nil
}

// entry returns the element of an event's list that holds our handler.
func (h Host) entry(k hook, command, note string, added additions) []byte {
	handler := h.handler(k.event, command, note).with(added.handler).json()
	if h.flat {
		return handler
	}
	var group object
	if k.matcher != "" {
		group = object{{"matcher", marshal(k.matcher)}}
	}
	return group.with(added.group).with(object{{"hooks", list(handler)}}).json()
}

// addEntry makes one insertion, in the deepest container that already exists.
// keep is the note to leave if that is the empty top object.
func (h Host) addEntry(doc document, event string, entry func(note string) []byte, keep string) ([]byte, error) {
	entryFor := func(siblings []item, keep string) []byte {
		if len(siblings) > 0 {
			return entry("")
		}
		return entry(noteToKeep(keep))
	}
	if h.flat && member(doc.top, versionKey) == nil {
		return nil, errors.New(`the settings lack "version": 1, which the host needs, so the file is left alone`)
	}
	hooks := member(doc.top, "hooks")
	if hooks == nil {
		return doc.insert(doc.top, "hooks", object{{event, list(entryFor(h.content(doc, doc.top), keep))}}.json()), nil
	}
	if hooks.Value.Kind() != '{' {
		return nil, doc.errorAt(hooks, `"hooks" is not an object`)
	}
	entries := member(hooks, event)
	if entries == nil {
		return doc.insert(hooks, event, list(entryFor(items(hooks), keepHooks))), nil
	}
	if entries.Value.Kind() != '[' {
		return nil, doc.errorAt(entries, fmt.Sprintf("%q is not a list", event))
	}
	return doc.insert(entries, "", entryFor(items(entries), keepList)), nil
}

func noteToKeep(container string) string {
	if container == "" {
		return ""
	}
	return keepNote + container
}

// content returns a container's items, less a flat file's version.
func (h Host) content(doc document, container *hujson.Value) []item {
	return slices.DeleteFunc(items(container), func(it item) bool {
		return h.flat && container == doc.top && it.name == versionKey
	})
}

// holdsOnly reports whether the container has nothing but the value, not even a comment.
func (h Host) holdsOnly(doc document, container, value *hujson.Value) bool {
	content := h.content(doc, container)
	if len(content) != 1 {
		return false
	}
	before, after := doc.text[container.StartOffset:content[0].start], doc.text[value.EndOffset:container.EndOffset]
	return !bytes.ContainsRune(slices.Concat(before, after), '/')
}

// current reports whether the handlers are those that Wire would write, but for the user's additions.
func (h Host) current(found []installed, command string) bool {
	windowsKey, _ := h.windowsCommand(Tool, "")
	return h.hasHandlers(found, func(event Event, in installed) bool {
		return in.command == h.hookCommand(event, command, noteToKeep(in.keep)) &&
			(windowsKey == "" || member(in.handler(), windowsKey) != nil)
	})
}

// hasHandlers reports whether there is exactly one good handler for each hook, however the file has
// been formatted and whatever stands around them.
func (h Host) hasHandlers(found []installed, good func(Event, installed) bool) bool {
	for _, k := range h.hooks {
		matches := func(in installed) bool {
			return in.event == k.name && stringOf(member(in.group(), "matcher")) == k.matcher &&
				stringOf(member(in.handler(), "type")) == "command" && good(k.event, in)
		}
		if !slices.ContainsFunc(found, matches) {
			return false
		}
	}
	return len(found) == len(h.hooks)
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
		// A group is nothing without its handlers, whatever its matcher.
		stays := []bool{kept[keepTop], kept[keepHooks], last.keep == keepList, false, false}
		level := len(last.chain) - 2
		for level >= 0 && !stays[level] &&
			(level == groupLevel || h.holdsOnly(doc, last.chain[level], last.chain[level+1])) {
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
