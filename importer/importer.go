package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

// A tool is one kind of source.
type tool struct {
	kind    string
	name    string
	folders []string // where the tool keeps its files in a project, the usual place first
	expects string   // what a source holds, for when a folder has none
	read    func(*source) model
}

func tools() []*tool {
	return []*tool{
		{"speckit", "Spec Kit", []string{"specs", ".specify/specs"}, "folders with a spec.md, plan.md or tasks.md", readSpecKit},
		{"openspec", "OpenSpec", []string{"openspec"}, "a changes or specs folder", readOpenSpec},
		{"backlog", "Backlog.md", []string{"backlog", ".backlog"}, "a tasks, completed, drafts or decisions folder", readBacklog},
		{"beads", "Beads", []string{".beads"}, "the issues.jsonl that `bd export -o .beads/issues.jsonl` writes", readBeads},
		{"adr", "ADR", []string{
			"docs/decisions", "docs/adr", "docs/adrs", "doc/adr", "doc/decisions",
			"docs/architecture/decisions", "doc/architecture/decisions", "docs/architecture/adr", "adr", "adrs", "decisions",
		}, "Markdown files such as 0001-use-postgres.md", readADRs},
	}
}

// Kinds returns the kinds of source that Run takes.
func Kinds() []string {
	var kinds []string
	for _, tool := range tools() {
		kinds = append(kinds, tool.kind)
	}
	return kinds
}

// Options say what to import.
type Options struct {
	Kind   string
	Dir    string // the tool's folder or a project that holds it; empty for this project
	DryRun bool
	Now    time.Time // for the close records
}

// Run imports a source into root. A malformed source file is no error: it is in
// the report, and the rest is imported.
func Run(ctx context.Context, root *store.Root, options Options) (*Report, error) {
	w, err := run(ctx, root, options)
	if err != nil {
		return nil, err
	}
	w.report.sort()
	return w.report, nil
}

func run(ctx context.Context, root *store.Root, options Options) (*writer, error) {
	known := tools()
	i := slices.IndexFunc(known, func(tool *tool) bool { return strings.EqualFold(tool.kind, options.Kind) })
	if i < 0 {
		return nil, fmt.Errorf("cannot import %s; the kinds are %s", phrase.Quote(options.Kind), phrase.List(Kinds(), len(known)))
	}
	report := newReport(known[i], options.DryRun)
	source, err := openSource(ctx, root, known[i], options.Dir, report)
	if err != nil {
		return nil, err
	}
	defer source.root.Close() //nolint:errcheck // read only
	found, err := source.read(ctx)
	if err != nil {
		return nil, err
	}
	writer := &writer{model: found, source: source, root: root, report: report, now: options.Now}
	if options.DryRun {
		_, err = writer.plan(ctx)
	} else {
		err = root.Update(ctx, func(locked store.Writer) error {
			changes, err := writer.plan(ctx)
			if err != nil {
				return err
			}
			return locked.WriteAll(changes...)
		})
	}
	return writer, err
}
