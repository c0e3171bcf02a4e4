package hosts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
)

// maxPayload is the most that a hook reads from its host.
const maxPayload = 16 << 20

// A Call is what a host said to a hook.
type Call struct {
	Conversation string // the host's own session id
	Dir          string // the host's working folder
	Actions      []Action
	Continuing   bool   // this turn exists because a stop hook asked for it
	CanAsk       bool   // a question from the hook is never approved unseen
	RunBy        string // the other host that is running a hook which was wired for Claude, if one is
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

	CursorVersion      string   `json:"cursor_version"`
	CursorConversation string   `json:"conversation_id"`
	CursorRoots        []string `json:"workspace_roots"`
	CursorLoops        int      `json:"loop_count"`
	CursorStatus       string   `json:"status"`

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

// Decode reads the JSON that the host sends to a hook. What it could make of the call comes even with an error.
func (h Host) Decode(r io.Reader) (Call, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxPayload+1))
	if err != nil {
		return Call{}, fmt.Errorf("read the hook's payload: %w", err)
	}
	if len(data) > maxPayload {
		return Call{Actions: []Action{{Kind: Oversized}}}, errors.New("the hook's payload is over the limit of 16 MiB")
	}
	if h.Name == Cursor && len(data) == 0 { // as at open, in a POSIX shell
		return Call{}, nil
	}
	var p payload
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), &p); err != nil {
		return Call{}, fmt.Errorf("the hook's payload is not %s's JSON: %w", h.Name, err)
	}

	call := Call{Conversation: p.SessionID, Dir: p.CWD, Continuing: p.Continuing, CanAsk: h.asks}
	tool, args := p.ToolName, p.ToolInput
	switch {
	case h.Name == Claude && p.CursorVersion != "":
		return Call{RunBy: Cursor}, nil
	case h.Name == Claude && p.Timestamp != nil: // Claude itself sends none
		call.RunBy = Copilot
	case h.Name == Copilot:
		call.Conversation, tool, args = p.CopilotSession, p.CopilotTool, p.CopilotArgs
	case h.Name == OpenCode:
		call.Conversation, call.Dir, tool, args = p.Input.SessionID, p.Directory, p.Input.Tool, p.Output.Args
	case h.Name == Cursor:
		call.Conversation, call.Dir = p.CursorConversation, cmp.Or(slices.Insert(p.CursorRoots, 0, p.CWD)...)
		// A reminder would also restart a turn that the user has just stopped.
		call.Continuing = p.CursorLoops > 0 || p.CursorStatus == "aborted"
	}
	if call.Actions, err = h.decodeActions(tool, args); err != nil {
		return call, fmt.Errorf("the arguments of %s's tool %s: %w", h.Name, tool, err)
	}
	if runtime.GOOS == "windows" {
		h.adaptToWindows(&call)
	}
	return call, nil
}
