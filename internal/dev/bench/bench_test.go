package bench

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/dev/corpus"
	"github.com/coldstart/coldstart/internal/testbin"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

func TestWork_DoesItsJobAfterEveryReset(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the benchmark needs a Unix shell")
	}
	b := &bench{Options: Options{Progress: io.Discard}, dir: t.TempDir(), env: testbin.Env(t, t.TempDir())}
	dir, err := b.prepare(t.Context(), project{corpus.Shapes()[0], 10, 3})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range slices.Concat(turnWork(), readingWork(), changingWork(), upkeepWork()) {
		if w.name == empty || w.name == lychee {
			continue
		}
		if _, err := b.rehearse(t.Context(), dir, w, false); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		_, err := b.shell(t.Context(), dir, `test -z "$(git status --porcelain)"`)
		if err != nil && !w.writes && w.before == "" {
			t.Errorf("%s writes, and is not reset between runs", w.name)
		}
	}
	broken := work{command: "coldstart hook claude tool", stdin: "{"}
	if _, err := b.rehearse(t.Context(), dir, broken, false); err == nil {
		t.Error("a hook that failed would be timed")
	}
}

func TestPrepare_LeavesAStrangersFolderAlone(t *testing.T) {
	b := &bench{Options: Options{Progress: io.Discard}, dir: t.TempDir()}
	if err := os.MkdirAll(filepath.Join(b.dir, "mature-10-0", ".git"), 0o777); err != nil {
		t.Fatal(err)
	}
	_, err := b.prepare(t.Context(), project{corpus.Shapes()[0], 10, 0})
	if err == nil || !strings.Contains(err.Error(), "mature-10-0") {
		t.Errorf("prepare = %v", err)
	}
}

func TestRun_SaysWhatIsWrongBeforeItBuilds(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	err := Run(t.Context(), io.Discard, Options{Sizes: []int{10}, Only: []string{"look", "leap"}})
	for _, want := range []string{`"leap"`, "cargo install hyperfine lychee"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Run = %v, want %s", err, want)
		}
	}
}

func TestSelected_BringsThePeers(t *testing.T) {
	var names []string
	for _, w := range selected(slices.Concat(turnWork(), readingWork()), []string{"show", "hook open"}) {
		names = append(names, w.name)
	}
	if want := []string{empty, "hook open", verify, "show"}; !slices.Equal(names, want) {
		t.Errorf("selected %q, want %q", names, want)
	}
}

func TestReport_MarksEachMiss(t *testing.T) {
	var text strings.Builder
	shapes := corpus.Shapes()
	report(&text, suite{"Reading", readingWork()[:2], []project{{shapes[0], 1000, 0}, {shapes[1], 10, 0}}}, []results{
		{lychee: {Seconds: 1}, verify: {Seconds: 0.4, Memory: []float64{90e6, 101e6}}},
		{lychee: {Seconds: 0.01}, verify: {Seconds: 0.0041, Memory: []float64{9e6}}},
	})
	const want = `
## Reading

| Work | At most | mature, 1,000 | young, 10 | Memory |
|---|---|---|---|---|
| lychee |  | 1,000 ms | 10.0 ms |  |
| verify | 0.4x lychee | 400 ms (0.40x) | 4.1 ms (**0.41x**) | 101 MB |
`
	if text.String() != want {
		t.Errorf("the report is%s\nwant%s", &text, want)
	}
}
