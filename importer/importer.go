package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/projections/edits"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
)

// A tool is one kind of source.
type tool struct {
	kind    string
	name    string
	places  []string // the folders or files in which a project keeps them, the usual place first
	expects string   // what a source holds, for when a folder has none
	read    func(*source) model

	takesFile  bool                             // the source may be one file
	configured func(project *store.Root) string // the place that a project's settings name; may be nil

	key          func(id string) string // makes one of the spellings of an id; nil if only letter case varies
	strictNeeds  bool                   // a dependency that cannot be resolved blocks its work
	partsInherit bool                   // a part waits for whatever its parent needs
}

func tools() []*tool {
	return []*tool{markdownPlans(), specKit(), openSpec(), kiro(), gsd(), taskMaster(), backlog(), beads(), adr()}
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
	Dir    string // the tool's folder or file, or a project that holds it; empty for this project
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
		return nil, fmt.Errorf("cannot import %s; the kinds are %s",
			phrase.Quote(options.Kind), phrase.List(Kinds(), len(known)))
	}
	source, err := openSource(ctx, root, known[i], options)
	if err != nil {
		return nil, err
	}
	defer source.root.Close() //nolint:errcheck // read only
	found, err := source.read(ctx)
	if err != nil {
		return nil, err
	}
	writer := &writer{model: found, source: source, root: root, report: source.report}
	if options.DryRun {
		_, err = writer.plan(ctx)
	} else {
		err = root.Update(ctx, func(locked store.Writer) error {
			changes, err := writer.plan(ctx)
			if err == nil {
				err = edits.Keep(locked, writer.maps...)
			}
			if err != nil {
				return err
			}
			return locked.WriteAll(changes...)
		})
	}
	return writer, err
}
