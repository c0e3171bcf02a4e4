package corpus_test

import (
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/internal/dev/corpus"
	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

func generate(tb testing.TB, shape corpus.Shape, documents int, seed uint64) *store.Root {
	tb.Helper()
	dir := tb.TempDir()
	if err := corpus.Write(tb.Context(), dir, shape, documents, seed); err != nil {
		tb.Fatal(err)
	}
	root, err := store.Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = root.Close() })
	return root
}

// generated returns the sections', decisions' and notes' files, without their maps.
func generated(t *testing.T, root *store.Root) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, dir := range []string{layout.SectionsDir, layout.DecisionsDir, layout.NotesDir} {
		err := fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || layout.IsMap(name) {
				return err
			}
			content, err := root.Read(name)
			files[name] = string(content)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestWrite_PassesStrictVerificationAndResumes(t *testing.T) {
	for seed, documents := range []int{1, 10, 200, 200} {
		root := generate(t, corpus.Shapes()[seed%2], documents, uint64(seed))
		receipt := checks.Verify(t.Context(), root.Dir, classes.Roster, checks.Options{Strict: true})
		if receipt.Exit != 0 {
			t.Errorf("%d documents: %+v", documents, receipt)
		}
		if announcement, err := session.Look(t.Context(), root); err != nil || announcement.State != session.Resumable {
			t.Errorf("%d documents: look says %+v, %v", documents, announcement, err)
		}
	}
}

func TestWrite_HasTheStatedShape(t *testing.T) {
	const count = 200
	for i, want := range []struct{ bytes, leastOpen, mostOpen int }{{2050, 5, 25}, {5000, 110, 140}} {
		shape := corpus.Shapes()[i]
		var documents, size, fragments, open int
		for name, text := range generated(t, generate(t, shape, count, 1)) {
			if !layout.IsMarkdown(name) {
				continue
			}
			documents, size, fragments = documents+1, size+len(text), fragments+strings.Count(text, ".md#")
			if strings.Contains(text, "- [ ]") {
				open++
			}
			if links := strings.Count(text, "]("); links != 5 {
				t.Errorf("%s has %d links", name, links)
			}
		}
		mean := size / documents
		if documents != count || mean < want.bytes*9/10 || mean > want.bytes*11/10 || fragments < count ||
			open < want.leastOpen || open > want.mostOpen {
			t.Errorf("%s: %d documents of %d bytes, with %d fragments and %d open cards",
				shape.Name, documents, mean, fragments, open)
		}
	}
}

func TestWrite_DependsOnlyOnItsSeed(t *testing.T) {
	first := generated(t, generate(t, corpus.Shapes()[0], 30, 1))
	if !maps.Equal(first, generated(t, generate(t, corpus.Shapes()[0], 30, 1))) {
		t.Error("one seed gave two records")
	}
	if maps.Equal(first, generated(t, generate(t, corpus.Shapes()[0], 30, 2))) {
		t.Error("two seeds gave one record")
	}
}

func benchmark(b *testing.B, work func(*testing.B, *store.Root)) {
	b.Helper()
	for _, shape := range corpus.Shapes() {
		b.Run(shape.Name, func(b *testing.B) {
			root := generate(b, shape, 1000, 1)
			b.ReportAllocs()
			for b.Loop() {
				work(b, root)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	benchmark(b, func(b *testing.B, root *store.Root) {
		b.Helper()
		if _, err := record.Load(b.Context(), root); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkVerify(b *testing.B) {
	benchmark(b, func(b *testing.B, root *store.Root) {
		b.Helper()
		if receipt := checks.Verify(b.Context(), root.Dir, classes.Roster, checks.Options{}); receipt.Exit != 0 {
			b.Fatalf("%+v", receipt)
		}
	})
}
