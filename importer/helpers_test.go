package importer_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/importer"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

type files = hermetic.Files

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// A project is a temporary mount with a source in it.
type project struct {
	t    failer
	tree *hermetic.Tree
	root *store.Root
}

func must[T any](t failer, value T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return value
}

func newTree(t failer, layers ...files) *hermetic.Tree {
	t.Helper()
	tree, err := hermetic.New(layers...)
	t.Cleanup(func() { _ = must(t, tree, err).Close() })
	return must(t, tree, err)
}

func newProject(t failer, source files) *project {
	t.Helper()
	mount := files{}
	for _, file := range projections.Mount(nil) {
		if !strings.HasPrefix(file.Path, layout.DockDir) && !strings.HasPrefix(file.Path, layout.RulesDir) {
			mount[file.Path] = string(file.Content)
		}
	}
	tree := newTree(t, mount, source)
	root, err := store.Open(tree.Dir)
	p := &project{t, tree, must(t, root, err)}
	t.Cleanup(func() { _ = root.Close() })
	return p
}

func (p *project) try(options importer.Options) (*importer.Report, error) {
	options.Now = time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)
	return importer.Run(context.Background(), p.root, options)
}

// run imports, and holds the result to what is true of every import: it verifies
// with no warning, the source is untouched, and a second run changes nothing.
func (p *project) run(kind string, dir ...string) *importer.Report {
	p.t.Helper()
	options := importer.Options{Kind: kind, Dir: strings.Join(dir, "")}
	before := p.snapshot()
	report, err := p.try(options)
	must(p.t, report, err)
	after := p.snapshot()
	for name, content := range before {
		if after[name] != content && !layout.IsMap(name) && !strings.HasSuffix(name, kind+".tsv") {
			p.t.Fatalf("the import changed %s", name)
		}
	}
	for name := range after {
		if _, was := before[name]; !was && !layout.InRecord(name) {
			p.t.Fatalf("the import wrote %s", name)
		}
	}
	passes(p.t, checks.Verify(context.Background(), p.root.Dir, classes.Roster, checks.Options{}), p.load())
	again, err := p.try(options)
	equal(p.t, "what a second run imports", len(must(p.t, again, err).Imported), 0)
	equal(p.t, "the tree after a second run", p.snapshot(), after)
	return report
}

func passes(t failer, receipt checks.Receipt, tree *record.Tree) {
	t.Helper()
	for _, class := range receipt.Classes {
		for _, finding := range class.Findings {
			t.Fatalf("%s: %+v\n%s", class.Name, finding, textOf(tree, finding.Path))
		}
	}
	equal(t, "the exit of verify", receipt.Exit, 0)
}

// textOf is for a failure's message, so a file that cannot be read is empty.
func textOf(tree *record.Tree, name string) []byte {
	text, _ := tree.ReadGenerated(name)
	return text
}

func (p *project) write(changes files) {
	p.t.Helper()
	must(p.t, 0, p.tree.Write(changes))
}

func (p *project) snapshot() files {
	p.t.Helper()
	all := files{}
	err := fs.WalkDir(p.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(name, layout.LocalDir) {
			return err
		}
		content, err := os.ReadFile(filepath.Join(p.root.Dir, name))
		all[name] = string(content)
		return err
	})
	return must(p.t, all, err)
}

func (p *project) load() *record.Tree {
	p.t.Helper()
	tree, err := record.Load(context.Background(), p.root)
	return must(p.t, tree, err)
}

func (p *project) card(slug string) *card.Card {
	p.t.Helper()
	card, err := card.Read(p.root, slug)
	if err != nil {
		p.t.Fatalf("%v; the tree holds %q", err, slices.Sorted(maps.Keys(p.snapshot())))
	}
	return card
}

func (p *project) holds(name string, wanted ...string) {
	p.t.Helper()
	text, ok := p.snapshot()[name]
	for _, want := range wanted {
		if !ok || !strings.Contains(text, want) {
			p.t.Fatalf("%s lacks %q:\n%s", name, want, text)
		}
	}
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func remarks(list []importer.Remark) []string {
	var lines []string
	for _, remark := range list {
		lines = append(lines, problem.Problem{Path: remark.Path, Line: remark.Line}.Place()+": "+remark.Message)
	}
	return lines
}

func malformed(report *importer.Report) []string {
	var places []string
	for _, problem := range report.Malformed {
		places = append(places, problem.Place())
	}
	return places
}

// task returns a Backlog.md task with that id, further front matter and text.
func task(id, fields, text string) string {
	return "---\nid: " + id + "\ntitle: T\n" + fields + "\n---\n" + text
}
