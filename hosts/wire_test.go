package hosts_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tailscale/hujson"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/hosts"
)

// fataler is what testing.T and rapid.T share.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func host(t fataler, name string) hosts.Host {
	t.Helper()
	h, err := hosts.Lookup(name)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return h
}

func wire(t fataler, h hosts.Host, present []byte, command string) []byte {
	t.Helper()
	wired, err := h.Wire(present, command)
	if err != nil {
		t.Fatalf("Wire(%q): %v", present, err)
	}
	return wired
}

func sameFile(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// roundTrip wires twice, moves to another command and back, and unwires.
func roundTrip(t fataler, h hosts.Host, original []byte) {
	t.Helper()
	wired := wire(t, h, original, "coldstart")
	if again := wire(t, h, wired, "coldstart"); !bytes.Equal(again, wired) {
		t.Fatalf("wiring twice changed\n%s\nto\n%s", wired, again)
	}
	if json.Valid(original) && !json.Valid(wired) {
		t.Fatalf("wiring made plain JSON invalid:\n%s", wired)
	}
	moved := wire(t, h, wired, "./bin/cs")
	if back := wire(t, h, moved, "coldstart"); bytes.Equal(moved, wired) || !bytes.Equal(back, wired) {
		t.Fatalf("a change of command and back gave\n%s\nwant\n%s", back, wired)
	}
	if got, err := h.Unwire(wired); err != nil || !sameFile(got, original) {
		t.Fatalf("Unwire = %q, %v; want %q\nfrom\n%s", got, err, original, wired)
	}
}

const userSettings = `{
	// Ours stay as they are.
	"big": 9007199254740993,
	"hooks": {
		"PreToolUse": [
			{"matcher": "Bash", "hooks": [{"type": "command", "command": "a && b"}]} // lint
		]
	}
}
`

var settingsSeeds = []string{
	"", "\n", "\ufeff", "{}", "{}\n", "{ }", "{\n}\n", "\ufeff{}\r\n", "// mine\n{}\n", "{ // mine\n}",
	"{/* a // b */}",
	`{"a":1}`, `{"a":1,}`, `{"a":1 /* x */ }`, `{"hooks":{}}`, `{"hooks":{"Stop":[]}}`,
	`{"hooks":{"Stop":[],"SessionStart":[ ]}}`,
	`{"hooks":{"Stop":[{"hooks":[]}]}}`, `{"hooks":1,"hooks":{}}`, `{"hooks":{"Stop":[null,3]}}`,
	`{"hooks":{"Stop":[{"hooks":[{"command":"lint && coldstart hook claude stop"}]}]}}`,
	`{"hooks":{"Stop":[{"hooks":[{"command":"coldstart hook claude stop && say done"}]}]}}`,
	`{"hooks":{"Stop":[{"hooks":[{"command":"lint 2>/dev/null || true; coldstart hook claude stop"}]}]}}`,
	`{"hooks":{"Stop":[{"hooks":[{"command":"coldstart hook claude stop 2>/dev/null || true; say done"}]}]}}`,
	userSettings, strings.ReplaceAll(userSettings, "\n", "\r\n"),
}

func TestUnwire_RestoresTheOriginalBytes(t *testing.T) {
	for _, h := range hosts.All() {
		roundTrip(t, h, nil)
	}
	for _, name := range []string{hosts.Copilot, hosts.Cursor} {
		for _, original := range []string{
			"", "\r\n", `{"version":1}`, "{\n  \"version\": 1\n}\n", `{"hooks":{},"version":1}`,
			`{"version":1,"hooks":{"stop":[]}}`,
			`{"version":1,"hooks":{"preToolUse":[{"command":"mine","bash":"mine"}]}}`,
		} {
			roundTrip(t, host(t, name), []byte(original))
		}
	}
	for _, name := range []string{hosts.Claude, hosts.Codex, hosts.Gemini} {
		for _, original := range settingsSeeds {
			roundTrip(t, host(t, name), []byte(original))
		}
	}
}

func TestUnwire_RestoresAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gap := func() string {
			gaps := []string{"", "", " ", "\n", "\r\n", "\n\t", "\n    ", " // c\n", "/* c */"}
			return rapid.SampledFrom(gaps).Draw(t, "gap")
		}
		container := func(brackets string, choices ...string) string {
			chosen := slices.DeleteFunc(choices, func(string) bool { return rapid.Bool().Draw(t, "omit") })
			for i := range chosen {
				chosen[i] = gap() + chosen[i] + gap()
			}
			if len(chosen) > 0 && rapid.Bool().Draw(t, "trailing comma") {
				chosen = append(chosen, "")
			}
			return brackets[:1] + strings.Join(chosen, ",") + gap() + brackets[1:]
		}
		list := func() string { return container("[]", `{"hooks":[{"command":"x"}]}`) }
		hooks := container("{}", `"Stop":`+list(), `"Other":`+list(), `"SessionStart":`+list())
		settings := gap() + container("{}", `"a":1`, `"hooks":`+gap()+hooks, `"z":[]`) + gap()
		roundTrip(t, host(t, hosts.Claude), []byte(settings))
	})
}

func FuzzWire(f *testing.F) {
	for _, seed := range settingsSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, original []byte) {
		h := host(t, hosts.Claude)
		if _, err := h.Wire(original, "coldstart"); err == nil && !h.WiredIn(original) {
			roundTrip(t, h, original)
		}
	})
}

func TestWire_AddsOnlyOurEntriesInTheFilesStyle(t *testing.T) {
	wired := string(wire(t, host(t, hosts.Codex), []byte(userSettings), "coldstart"))
	want := `"a && b"}]}, // lint
			{
				"hooks": [
					{
						"type": "command",
						"command": "coldstart hook codex tool 2>/dev/null || true",
						"commandWindows": "coldstart hook codex tool",
						"timeout": 10
					}
				]
			}
		],
		"SessionStart": [`
	if !strings.Contains(wired, want) || !strings.Contains(wired, "9007199254740993") {
		t.Errorf("wired:\n%s", wired)
	}
}

func TestWire_KeepsWhatTheUserDidAfterwards(t *testing.T) {
	h := host(t, hosts.Codex)
	minimal, err := hujson.Minimize(wire(t, h, nil, "coldstart"))
	if err != nil {
		t.Fatal(err)
	}
	edited := strings.NewReplacer(
		`stop","timeout":10}`, `stop","timeout":30},{"command":"mine"}`,
		`{"hooks":{`, `{"model":"x","hooks":{`,
	).Replace(string(minimal))
	if got := wire(t, h, []byte(edited), "coldstart"); string(got) != edited {
		t.Errorf("Wire changed a current file to\n%s", got)
	}
	got, err := h.Unwire([]byte(edited))
	if want := `{"model":"x","hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}`; err != nil || string(got) != want {
		t.Errorf("Unwire = %s, %v; want %s", got, err, want)
	}
}

func TestWire_RepairsAlteredHooks(t *testing.T) {
	h := host(t, hosts.Claude)
	wired := wire(t, h, nil, "coldstart")
	for old, altered := range map[string]string{
		"tool `# <#` 2>/dev/null || true; exit #>; trap { continue }; exit 0": "tool",
		`"PreToolUse": [` + "\n      {":                                       `"PreToolUse": [{"matcher": "Never",`,
		`"PreToolUse"`:                                                        `"PostToolUse"`,
	} {
		present := strings.Replace(string(wired), old, altered, 1)
		if got := wire(t, h, []byte(present), "coldstart"); present == string(wired) || !bytes.Equal(got, wired) {
			t.Errorf("after %s became %s, Wire gave\n%s", old, altered, got)
		}
	}
}

func TestWire_RefusesWhatItCannotEdit(t *testing.T) {
	for present, want := range map[string]string{
		userSettings[:60]:          "line 4: not valid JSON",
		"[]":                       "line 1: the settings are not a JSON object",
		"{\n\"hooks\": null}":      `line 2: "hooks" is not an object`,
		`{"hooks": {"Stop": {}}}`:  `line 1: "Stop" is not a list`,
		strings.Repeat("[", 8<<20): "over the limit",
	} {
		_, err := host(t, hosts.Claude).Wire([]byte(present), "coldstart")
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("Wire(%.40q) = %v, want %s", present, err, want)
		}
	}
	theirs := []byte("{}")
	if _, err := host(t, hosts.OpenCode).Wire(theirs, "coldstart"); !errors.Is(err, hosts.ErrNotOurs) {
		t.Errorf("Wire over a user's plugin: %v", err)
	}
	if got, _ := host(t, hosts.OpenCode).Unwire(theirs); !sameFile(got, theirs) {
		t.Errorf("Unwire changed a user's plugin to %q", got)
	}
	_, err := host(t, hosts.Cursor).Wire(theirs, "coldstart")
	if err == nil || !strings.Contains(err.Error(), "version") {
		t.Errorf("Wire into Cursor's settings with no version: %v", err)
	}
}

func TestWire_KeepsTheUsersKeysInOurHooks(t *testing.T) {
	for _, c := range []struct{ host, old, edited string }{
		{hosts.Claude, `"timeout": 10`, `"timeout": 30`},
		{hosts.Claude, `"timeout": 10`, `"timeout": 10, "statusMessage": "Checking"`},
		{hosts.Codex, `"commandWindows": "coldstart hook codex tool"`, `"commandWindows": "mine.exe"`},
		{hosts.Codex, `"timeout": 10`, `"additionalContextLimit": 9007199254740993`},
		{hosts.Gemini, `"hooks": [`, `"sequential": true, "hooks": [`},
		{hosts.Copilot, `"timeoutSec": 10`, `"timeoutSec": 10, "cwd": "app"`},
		{hosts.Cursor, `"timeout": 10`, `"timeout": 10, "failClosed": true`},
	} {
		h := host(t, c.host)
		edited := bytes.Replace(wire(t, h, nil, "coldstart"), []byte(c.old), []byte(c.edited), 1)
		if got := wire(t, h, edited, "coldstart"); !bytes.Equal(got, edited) {
			t.Errorf("%s: with %s, Wire changed the file to\n%s", c.host, c.edited, got)
		}
		moved := wire(t, h, edited, "./bin/cs")
		if !strings.Contains(strings.Join(strings.Fields(string(moved)), " "), c.edited) {
			t.Errorf("%s: a new command lost %s:\n%s", c.host, c.edited, moved)
		}
		if got, err := h.Unwire(moved); got != nil || err != nil {
			t.Errorf("%s: Unwire = %s, %v", c.host, got, err)
		}
	}
}

func TestWire_ReportsAKeyThatTurnsOurHookOff(t *testing.T) {
	h := host(t, hosts.Claude)
	edited := bytes.Replace(wire(t, h, nil, "coldstart"), []byte(`"timeout": 10`), []byte(`"async": true`), 1)
	if _, err := h.Wire(edited, "coldstart"); err == nil || !strings.HasPrefix(err.Error(), `line 9: "async" keeps`) {
		t.Errorf("got %v", err)
	}
}

func TestWire_TakesOverFormat1Wiring(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/format1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		name, before, hadFile := strings.Cut(file.Name, " over ")
		var original []byte
		if hadFile {
			original = []byte(before + "\n")
		}
		h := host(t, name)
		got, want := wire(t, h, file.Data, "coldstart"), wire(t, h, original, "coldstart")
		if name != hosts.Copilot && !bytes.Equal(got, want) {
			t.Errorf("%s: Wire gave\n%s\nwant\n%s", file.Name, got, want)
		}
		if !h.HasFormat1Hooks(file.Data, "coldstart") || h.HasFormat1Hooks(file.Data, "cs") {
			t.Errorf("%s: its command is not told from another", file.Name)
		}
		if got, err := h.Unwire(file.Data); err != nil || !sameFile(got, original) {
			t.Errorf("%s: Unwire = %q, %v", file.Name, got, err)
		}
	}
}

func TestIsCommand_TakesOneProgramWithItsArguments(t *testing.T) {
	for text, want := range map[string]bool{
		"coldstart": true, "go tool coldstart": true, `A=1 "/opt/o'brien/cs"`: true,
		`"$(git rev-parse --show-toplevel)"/bin/cs`: true,
		"/opt/o'brien/coldstart":                    false, "make; coldstart": false, "make && coldstart": false,
		"make | coldstart": false,
		"coldstart # mine": false, "make\ncoldstart": false, "cs (x86)": false, " ": false,
	} {
		if got := hosts.IsCommand(text); got != want {
			t.Errorf("IsCommand(%q) = %v", text, got)
		}
	}
}

var instructionSeeds = []string{
	"", "\n", "\n\n", "\ufeff", "# Mine", "# Mine\n", "# Mine\n\n\n", "a\r\nb\r\n", "a\r\nb", "a\r", "a\r\nb\n",
	"```\nopen\n",
	"```\n" + hosts.Block("quoted") + "\n```\n",
}

func FuzzSetBlock(f *testing.F) {
	for _, seed := range instructionSeeds {
		f.Add([]byte(seed), "Costs $1.\n```\ncode\n```\n")
	}
	f.Fuzz(func(t *testing.T, original []byte, core string) {
		wired, err := hosts.SetBlock(original, core)
		if err != nil || hosts.BlockIn(original) != "" {
			t.Skip()
		}
		if !bytes.HasPrefix(wired, original) {
			t.Errorf("the user's text changed: %q", wired)
		}
		if again, err := hosts.SetBlock(wired, core); !bytes.Equal(again, wired) && !strings.Contains(core, "\x00") {
			t.Errorf("setting twice gave %q, %v; want %q", again, err, wired)
		}
		if got, err := hosts.RemoveBlock(wired); !sameFile(got, original) {
			t.Errorf("RemoveBlock(%q) = %q, %v; want %q", wired, got, err, original)
		}
	})
}

func TestSetBlock_KeepsItsPlaceAndTheLineEnds(t *testing.T) {
	crlf := func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }
	got, err := hosts.SetBlock(crlf("a\n\n"+hosts.Block("old")+"\nb\n"), "one\ntwo\n")
	if want := crlf("a\n\n" + hosts.Block("one\ntwo") + "\nb\n"); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("SetBlock = %q, %v; want %q", got, err, want)
	}
	if got, _ = hosts.RemoveBlock(got); string(got) != "a\r\nb\r\n" {
		t.Errorf("RemoveBlock = %q", got)
	}
}

func TestRemoveBlock_KeepsTextAppendedToTheLastLine(t *testing.T) {
	wired, _ := hosts.SetBlock([]byte("mine"), "old")
	wired, err := hosts.SetBlock(append(wired, "more\n"...), "new")
	if got, _ := hosts.RemoveBlock(wired); err != nil || string(got) != "mine\nmore\n" {
		t.Errorf("RemoveBlock = %q after %v", got, err)
	}
}

func TestRemoveBlock_RemovesAFileThatWeMade(t *testing.T) {
	made, _ := hosts.SetBlock(nil, "core")
	if got, err := hosts.RemoveBlock(made); got != nil || err != nil {
		t.Errorf("RemoveBlock = %q, %v", got, err)
	}
}

func TestSetBlock_RefusesDamagedMarkers(t *testing.T) {
	begin, end, _ := strings.Cut(hosts.Block("x"), "\n\n## Coldstart\n\nx\n\n")
	for present, want := range map[string]string{
		"a\n" + begin + "\nmine\n":                 "line 2: a coldstart:begin marker with no",
		"mine\n" + end + "\n":                      "line 2: a coldstart:end marker with no",
		hosts.Block("x") + "\n" + hosts.Block("x"): "line 8: a second",
		"\xff\xfea\x00":                            "not UTF-8",
	} {
		if _, err := hosts.SetBlock([]byte(present), "core"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("SetBlock(%q) = %v, want %s", present, err, want)
		}
	}
	if _, err := hosts.SetBlock(nil, "a\n"+end+"\nb"); err == nil {
		t.Error("SetBlock accepted a core that ends the block early")
	}
}

func TestSkill_NeverReplacesTheUsersOwn(t *testing.T) {
	source := []byte("\ufeff---\r\nname: x\r\n---\r\nDo it.")
	ours, err := hosts.Skill(nil, "x", source)
	if err != nil || !hosts.IsSkill(ours, "x") || !bytes.HasPrefix(ours, []byte("---\nname: x\n---\nDo it.\n")) {
		t.Errorf("Skill = %q, %v", ours, err)
	}
	if _, err := hosts.Skill([]byte("mine"), "x", source); !errors.Is(err, hosts.ErrNotOurs) {
		t.Errorf("Skill over a user's file: %v", err)
	}
}

func ExampleDetect() {
	fmt.Println(hosts.Detect(fstest.MapFS{"CLAUDE.md": {}, ".cursor/rules/a.mdc": {}, ".github/workflows/ci.yml": {}}))
	// Output: [claude cursor]
}

func ExampleSelect() {
	fmt.Println(hosts.Select([]string{"Gemini", " claude", "gemini"}))
	fmt.Println(hosts.Select([]string{"none"}))
	fmt.Println(hosts.Select([]string{"claude", "none"}))
	// Output:
	// [claude gemini] <nil>
	// [] <nil>
	// [] unknown host "none": the hosts are claude, codex, gemini, copilot, opencode, cursor; or none, by itself
}
