package hosts

import (
	"slices"
	"strings"
)

// BlockText returns what stands between an instruction file's markers, less the title that a block gets by default.
func BlockText(present []byte) []byte {
	return []byte(strings.Join(wordsBesideTitle([]byte(BlockIn(present))), " "))
}

// HookText returns what a person could have typed into Coldstart's part of the host's HookFile: the plugin's code,
// or the commands that the hooks call and what was added to them. It is the same for wiring of any age.
func (h Host) HookText(present []byte) []byte {
	if h.Name == OpenCode {
		if _, ok := cutFormat1Plugin(present); ok {
			return nil
		}
		return present
	}
	doc, err := parseDocument(present)
	if err != nil {
		return nil // no such file is ever changed
	}
	var texts []string
	for _, in := range h.installed(doc) {
		command, rest, _ := strings.Cut(in.command, " hook "+h.Name+" ")
		event, _, _ := strings.Cut(rest, " ")
		note := noteToKeep(in.keep)
		if in.command != h.hookCommand(Event(event), command, note) &&
			in.command != h.format1Command(Event(event), command, note) {
			texts = append(texts, in.command)
		}
		added := h.additions(in)
		standard := h.handler(Tool, command, "")
		texts = append(texts, command)
		for _, f := range slices.Concat(added.handler, added.group) {
			if !standard.has(f) {
				texts = append(texts, string(object{f}.json()))
			}
		}
	}
	slices.Sort(texts)
	return []byte(strings.Join(slices.Compact(texts), "\n"))
}
