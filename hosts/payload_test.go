package hosts_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
)

const patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch\n"

type action = hosts.Action

func reads(file string) []action  { return []action{{Kind: hosts.Read, Text: file}} }
func writes(file string) []action { return []action{{Kind: hosts.Write, Text: file}} }
func runs(script string) []action { return []action{{Kind: hosts.Shell, Text: script}} }

// payloads are in the shapes that the real clients send.
var payloads = []struct {
	host, fields string
	want         []action
}{
	{hosts.Claude, `"tool_name":"Read","tool_input":{"file_path":"/p/a","limit":5}`, reads("/p/a")},
	{hosts.Claude, `"tool_name":"Edit","tool_input":{"file_path":"/p/a","replace_all":false}`, writes("/p/a")},
	{hosts.Claude, `"tool_name":"NotebookEdit","tool_input":{"notebook_path":"/p/a"}`, writes("/p/a")},
	{hosts.Claude, `"tool_name":"Bash","tool_input":{"command":"ls","description":"List"}`, runs("ls")},
	{hosts.Claude, `"tool_name":"Grep","tool_input":{"pattern":"x","path":"/p/a"}`, reads("/p/a")},
	{hosts.Claude, `"tool_name":"Grep","tool_input":{"pattern":"x"}`, nil},
	{hosts.Claude, `"tool_name":"mcp__db__write","tool_input":{"path":[1]}`, nil},
	{hosts.Claude, `"hook_event_name":"SessionStart","source":"compact"`, nil},
	{
		hosts.Claude, `"tool_name":"Grep","tool_input":{"path":"b","glob":"*.a,*.b *.{c,d}","output_mode":"content"}`,
		[]action{{Kind: hosts.Search, Text: "b", Globs: []string{"*.a", "*.b", "*.{c,d}"}}},
	},
	{hosts.Gemini, `"tool_name":"grep_search","tool_input":{"names_only":true}`, nil},
	{
		hosts.Gemini, `"tool_name":"grep_search","tool_input":{"no_ignore":true}`,
		[]action{{Kind: hosts.Search, Text: ".", NoIgnore: true}},
	},
	{
		hosts.Copilot, `"toolName":"grep","toolArgs":{"paths":[` + strings.Repeat(`"a",`, 2000) + `".env"]}`,
		[]action{{Kind: hosts.Oversized}},
	},
	{
		hosts.Claude, `"tool_name":"PowerShell","tool_input":{"command":"ls"}`,
		[]action{{Kind: hosts.PowerShell, Text: "ls"}},
	},
	{hosts.Claude, `"tool_name":"Monitor","tool_input":{"command":"ls"}`, runs("ls")},
	{hosts.Copilot, `"toolName":"grep","toolArgs":{"paths":"a"}`, reads("a")},
	{
		hosts.Copilot, `"toolName":"rg","toolArgs":{"paths":["a","b"],"glob":"!c"}`,
		[]action{{Kind: hosts.Read, Text: "a"}, {Kind: hosts.Read, Text: "b"}},
	},
	{hosts.Copilot, `"toolName":"str_replace_editor","toolArgs":{"command":"view","path":"a"}`, reads("a")},
	{hosts.Copilot, `"toolName":"str_replace_editor","toolArgs":{"command":"insert","path":"a"}`, writes("a")},
	{
		hosts.Gemini, `"tool_name":"read_many_files","tool_input":{"include":["./a"]}`,
		[]action{{Kind: hosts.Read, Text: "a"}, {Kind: hosts.Search, Text: ".", Globs: []string{"a", "a/**"}}},
	},
	{
		hosts.Gemini, `"tool_name":"grep_search","tool_input":{"include_pattern":"*.go"}`,
		[]action{{Kind: hosts.Search, Text: ".", Globs: []string{"*.go"}}},
	},
	{
		hosts.Cursor, `"tool_name":"Shell","tool_input":{"command":"ls","working_directory":"b"}`,
		[]action{{Kind: hosts.Shell, Text: "ls", Dir: "b"}},
	},
	{hosts.Cursor, `"tool_name":"Delete","tool_input":{"file_path":"/p/a"}`, writes("/p/a")},
	{
		hosts.Codex, `"tool_name":"apply_patch","tool_input":{"command":PATCH}`,
		[]action{{Kind: hosts.Patch, Text: patch}},
	},
	{
		hosts.Gemini, `"timestamp":"2027-01-01T00:00:00Z","tool_name":"replace","tool_input":{"file_path":"a"}`,
		writes("a"),
	},
	{
		hosts.Gemini, `"tool_name":"run_shell_command","tool_input":{"command":"ls","dir_path":"b"}`,
		[]action{{Kind: hosts.Shell, Text: "ls", Dir: "b"}},
	},
	{hosts.Copilot, `"timestamp":1,"toolName":"view","toolArgs":{"path":"/p/a"}`, reads("/p/a")},
	{hosts.Copilot, `"toolName":"create","toolArgs":"{\"path\":\"/p/a\"}"`, writes("/p/a")},
	{hosts.Copilot, `"toolName":"apply_patch","toolArgs":PATCH`, []action{{Kind: hosts.Patch, Text: patch}}},
	{hosts.OpenCode, `"input":{"tool":"write","sessionID":"s"},"output":{"args":{"filePath":"/p/a"}}`, writes("/p/a")},
	{
		hosts.OpenCode, `"input":{"tool":"apply_patch","sessionID":"s"},"output":{"args":{"patchText":PATCH}}`,
		[]action{{Kind: hosts.Patch, Text: patch}},
	},
}

func payload(host, fields string) string {
	common := `"session_id":"s","cwd":"/p",`
	switch host {
	case hosts.Copilot:
		common = `"sessionId":"s","cwd":"/p",`
	case hosts.Cursor:
		common = `"conversation_id":"s","cwd":"","workspace_roots":["/p"],"cursor_version":"3.0",`
	case hosts.OpenCode:
		common = `"directory":"/p",`
	}
	quoted, _ := json.Marshal(patch)
	return "{" + common + strings.ReplaceAll(fields, "PATCH", string(quoted)) + "}"
}

func TestDecode_ReadsEveryDialect(t *testing.T) {
	for _, p := range payloads {
		got, err := host(t, p.host).Decode(strings.NewReader(payload(p.host, p.fields)))
		if err != nil || got.Conversation != "s" || got.Dir != "/p" || !reflect.DeepEqual(got.Actions, p.want) {
			t.Errorf("%s %s:\n got %+v, %v\nwant %+v", p.host, p.fields, got, err, p.want)
		}
	}
}

func TestDecode_NamesWhatIsWrong(t *testing.T) {
	for input, want := range map[string]string{
		"":   "not claude's JSON",
		"[]": "not claude's JSON",
		`{"tool_name":"Write","tool_input":{"file_path":7}}`: "arguments of claude's tool Write",
		strings.Repeat(" ", 16<<20) + "{}":                   "16 MiB",
	} {
		_, err := host(t, hosts.Claude).Decode(strings.NewReader(input))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%.60q) = %v, want %s", input, err, want)
		}
	}
}

func TestEncode_SpeaksEachDialect(t *testing.T) {
	note, refusal, question := hosts.Reply{Context: "a<b"}, hosts.Reply{Refusal: "no"}, hosts.Reply{Question: "ok?"}
	specific := func(event, fields string) string {
		return `{"hookSpecificOutput":{"hookEventName":"` + event + `",` + fields + "}}"
	}
	for _, c := range []struct {
		host  string
		event hosts.Event
		reply hosts.Reply
		want  string
	}{
		{hosts.Claude, hosts.Tool, hosts.Reply{}, ""},
		{hosts.Claude, hosts.Open, note, specific("SessionStart", `"additionalContext":"a<b"`)},
		{hosts.Claude, hosts.Tool, note, specific("PreToolUse", `"additionalContext":"a<b"`)},
		{
			hosts.Codex, hosts.Tool, refusal,
			specific("PreToolUse", `"permissionDecision":"deny","permissionDecisionReason":"no"`),
		},
		{hosts.Codex, hosts.Stop, refusal, `{"decision":"block","reason":"no"}`},
		{hosts.Gemini, hosts.Tool, refusal, `{"decision":"deny","reason":"no"}`},
		{hosts.Gemini, hosts.Tool, note, `{"systemMessage":"a<b"}`},
		{hosts.Gemini, hosts.After, note, specific("AfterTool", `"additionalContext":"a<b"`)},
		{hosts.Copilot, hosts.Open, note, `{"additionalContext":"a<b"}`},
		{hosts.Copilot, hosts.Tool, refusal, `{"permissionDecision":"deny","permissionDecisionReason":"no"}`},
		{
			hosts.Claude, hosts.Tool, question,
			specific("PreToolUse", `"permissionDecision":"ask","permissionDecisionReason":"ok?"`),
		},
		{hosts.Copilot, hosts.Tool, question, `{"permissionDecision":"ask","permissionDecisionReason":"ok?"}`},
		{hosts.Copilot, hosts.Open, hosts.Reply{Context: "é😀"}, `{"additionalContext":"\u00e9\ud83d\ude00"}`},
		{hosts.Cursor, hosts.Open, note, `{"additional_context":"a<b"}`},
		{hosts.Cursor, hosts.Tool, note, ""},
		{hosts.Cursor, hosts.Tool, refusal, `{"permission":"deny","agent_message":"no","user_message":"no"}`},
		{hosts.Cursor, hosts.Stop, refusal, `{"followup_message":"no"}`},
	} {
		if got := strings.TrimSpace(string(host(t, c.host).Encode(c.event, hosts.Call{}, c.reply))); got != c.want {
			t.Errorf("%s %s %+v:\n got %s\nwant %s", c.host, c.event, c.reply, got, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, p := range payloads {
		f.Add(payload(p.host, p.fields))
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, h := range hosts.All() {
			call, err := h.Decode(strings.NewReader(input))
			if err != nil && call.Actions != nil {
				t.Errorf("%s: an action %+v beside the error %v", h.Name, call.Actions, err)
			}
			if out := h.Encode(hosts.Tool, call, hosts.Reply{Refusal: input}); out != nil && !json.Valid(out) {
				t.Errorf("%s: the reply is not JSON: %s", h.Name, out)
			}
		}
	})
}
