package hosts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxPayload is the most that a hook reads from its host.
const maxPayload = 16 << 20

// A Kind is what a tool does, whatever its host calls it.
type Kind string

// The kinds of action. A tool of any other kind gives the zero Action.
const (
	Read  Kind = "read"  // Text is the path of a file
	Write Kind = "write" // Text is the path of a file
	Patch Kind = "patch" // Text is a patch in the apply_patch format
	Shell Kind = "shell" // Text is a shell script
)

// An Action is one tool call.
type Action struct {
	Kind Kind
	Text string
	Dir  string // where the tool runs, if not in the call's folder; it may be relative to that
}

// A Call is what a host said to a hook.
type Call struct {
	Conversation string // the host's own session id
	Dir          string // the host's working folder
	Action       Action
	Continuing   bool // this turn exists because a stop hook asked for it
	ViaCopilot   bool // Copilot is running a hook that was wired for Claude
}

// payload is the union of the dialects, whose keys do not clash.
type payload struct {
	SessionID  string          `json:"session_id"`
	CWD        string          `json:"cwd"`
	ToolName   string          `json:"tool_name"`
	ToolInput  json.RawMessage `json:"tool_input"`
	Continuing bool            `json:"stop_hook_active"`
	Timestamp  json.RawMessage `json:"timestamp"`

	CopilotSession string          `json:"sessionId"`
	CopilotTool    string          `json:"toolName"`
	CopilotArgs    json.RawMessage `json:"toolArgs"`

	// OpenCode's plugin passes on its handlers' arguments.
	Directory string `json:"directory"`
	Input     struct {
		Tool      string `json:"tool"`
		SessionID string `json:"sessionID"`
	} `json:"input"`
	Output struct {
		Args json.RawMessage `json:"args"`
	} `json:"output"`
}

// Decode reads the JSON that the host sends to a hook.
func (h Host) Decode(r io.Reader) (Call, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxPayload+1))
	if err != nil {
		return Call{}, fmt.Errorf("read the hook's payload: %w", err)
	}
	if len(data) > maxPayload {
		return Call{}, errors.New("the hook's payload is over the limit of 16 MiB")
	}
	var p payload
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), &p); err != nil {
		return Call{}, fmt.Errorf("the hook's payload is not %s's JSON: %w", h.Name, err)
	}

	call := Call{Conversation: p.SessionID, Dir: p.CWD, Continuing: p.Continuing}
	tool, args := p.ToolName, p.ToolInput
	switch h.Name {
	case Claude:
		call.ViaCopilot = p.Timestamp != nil // Claude itself sends none
	case Copilot:
		call.Conversation, tool, args = p.CopilotSession, p.CopilotTool, p.CopilotArgs
	case OpenCode:
		call.Conversation, call.Dir, tool, args = p.Input.SessionID, p.Directory, p.Input.Tool, p.Output.Args
	}
	if call.Action, err = decodeAction(tool, args); err != nil {
		return call, fmt.Errorf("the arguments of %s's tool %s: %w", h.Name, tool, err)
	}
	return call, nil
}

// kindOf takes the tool names of all hosts at once: no two mean different
// things by one name, and each puts a prefix on the tools of MCP servers.
func kindOf(tool string) Kind {
	switch strings.ToLower(tool) {
	case "read", "read_file", "view", "grep":
		return Read
	case "write", "write_file", "create", "edit", "multiedit", "notebookedit", "replace":
		return Write
	case "apply_patch", "patch":
		return Patch
	case "bash", "shell", "run_shell_command":
		return Shell
	}
	return ""
}

type arguments struct {
	FilePath     string `json:"file_path"`
	FilePathJS   string `json:"filePath"`
	NotebookPath string `json:"notebook_path"`
	Path         string `json:"path"`
	Command      string `json:"command"`
	PatchText    string `json:"patchText"`
	Input        string `json:"input"`
	DirPath      string `json:"dir_path"`
	Workdir      string `json:"workdir"`
}

func decodeAction(tool string, raw json.RawMessage) (Action, error) {
	kind := kindOf(tool)
	if kind == "" {
		return Action{}, nil
	}
	// Copilot sends a string for a patch, and in older versions for JSON too.
	var text string
	if json.Unmarshal(raw, &text) == nil {
		if !strings.HasPrefix(text, "{") {
			return Action{Kind: Patch, Text: text}, nil
		}
		raw = json.RawMessage(text)
	}
	var args arguments
	if err := json.Unmarshal(raw, &args); err != nil {
		return Action{}, err
	}
	if path := cmp.Or(args.FilePath, args.FilePathJS, args.NotebookPath, args.Path); path != "" && (kind == Read || kind == Write) {
		return Action{Kind: kind, Text: path}, nil
	}
	if kind == Read {
		return Action{}, nil // a search of the whole project
	}
	if kind == Write {
		// Copilot also reports a patch to Claude's hooks as an Edit without a path.
		kind = Patch
	}
	return Action{Kind: kind, Text: cmp.Or(args.Command, args.PatchText, args.Input), Dir: cmp.Or(args.DirPath, args.Workdir)}, nil
}
