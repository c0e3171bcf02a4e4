package record

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Format is the version of the record's files that this build reads and writes.
const Format = 1

// A Shape says how much of the project the record answers for.
type Shape string

// The shapes.
const (
	Mount   Shape = "mount"   // only .coldstart/ is judged
	Harness Shape = "harness" // every file that git does not ignore is
)

// Config is config.yaml, with defaults filled in.
type Config struct {
	Shape       Shape
	Hosts       []string // in lower case; the hosts package knows which exist
	Command     string   // how this project calls Coldstart from a shell
	Budget      int      // of always-loaded bytes
	Timeout     time.Duration
	Classes     []ProjectClass
	Projections []ProjectProjection
}

// A ProjectClass is one of the project's own checks.
type ProjectClass struct {
	Name, Summary, Run string
	Plant              map[string]string // path to content: the defect that Run must catch
	Codes              []int             // the exit codes that mean findings
	Ratchet            bool
	Link               []string // ignored paths that a copy of the project must reach
	Timeout            time.Duration
	Line               int
}

// A ProjectProjection is a file that one of the project's commands prints.
type ProjectProjection struct {
	File, Run string
	Timeout   time.Duration
	Line      int
}

// DefaultConfig returns the config of a file that gives only its format.
func DefaultConfig() Config {
	return Config{Shape: Mount, Command: "coldstart", Budget: 4096, Timeout: 10 * time.Minute}
}

// Config reads config.yaml. Nothing can be judged without it, so its faults are
// plain errors (exit 2), never Problems. A missing file gives fs.ErrNotExist.
func (r *Root) Config() (Config, error) {
	raw, err := r.ReadUpTo(ConfigFile, MaxFrontMatterBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return DefaultConfig(), fmt.Errorf("%w; run `coldstart init` to restore it", err)
	}
	config := DefaultConfig()
	if err == nil {
		config, err = parseConfig(raw)
	}
	if problems := AsProblems(err); problems != nil {
		return DefaultConfig(), errors.New(problems.Error())
	}
	return config, err
}

func parseConfig(raw []byte) (Config, error) {
	source := &Source{Path: ConfigFile}
	config := DefaultConfig()
	text, err := Decode(ConfigFile, raw)
	if err != nil {
		return config, err
	}
	if line := ConflictLine(text); line > 0 {
		return config, Problems{ConflictProblem(ConfigFile, line)}
	}
	fields := ParseFields(source, text, 0)
	if format := fields.number("format"); format > Format {
		fields.complain("format", fmt.Sprintf("the record has format %d, and this Coldstart reads up to %d", format, Format), "upgrade Coldstart")
	} else if format == 0 && len(source.Problems) == 0 {
		fields.complain("format", "format is missing", fmt.Sprintf("add `format: %d`", Format))
	}
	if len(source.Problems) > 0 {
		return config, source.Problems
	}
	fields.allowOnly("format", "shape", "hosts", "command", "budget", "timeout", "classes", "projections")
	config.Shape = choice(fields, "shape", Mount, Harness)
	for _, host := range splitCommas(fields.List("hosts")) {
		if host = strings.ToLower(host); host != "none" && !slices.Contains(config.Hosts, host) {
			config.Hosts = append(config.Hosts, host)
		}
	}
	config.Command = cmp.Or(fields.Text("command"), config.Command)
	config.Budget = cmp.Or(fields.number("budget"), config.Budget)
	config.Timeout = fields.duration("timeout", config.Timeout)
	for _, entry := range fields.Entries("classes") {
		config.Classes = append(config.Classes, parseProjectClass(entry, config.Timeout))
	}
	for _, entry := range fields.Entries("projections") {
		projection := parseProjectProjection(entry, config.Timeout)
		if slices.ContainsFunc(config.Projections, func(p ProjectProjection) bool { return strings.EqualFold(p.File, projection.File) }) {
			entry.complain("file", "two projections write "+Quote(projection.File), "keep one of them")
		}
		config.Projections = append(config.Projections, projection)
	}
	return config, source.Problems.Err()
}

func parseProjectClass(entry Fields, timeout time.Duration) ProjectClass {
	entry.allowOnly("name", "summary", "run", "plant", "codes", "ratchet", "link", "timeout")
	entry.require("name", "summary", "run", "plant")
	class := ProjectClass{
		Name: entry.Text("name"), Summary: entry.Text("summary"), Run: entry.Text("run"),
		Plant: make(map[string]string), Ratchet: entry.flag("ratchet"),
		Timeout: entry.duration("timeout", timeout), Line: entry.Line("name"),
	}
	for name, content := range entry.texts("plant") {
		class.Plant[entry.projectPath("plant", name)] = content
	}
	for _, name := range entry.List("link") {
		class.Link = append(class.Link, entry.projectPath("link", name))
	}
	for _, text := range splitCommas(entry.List("codes")) {
		// From 126 up, the shell says that it could not run the command, or that a signal ended it.
		code, err := strconv.Atoi(text)
		if err != nil || code < 1 || code > 125 {
			entry.complain("codes", Quote(text)+" cannot be the exit code of a finding", "list numbers from 1 to 125")
		}
		class.Codes = append(class.Codes, code)
	}
	if class.Codes == nil {
		class.Codes = []int{1}
	}
	return class
}

func parseProjectProjection(entry Fields, timeout time.Duration) ProjectProjection {
	entry.allowOnly("file", "run", "timeout")
	entry.require("file", "run")
	projection := ProjectProjection{Run: entry.Text("run"), Timeout: entry.duration("timeout", timeout), Line: entry.Line("file")}
	if file := entry.Text("file"); file != "" {
		projection.File = entry.projectPath("file", file)
	}
	if InRecord(strings.ToLower(projection.File)) {
		entry.complain("file", Quote(projection.File)+" is inside the record", "generate it outside "+Dir)
	}
	return projection
}

// projectPath cleans a path that Coldstart will write to, or link.
func (f Fields) projectPath(key, typed string) string {
	name := CleanPath(typed)
	if first, _, _ := strings.Cut(name, "/"); Escapes(name) || name == "." || strings.EqualFold(first, ".git") {
		f.complain(key, Quote(typed)+" is not a path inside the project", "use a path relative to the root, outside .git")
	}
	return name
}

// splitCommas reads `a, b` as the list that was meant, for values that cannot hold a comma.
func splitCommas(values []string) []string {
	var parts []string
	for _, value := range values {
		for part := range strings.SplitSeq(value, ",") {
			if part = strings.TrimSpace(part); part != "" {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// SetHosts changes the hosts in config.yaml, and no other line.
func (w Writer) SetHosts(hosts []string) error {
	raw, err := w.Read(ConfigFile)
	if err != nil {
		return err
	}
	edited, err := setField(raw, "hosts", yamlList(hosts), func(text []byte) (Fields, int, error) {
		source := &Source{Path: ConfigFile}
		return ParseFields(source, text, 0), len(newLineEditor(text).lines) + 1, source.Problems.Err()
	})
	if err != nil {
		return err
	}
	return w.Write(ConfigFile, edited)
}
