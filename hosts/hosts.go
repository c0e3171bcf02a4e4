// Package hosts knows the agent hosts: where each looks for instructions,
// skills and hooks, what it sends to a hook, and what it wants back.
//
// Wiring is pure: a user's bytes go in and new bytes come out, and every edit
// has an exact inverse that needs nothing but the edited file. Throughout, nil
// bytes stand for a file that does not exist.
//
// The package writes no file, knows nothing of the record, and decides nothing
// about an action; that is the guard's job.
package hosts

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// The hosts' names, as config.yaml and the command line spell them.
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	Copilot  = "copilot"
	OpenCode = "opencode"
	Cursor   = "cursor"
)

// A Host is one agent program. Its paths are relative to the project.
type Host struct {
	Name         string
	Instructions string // the file that it always loads
	Fallback     string // the file that it loads only while Instructions does not exist, if any
	Override     string // the file that it loads in place of Instructions, if that exists
	Reads        int    // how many bytes of the file it loads, unless that is all of them
	Skills       string // the folder that it finds NAME/SKILL.md in
	HookFile     string // the file that holds its hooks
	Trust        string // what a user must do before it runs a project's hooks, if anything

	signs []string // paths that show that a project uses it
	hooks []hook
	flat  bool // its hooks are not in groups
	// It puts a hook's question to a person, and takes having none for a no. Codex and Cursor pass over a question,
	// and a headless Gemini, which its payload does not tell from another, waits for ever.
	asks bool
}

// An Event is a moment at which a host calls Coldstart.
type Event string

// Every host has Open, Tool and Stop. The others fill gaps.
const (
	Open    Event = "open"    // a conversation begins, or begins again after compaction
	Tool    Event = "tool"    // a tool is about to run
	Stop    Event = "stop"    // the agent's turn is ending
	After   Event = "after"   // a tool has run; for a host that takes no context before one
	Compact Event = "compact" // compaction is near; for a host that sends no Open after it
)

// A hook ties one of a host's own events to one of ours.
type hook struct {
	event   Event
	name    string
	matcher string
}

// All returns every host, in the order that they are listed to users.
func All() []Host {
	claudeHooks := []hook{{Open, "SessionStart", ""}, {Tool, "PreToolUse", ""}, {Stop, "Stop", ""}}
	return []Host{
		{
			Name: Claude, Instructions: "CLAUDE.md", Fallback: "AGENTS.md", Skills: ".claude/skills",
			HookFile: ".claude/settings.json", Trust: "start it in the project's top folder",
			signs: []string{".claude", "CLAUDE.md"}, hooks: claudeHooks, asks: true,
		},
		{
			Name: Codex, Instructions: "AGENTS.md", Override: "AGENTS.override.md", Reads: 32 << 10,
			Skills:   ".agents/skills",
			HookFile: ".codex/hooks.json", Trust: "trust the project, then approve each hook in /hooks",
			signs: []string{".codex", "AGENTS.md"}, hooks: claudeHooks,
		},
		{
			Name: Gemini, Instructions: "GEMINI.md", Skills: ".agents/skills",
			HookFile: ".gemini/settings.json", Trust: "trust the project, and start it in the top folder",
			signs: []string{".gemini", "GEMINI.md"},
			hooks: []hook{
				{Open, "SessionStart", ""},
				{Tool, "BeforeTool", ""},
				{After, "AfterTool", ""},
				{Stop, "AfterAgent", ""},
				// The "auto" trigger fires on every model call, compressed or not.
				{Compact, "PreCompress", "manual"},
			},
		},
		{
			Name: Copilot, Instructions: "AGENTS.md", Skills: ".agents/skills",
			HookFile: ".github/hooks/coldstart.json", Trust: "trust the project's folder", flat: true, asks: true,
			signs: []string{
				".github/copilot-instructions.md", ".github/instructions", ".github/skills", ".github/hooks",
			},
			hooks: []hook{
				{Open, "sessionStart", ""},
				{Tool, "preToolUse", ""},
				{Stop, "agentStop", ""},
				{Compact, "preCompact", ""},
			},
		},
		{
			Name: OpenCode, Instructions: "AGENTS.md", Fallback: "CLAUDE.md", Skills: ".agents/skills",
			HookFile: ".opencode/plugins/coldstart.js",
			signs:    []string{".opencode", "opencode.json", "opencode.jsonc"},
			hooks:    []hook{{event: Open}, {event: Tool}, {event: Stop}},
		},
		{
			Name: Cursor, Instructions: "AGENTS.md", Skills: ".agents/skills",
			HookFile: ".cursor/hooks.json", Trust: "trust the workspace",
			signs: []string{".cursor", ".cursorrules"}, flat: true,
			hooks: []hook{
				{Open, "sessionStart", ""},
				{Tool, "preToolUse", ""},
				{After, "postToolUse", ""},
				{Stop, "stop", ""},
				{Compact, "preCompact", ""},
			},
		},
	}
}

// Names returns the name of every host.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// IsWired reports whether a path from the project's root is one that some host's instructions, hooks or skills go in.
func IsWired(name string) bool {
	return name != "" && slices.ContainsFunc(All(), func(h Host) bool {
		return name == h.Instructions || name == h.Override || name == h.HookFile ||
			strings.HasPrefix(name, h.Skills+"/")
	})
}

// Lookup returns the host with the given name, in any letter case.
func Lookup(name string) (Host, error) {
	for _, h := range All() {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return Host{}, fmt.Errorf("unknown host %q: the hosts are %s", name, strings.Join(Names(), ", "))
}

// Select validates a list of names as a user typed it, and returns each once,
// in the order of All. The single word "none" selects no host.
func Select(names []string) ([]string, error) {
	if len(names) == 1 && strings.EqualFold(strings.TrimSpace(names[0]), "none") {
		return []string{}, nil
	}
	chosen := map[string]bool{}
	for _, name := range names {
		h, err := Lookup(strings.TrimSpace(name))
		if err != nil {
			return nil, fmt.Errorf("%w; or none, by itself", err)
		}
		chosen[h.Name] = true
	}
	return slices.DeleteFunc(Names(), func(name string) bool { return !chosen[name] }), nil
}

// Detect names the hosts whose folders or instruction files the project has.
func Detect(project fs.FS) []string {
	exists := func(path string) bool {
		_, err := fs.Lstat(project, path)
		return err == nil
	}
	var names []string
	for _, h := range All() {
		if slices.ContainsFunc(h.signs, exists) {
			names = append(names, h.Name)
		}
	}
	return names
}

// Events returns the events that the host's wiring sends.
func (h Host) Events() []Event {
	var events []Event
	for _, k := range h.hooks {
		events = append(events, k.event)
	}
	return events
}
