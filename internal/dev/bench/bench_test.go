package bench

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

func TestWork_DoesItsJobAfterEveryReset(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the benchmark needs a Unix shell")
	}
	b := &bench{Options: Options{Progress: io.Discard}, dir: t.TempDir(), env: testbin.Env(t, t.TempDir())}
	dir, err := b.prepare(t.Context(), project{documents: 10, files: 3})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range recordWork() {
		if w.name == empty || w.name == lychee {
			continue
		}
		if _, err := b.rehearse(t.Context(), dir, w); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		if _, err := b.shell(t.Context(), dir, `test -z "$(git status --porcelain)"`); err != nil && !w.writes && w.before == "" {
			t.Errorf("%s writes, and is not reset between runs", w.name)
		}
	}
	if _, err := b.rehearse(t.Context(), dir, work{command: "coldstart hook claude tool", stdin: "{"}); err == nil {
		t.Error("a hook that failed would be timed")
	}
}

func TestPrepare_LeavesAStrangersFolderAlone(t *testing.T) {
	b := &bench{Options: Options{Progress: io.Discard}, dir: t.TempDir()}
	if err := os.MkdirAll(filepath.Join(b.dir, "documents-10", ".git"), 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := b.prepare(t.Context(), project{documents: 10}); err == nil || !strings.Contains(err.Error(), "documents-10") {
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
	for _, w := range selected(recordWork(), []string{"board", "hook open"}) {
		names = append(names, w.name)
	}
	if want := []string{empty, "hook open", verify, "board"}; !slices.Equal(names, want) {
		t.Errorf("selected %q, want %q", names, want)
	}
}

func TestReport_MarksEachTarget(t *testing.T) {
	var text strings.Builder
	report{sizes: []int{large, largest}, records: map[int]results{
		large: {
			empty: {Seconds: 0.001}, "look": {Seconds: 0.002}, lychee: {Seconds: 1}, "verifystrict": {Seconds: 0.65},
			verify: {Seconds: 0.5, Memory: []float64{90e6, 101e6}}, "board": {Seconds: 0.6, Memory: []float64{40e6}},
		},
		largest: {
			empty: {Seconds: 0.001}, "look": {Seconds: 0.0031}, lychee: {Seconds: 10}, "verifystrict": {Seconds: 6.75},
			verify: {Seconds: 6.5, Memory: []float64{900e6}}, "board": {Seconds: 6, Memory: []float64{400e6}},
		},
	}}.write(&text)
	for _, row := range []string{
		"| look | 3x empty Go program | 2.0 ms, 2.00x: met | 3.1 ms, 3.10x: **missed** |",
		"| verify | 0.5x lychee | 500 ms, 0.50x: met | 6,500 ms, 0.65x |",
		"| verifystrict | 200x empty Go program, beyond verify | 650 ms, 150.00x: met | 6,750 ms, 250.00x: **missed** |",
		"| board | 1x verify | 600 ms, 1.20x: **missed** | 6,000 ms, 0.92x: met |",
		"| verify | 12x | 13.0x: **missed** |",
		"| board | 12x | 10.0x: met |",
		"| verify | 101 MB of 100: **missed** | 900 MB |",
		"| board | 40 MB of 100: met | 400 MB |",
		"| lychee | 1,000 ms | 10,000 ms |",
	} {
		if !strings.Contains(text.String(), row+"\n") {
			t.Errorf("no row %s in\n%s", row, &text)
		}
	}
	if strings.Contains(text.String(), "Mage") {
		t.Error("there is a table for work that was not timed")
	}
}
