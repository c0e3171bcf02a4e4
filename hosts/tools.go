package hosts

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// A Kind is what a tool does, whatever its host calls it.
type Kind string

// The kinds of action.
const (
	Read       Kind = "read"       // Text is the path of a file
	Search     Kind = "search"     // Text is a folder, the lines of whose files may be shown
	Write      Kind = "write"      // Text is the path of a file
	Patch      Kind = "patch"      // Text is a patch in the apply_patch format
	Shell      Kind = "shell"      // Text is a POSIX shell script
	PowerShell Kind = "powershell" // Text is a PowerShell script
	Oversized  Kind = "oversized"  // the call is past a limit, so what it does is not known
)

// An Action is one thing that a tool call does.
type Action struct {
	Kind Kind
	Text string
	Dir  string // where the tool runs, if not in the call's folder; it may be relative to that

	// What narrows or widens a Search, as the options of rg do.
	Globs    []string
	FileType string
	NoIgnore bool
}

// kindOf takes the tool names of all hosts at once: no two mean different things by one name, and each puts a
// prefix on the tools of MCP servers. A tool that is known to do none of these things has no kind.
func kindOf(tool string) (kind Kind, known bool) {
	switch strings.ToLower(tool) {
	case "read", "read_file", "view", "view_image":
		return Read, true
	case "grep", "grep_search", "search_file_content", "rg", "read_many_files":
		return Search, true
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
	Exclude        textList `json:"exclude"`
	Type           string   `json:"type"`
	OutputMode     string   `json:"output_mode"`
	NamesOnly      bool     `json:"names_only"`
	NoIgnore       bool     `json:"no_ignore"`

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

func (h Host) decodeActions(tool string, raw json.RawMessage) ([]Action, error) {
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
	case kind == Read, kind == Search, kind == Write && args.Command == "view": // str_replace_editor also shows files
		return args.reads(cmp.Or(file, args.DirPath), kind == Search && h.showsLines(args)), nil
	case kind == Write && file != "":
		return []Action{{Kind: Write, Text: file}}, nil
	case kind == Write:
		kind = Patch // Copilot also reports a patch to Claude's hooks as an Edit without a path
	}
	script := cmp.Or(args.Command, args.Cmd, args.PatchText, args.Input)
	return []Action{{Kind: kind, Text: script, Dir: cmp.Or(args.DirPath, args.Workdir, args.WorkingDirectory)}}, nil
}

// showsLines reports whether a search gives lines, and not only the names of files or counts.
func (h Host) showsLines(args arguments) bool {
	if args.OutputMode == "" {
		return h.Name != Claude && h.Name != Copilot && !args.NamesOnly
	}
	return args.OutputMode == "content"
}

// maxReads is how many paths and globs one call may have.
const maxReads = 2000

// reads returns the files that a tool names and, if it searches, how it goes through those that are folders.
func (args arguments) reads(file string, searches bool) []Action {
	names := slices.DeleteFunc(append(args.Paths, file), func(name string) bool { return name == "" })
	var globs []string
	var actions []Action
	for _, glob := range slices.Concat(args.Include, args.IncludePattern, splitGlobs(args.Glob)) {
		globs = append(globs, strings.TrimPrefix(glob, "./"))
		if searches && !strings.ContainsAny(glob, "*?[{!") {
			globs = append(globs, path.Join(glob, "**")) // Gemini takes a folder for all that it holds
			actions = append(actions, Action{Kind: Read, Text: path.Clean(glob), Dir: file})
		}
	}
	for _, glob := range args.Exclude {
		globs = append(globs, "!"+glob)
	}
	if len(names)+len(actions) > maxReads {
		return []Action{{Kind: Oversized}}
	}
	if searches && len(names) == 0 {
		names = []string{"."}
	}
	for _, name := range names {
		action := Action{Kind: Read, Text: name}
		if searches {
			action = Action{Kind: Search, Text: name, Globs: globs, FileType: args.Type, NoIgnore: args.NoIgnore}
		}
		actions = append(actions, action)
	}
	return actions
}

// splitGlobs takes apart the several globs that Claude allows in one string.
func splitGlobs(texts []string) (globs []string) {
	for text := range strings.FieldsSeq(strings.Join(texts, " ")) {
		if strings.Contains(text, "{") {
			globs = append(globs, text)
		} else {
			globs = append(globs, strings.Split(text, ",")...)
		}
	}
	return globs
}
