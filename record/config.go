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

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// Format is the version of the record's files that this build writes. It reads every earlier one.
const Format = 2

// A Shape says how much of the project the record answers for.
type Shape string

// The shapes.
const (
	Mount   Shape = "mount"   // only .coldstart/ is judged
	Harness Shape = "harness" // every file that git does not ignore is
)

// Config is config.yaml, with defaults filled in.
type Config struct {
	Format      int
	Shape       Shape
	Hosts       []string // in lower case; the hosts package knows which exist
	Command     string   // how this project calls Coldstart from a shell
	Budget      int      // of always-loaded bytes
	Timeout     time.Duration
	Tests       []string // globs of more test files; one that starts with ! names code
	Link        []string // ignored paths that the proof's copy needs
	Setup       string   // a command that prepares the proof's copy for a run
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
	return Config{Format: Format, Shape: Mount, Command: "coldstart", Budget: 4096, Timeout: 10 * time.Minute}
}

// ReadConfig reads config.yaml. Nothing can be judged without it, so its faults are
// plain errors (exit 2), never Problems. A missing file gives fs.ErrNotExist.
func ReadConfig(r *store.Root) (Config, error) {
	raw, err := r.ReadUpTo(layout.ConfigFile, frontmatter.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return DefaultConfig(), fmt.Errorf("%w; run `coldstart init` to restore it", err)
	}
	config := DefaultConfig()
	if err == nil {
		config, err = parseConfig(raw)
	}
	if problems := problem.From(err); problems != nil {
		return DefaultConfig(), errors.New(problems.Error())
	}
	return config, err
}

func parseConfig(raw []byte) (Config, error) {
	source := &problem.Source{Path: layout.ConfigFile}
	config := DefaultConfig()
	text, err := textfile.Decode(layout.ConfigFile, raw)
	if err != nil {
		return config, err
	}
	if line := textfile.ConflictLine(text); line > 0 {
		return config, problem.List{frontmatter.ConflictProblem(layout.ConfigFile, line)}
	}
	fields := frontmatter.ParseFields(source, text, 0)
	if format := fields.Number("format"); format > Format {
		fields.Reject("format",
			fmt.Sprintf("the record has format %d, and this Coldstart reads up to %d", format, Format),
			"upgrade Coldstart")
	} else if format == 0 && len(source.Problems) == 0 {
		fields.Reject("format", "format is missing", fmt.Sprintf("add `format: %d`", Format))
	}
	if len(source.Problems) > 0 {
		return config, source.Problems
	}
	fields.AllowOnly("format", "shape", "hosts", "command", "budget", "timeout", "tests", "link", "setup",
		"classes", "projections")
	config.Format = fields.Number("format")
	config.Shape = frontmatter.Choice(fields, "shape", Mount, Harness)
	for _, host := range frontmatter.SplitCommas(fields.List("hosts")) {
		if host = strings.ToLower(host); host != "none" && !slices.Contains(config.Hosts, host) {
			config.Hosts = append(config.Hosts, host)
		}
	}
	config.Command = cmp.Or(fields.Text("command"), config.Command)
	if strings.Contains(config.Command, "\u00a0") { // every hook would fail, and hooks fail silently
		fields.Reject("command", "command has a no-break space, which is no space to a shell", "type a plain space")
	}
	config.Budget = cmp.Or(fields.Number("budget"), config.Budget)
	config.Timeout = fields.Duration("timeout", config.Timeout)
	config.Tests, config.Link, config.Setup = parseTests(fields), parseLink(fields), fields.Text("setup")
	for _, entry := range fields.Entries("classes") {
		config.Classes = append(config.Classes, parseProjectClass(entry, config.Timeout))
	}
	for _, entry := range fields.Entries("projections") {
		projection := parseProjectProjection(entry, config.Timeout)
		hasItsFile := func(p ProjectProjection) bool { return strings.EqualFold(p.File, projection.File) }
		if slices.ContainsFunc(config.Projections, hasItsFile) {
			entry.Reject("file", "two projections write "+phrase.Quote(projection.File), "keep one of them")
		}
		config.Projections = append(config.Projections, projection)
	}
	return config, source.Problems.Err()
}

func parseTests(fields frontmatter.Fields) (globs []string) {
	for _, typed := range fields.List("tests") {
		pattern, isCode := strings.CutPrefix(typed, "!")
		pattern = glob.Clean(pattern)
		if message, fix := glob.Fault(pattern); message != "" {
			fields.Reject("tests", message, fix)
		}
		if isCode {
			pattern = "!" + pattern
		}
		globs = append(globs, pattern)
	}
	return globs
}

func parseLink(fields frontmatter.Fields) (paths []string) {
	for _, name := range fields.List("link") {
		paths = append(paths, fields.ProjectPath("link", name))
	}
	return paths
}

func parseProjectClass(entry frontmatter.Fields, timeout time.Duration) ProjectClass {
	entry.AllowOnly("name", "summary", "run", "plant", "codes", "ratchet", "link", "timeout")
	entry.Require("name", "summary", "run", "plant")
	class := ProjectClass{
		Name: entry.Text("name"), Summary: entry.Text("summary"), Run: entry.Text("run"),
		Plant: make(map[string]string), Ratchet: entry.Flag("ratchet"),
		Timeout: entry.Duration("timeout", timeout), Line: entry.Line("name"),
	}
	for name, content := range entry.Texts("plant") {
		class.Plant[entry.ProjectPath("plant", name)] = content
	}
	class.Link = parseLink(entry)
	for _, text := range frontmatter.SplitCommas(entry.List("codes")) {
		// From 126 up, the shell says that it could not run the command, or that a signal ended it.
		code, err := strconv.Atoi(text)
		if err != nil || code < 1 || code > 125 {
			entry.Reject("codes", phrase.Quote(text)+" cannot be the exit code of a finding",
				"list numbers from 1 to 125")
		}
		class.Codes = append(class.Codes, code)
	}
	if class.Codes == nil {
		class.Codes = []int{1}
	}
	return class
}

func parseProjectProjection(entry frontmatter.Fields, timeout time.Duration) ProjectProjection {
	entry.AllowOnly("file", "run", "timeout")
	entry.Require("file", "run")
	projection := ProjectProjection{
		Run: entry.Text("run"), Timeout: entry.Duration("timeout", timeout), Line: entry.Line("file"),
	}
	if file := entry.Text("file"); file != "" {
		projection.File = entry.ProjectPath("file", file)
	}
	if layout.InRecord(strings.ToLower(projection.File)) {
		entry.Reject("file", phrase.Quote(projection.File)+" is inside the record", "generate it outside "+layout.Dir)
	}
	return projection
}

// SetHosts changes the hosts in config.yaml, and no other line.
func SetHosts(w store.Writer, hosts []string) error {
	return setConfig(w, "hosts", frontmatter.YAMLList(hosts))
}

// SetFormat marks the record as being of the present format.
func SetFormat(w store.Writer) error { return setConfig(w, "format", strconv.Itoa(Format)) }

func setConfig(w store.Writer, key, value string) error {
	raw, err := w.Read(layout.ConfigFile)
	if err != nil {
		return err
	}
	edited, err := frontmatter.SetField(raw, key, value, func(text []byte) (frontmatter.Fields, int, error) {
		source := &problem.Source{Path: layout.ConfigFile}
		return frontmatter.ParseFields(source, text, 0), textfile.NewEditor(text).Count() + 1, source.Problems.Err()
	})
	if err != nil {
		return err
	}
	return w.Write(layout.ConfigFile, edited)
}
