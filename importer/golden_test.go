package importer_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/coldstart/coldstart/importer"
	"github.com/coldstart/coldstart/record/layout"
)

var update = flag.Bool("update", false, "rewrite testdata/*.golden")

func fixture(t failer, kind string) files {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + kind + ".txtar")
	source := files{}
	for _, file := range must(t, archive, err).Files {
		source[file.Name] = string(file.Data)
	}
	return source
}

// outcome imports a source, and returns the report and every new file as one text.
func outcome(t failer, kind string, source files) string {
	t.Helper()
	p := newProject(t, source)
	before := p.snapshot()
	report := p.run(kind)
	equal(t, "the malformed files", malformed(report), nil)
	var text strings.Builder
	fmt.Fprintf(&text, "%+v\nready: %s\n", report.Counts, report.Ready)
	for _, line := range slices.Concat(remarks(report.LeftOut), remarks(report.DeadLinks), remarks(report.Notes)) {
		fmt.Fprintln(&text, line)
	}
	after := p.snapshot()
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if _, was := before[name]; !was && !layout.IsMap(name) {
			fmt.Fprintf(&text, "-- %s --\n%s", name, after[name])
		}
	}
	return text.String()
}

func TestRun_MapsEachTool(t *testing.T) {
	for _, kind := range importer.Kinds() {
		t.Run(kind, func(t *testing.T) {
			got, golden := outcome(t, kind, fixture(t, kind)), "testdata/"+kind+".golden"
			if *update {
				must(t, 0, os.WriteFile(golden, []byte(got), 0o666))
			}
			want, err := os.ReadFile(golden)
			equal(t, golden, got, string(must(t, want, err)))
		})
	}
}

func TestRun_ReadsFilesAsWindowsSavesThem(t *testing.T) {
	for _, kind := range importer.Kinds() {
		t.Run(kind, func(t *testing.T) {
			source := fixture(t, kind)
			want := outcome(t, kind, source)
			for name, text := range source {
				if !slices.Contains([]string{".png", ".svg", ".txt"}, path.Ext(name)) { // assets are copied as they are
					source[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
				}
			}
			equal(t, "the outcome", outcome(t, kind, source), want)
		})
	}
}
