package hosts

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"
)

// A Kind is what a tool does, whatever its host calls it.
type Kind string

// The kinds of action.
const (
	Read       Kind = "read"       // Text is the path of a file
	Search     Kind = "search"     // Text is a glob for files whose lines may be shown
	Write      Kind = "write"      // Text is the path of a file
	Patch      Kind = "patch"      // Text is a patch in the apply_patch format
	Shell      Kind = "shell"      // Text is a POSIX shell script
	PowerShell Kind = "powershell" // Text is a PowerShell script
)

// An Action is one thing that a tool call does.
type Action struct {
	Kind Kind
	Text string
	Dir  string // where the tool runs, if not in the call's folder; it may be relative to that
}

// kindOf takes the tool names of all hosts at once: no two mean different things by one name, and each puts a
// prefix on the tools of MCP servers. A tool that is known to do none of these things has no kind.
func kindOf(tool string) (kind Kind, known bool) {
	switch strings.ToLower(tool) {
	case "read", "read_file", "read_many_files", "view", "view_image",
		"grep", "grep_search", "search_file_content", "rg":
		return Read, true
	case "write", "write_file", "create", "edit", "multiedit", "notebookedit", "replace", "strreplace", "delete",
		"str_replace_editor":
		return Write, true
	case "apply_patch", "patch":
		return Patch, true
	case "bash", "shell", "run_shell_command", "exec_command", "monitor":
		return Shell, true
	case "powershell":
		return PowerShell, true
	case "glob", "list", "list_directory", // they show only names
		"task", "workflow", "enterworktree": // what the agents that they start or move do comes to the hook in turn
		return "", true
	}
	return "", false
}

// KnowsTool reports whether the guard has been taught what a host's tool does to files.
func KnowsTool(name string) bool {
	_, known := kindOf(name)
	return known
}

// arguments is the union of those tools' arguments.
type arguments struct {
	FilePath     string   `json:"file_path"`
	FilePathJS   string   `json:"filePath"`
	NotebookPath string   `json:"notebook_path"`
	Path         string   `json:"path"`
	Paths        textList `json:"paths"`

	Include        textList `json:"include"`
	IncludePattern textList `json:"include_pattern"`
	Glob           textList `json:"glob"`

	Command   string `json:"command"`
	Cmd       string `json:"cmd"`
	PatchText string `json:"patchText"`
	Input     string `json:"input"`

	DirPath          string `json:"dir_path"`
	Workdir          string `json:"workdir"`
	WorkingDirectory string `json:"working_directory"`
}

// A textList is a list of strings, or one by itself.
type textList []string

func (l *textList) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) != nil {
		return json.Unmarshal(data, (*[]string)(l))
	}
	if one != "" {
		*l = textList{one}
	}
	return nil
}

func decodeActions(tool string, raw json.RawMessage) ([]Action, error) {
	kind, _ := kindOf(tool)
	if kind == "" {
		return nil, nil
	}
	// Copilot sends a string for a patch, and in older versions for JSON too.
	var text string
	if json.Unmarshal(raw, &text) == nil {
		if !strings.HasPrefix(text, "{") {
			return []Action{{Kind: Patch, Text: text}}, nil
		}
		raw = json.RawMessage(text)
	}
	var args arguments
	if err := json.Unmarshal(raw, &args); err != nil {
		return nil, err
	}
	file := cmp.Or(args.FilePath, args.FilePathJS, args.NotebookPath, args.Path)
	switch {
	case kind == Read, kind == Write && args.Command == "view": // str_replace_editor also shows files
		return args.reads(cmp.Or(file, args.DirPath)), nil
	case kind == Write && file != "":
		return []Action{{Kind: Write, Text: file}}, nil
	case kind == Write:
		kind = Patch // Copilot also reports a patch to Claude's hooks as an Edit without a path
	}
	script := cmp.Or(args.Command, args.Cmd, args.PatchText, args.Input)
	return []Action{{Kind: kind, Text: script, Dir: cmp.Or(args.DirPath, args.Workdir, args.WorkingDirectory)}}, nil
}

// maxReads is how many of one call's paths and globs are passed on.
const maxReads = 2000

// reads returns the files that a tool names, and the globs that pick others.
func (args arguments) reads(file string) []Action {
	var actions []Action
	for _, name := range append(args.Paths, file) {
		if name != "" {
			actions = append(actions, Action{Kind: Read, Text: name})
		}
	}
	for _, globs := range []textList{args.Include, args.IncludePattern, args.Glob} {
		for _, glob := range globs {
			if !strings.HasPrefix(glob, "!") {
				actions = append(actions, Action{Kind: Search, Text: path.Clean(glob), Dir: file})
			}
		}
	}
	return actions[:min(len(actions), maxReads)]
}
