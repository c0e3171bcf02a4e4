package hosts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Headless is how to call a host with nobody watching. Its program has the host's
// name, and takes the prompt on standard input. No call switches off a host's
// permissions or its sandbox.
type Headless struct {
	Name        string
	ReportsCost bool
	LimitExit   int // the exit code that means a rate limit, if it has one

	// Call returns the arguments and variables that give the agent a grant.
	Call func(Grant) (args, env []string)
	// Read says what a line of the program's output means.
	Read func(line []byte) Report
}

// A Grant is what an agent may do besides editing the files of its folder.
type Grant struct {
	Commands []string // each may take more arguments
	Dollars  float64  // zero means no limit
}

// A Report is what one line of a host's output tells.
type Report struct {
	Dollars  float64   // spent since the last report
	Failure  string    // why the host gave up, or is about to
	Resets   time.Time // when a rate limit ends, if the host knows
	Answered bool      // the model has answered, so earlier failures are past
}

// http429 is what is left of that status as an exit code.
const http429 = 429 % 256

func headless() []Headless {
	return []Headless{
		{Name: Claude, ReportsCost: true, Call: callClaude, Read: reader(readClaude)},
		{Name: Codex, Call: callCodex, Read: reader(readCodex)},
		{Name: Gemini, LimitExit: http429, Call: callGemini, Read: reader(readGemini)},
		{Name: Copilot, Call: callCopilot, Read: reader(readCopilot)},
		{Name: OpenCode, ReportsCost: true, Call: callOpenCode, Read: reader(readOpenCode)},
	}
}

// HeadlessNames returns the names of the hosts that can be called with nobody watching.
func HeadlessNames() []string {
	var names []string
	for _, h := range headless() {
		names = append(names, h.Name)
	}
	return names
}

// LookupHeadless returns how to call the host with the given name, in any letter case.
func LookupHeadless(name string) (Headless, error) {
	for _, h := range headless() {
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
	}
	return Headless{}, fmt.Errorf("there is no agent %q: the agents are %s", name, strings.Join(HeadlessNames(), ", "))
}

// IsSettings reports whether a path of the project tells some host what it may do, or which hooks to run.
func IsSettings(name string) bool {
	return slices.ContainsFunc([]string{
		".claude", ".codex", ".gemini", ".opencode", ".cursor", ".agents", ".github/hooks", ".github/copilot",
		".github/mcp.json", ".mcp.json", "opencode.json", "opencode.jsonc",
	}, func(place string) bool { return strings.HasPrefix(strings.ToLower(name)+"/", place+"/") })
}

// rules spells each command as a host's rule. A command that would end the rule
// early, or widen it, is left out: `coldstart close` still runs it.
func (g Grant) rules(format string) []string {
	var rules []string
	for _, command := range g.Commands {
		if !strings.ContainsAny(command, "(),*?\n") {
			rules = append(rules, fmt.Sprintf(format, command))
		}
	}
	return rules
}

func callClaude(g Grant) (args, env []string) {
	args = []string{"-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits"}
	if g.Dollars > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(g.Dollars, 'f', 4, 64))
	}
	return append(args, "--allowedTools="+strings.Join(g.rules("Bash(%s:*)"), ",")), nil
}

// callCodex names no commands: Codex has a sandbox in place of a list.
func callCodex(Grant) (args, env []string) {
	return []string{"exec", "--json", "--sandbox", "workspace-write"}, nil
}

// callGemini trusts the folder for one session, since every worktree is a new one.
func callGemini(g Grant) (args, env []string) {
	return []string{
		"--output-format", "stream-json", "--skip-trust", "--approval-mode", "auto_edit",
		"--allowed-tools=" + strings.Join(g.rules("run_shell_command(%s)"), ","),
	}, nil
}

// callCopilot grants whole programs, since Copilot's rules see nothing after a program's name.
func callCopilot(g Grant) (args, env []string) {
	var programs Grant
	for _, command := range g.Commands {
		if program, _, _ := strings.Cut(command, " "); !slices.Contains(programs.Commands, program) {
			programs.Commands = append(programs.Commands, program)
		}
	}
	args = []string{"--output-format", "json", "--no-ask-user", "--allow-tool=write"}
	return append(args, programs.rules("--allow-tool=shell(%s:*)")...), nil
}

// callOpenCode narrows: by itself, OpenCode runs any command. Of its rules the last
// that matches wins, and * sorts before every command.
func callOpenCode(g Grant) (args, env []string) {
	bash := map[string]string{"*": "deny"}
	for _, rule := range g.rules("%s *") {
		bash[rule] = "allow"
	}
	permission, _ := json.Marshal(map[string]map[string]string{"bash": bash}) // plain data always encodes
	return []string{"run", "--format", "json"}, []string{"OPENCODE_PERMISSION=" + string(permission)}
}

// reader decodes a line as far as it fits the event. One that is not JSON tells nothing.
func reader[Event any](read func(Event) Report) func([]byte) Report {
	return func(line []byte) Report {
		var event Event
		_ = json.Unmarshal(line, &event) // events of other kinds have fields of other shapes
		return read(event)
	}
}

type claudeEvent struct {
	Type, Subtype, Result string

	Error   string  // on a retry, and on the message that stands in for an answer
	IsError bool    `json:"is_error"`
	Dollars float64 `json:"total_cost_usd"`
	Limit   struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
}

func readClaude(e claudeEvent) Report {
	switch {
	case e.Type == "result" && e.IsError:
		return Report{Dollars: e.Dollars, Failure: cmp.Or(e.Result, e.Subtype)}
	case e.Limit.Status == "rejected" && e.Limit.ResetsAt > 0:
		return Report{Failure: "usage limit reached", Resets: time.Unix(e.Limit.ResetsAt, 0)}
	case e.Error != "":
		return Report{Failure: e.Error + ": the request failed"}
	}
	return Report{Dollars: e.Dollars, Answered: e.Type == "assistant" || e.Type == "result"}
}

type codexEvent struct {
	Type, Message string
	Error         struct{ Message string }
}

func readCodex(e codexEvent) Report {
	answered := e.Type == "item.started" || e.Type == "turn.completed"
	return Report{Failure: cmp.Or(e.Error.Message, e.Message), Answered: answered}
}

type geminiEvent struct {
	Type, Status string
	Error        struct{ Message string }
}

func readGemini(e geminiEvent) Report {
	if e.Type == "result" {
		return Report{Failure: e.Error.Message, Answered: e.Status == "success"}
	}
	return Report{Answered: e.Type == "tool_use"}
}

type copilotEvent struct {
	Type string
	Data struct{ ErrorType, Message string }
}

func readCopilot(e copilotEvent) Report {
	if e.Type == "session.error" {
		return Report{Failure: e.Data.ErrorType + ": " + e.Data.Message}
	}
	return Report{Answered: e.Type == "assistant.message"}
}

type openCodeEvent struct {
	Type  string
	Part  struct{ Cost float64 }
	Error struct {
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

func readOpenCode(e openCodeEvent) Report {
	if failure := e.Error.Data; failure.StatusCode != 0 {
		return Report{Failure: fmt.Sprintf("status %d: %s", failure.StatusCode, failure.Message)}
	}
	return Report{Dollars: e.Part.Cost, Failure: e.Error.Data.Message, Answered: e.Type == "step_finish"}
}
