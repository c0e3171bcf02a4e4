package counts_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/session/proof/counts"
)

type sample struct {
	name, output string
	want         counts.Counts
}

func samples(t *testing.T) []sample {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/runners.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	var all []sample
	for _, file := range archive.Files {
		s := sample{output: string(file.Data)}
		if _, err := fmt.Sscan(file.Name, &s.name, &s.want.Passed, &s.want.Failed, &s.want.Skipped); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func watch(output string) (counts.Counts, bool) {
	var watcher counts.Watcher
	fmt.Fprint(&watcher, output)
	return watcher.Counts()
}

func TestWatcher_ReadsRealRunners(t *testing.T) {
	for _, s := range samples(t) {
		crlf, unended := strings.ReplaceAll(s.output, "\n", "\r\n"), strings.TrimRight(s.output, "\n")
		for _, output := range []string{s.output, crlf, unended} {
			if got, ok := watch(output); got != s.want || !ok {
				t.Errorf("%s: got %+v, %t; want %+v", s.name, got, ok, s.want)
			}
		}
	}
}

func TestWatcher_SumsRunnersHoweverTheOutputIsSplit(t *testing.T) {
	all := samples(t)
	rapid.Check(t, func(t *rapid.T) {
		var want counts.Counts
		var output []byte
		for _, s := range rapid.SliceOfN(rapid.SampledFrom(all), 1, 4).Draw(t, "runs") {
			output = append(output, s.output...)
			want.Passed += s.want.Passed
			want.Failed += s.want.Failed
			want.Skipped += s.want.Skipped
		}
		var watcher counts.Watcher
		for chunk := range slices.Chunk(output, rapid.IntRange(1, 200).Draw(t, "size")) {
			_, _ = watcher.Write(chunk)
		}
		if got, _ := watcher.Counts(); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestWatcher_TakesNothingElseForASummary(t *testing.T) {
	for _, output := range []string{
		"", "ok", "OK", "PASS", "FAIL", "ok 1", "1..0", "1..10", "1..3\nok 1", "0 passed", "Tests: 0", "  3 pending",
		"2 warnings in 0.31s", "=== 1 error in 0.31s ===", "3 skipped in 0.02s", "5 tests collected in 0.00s",
		"Ran 0 tests in 0.000s\nmigrating\nOK", "# pass 0\n# duration_ms 3", "--- SKIP: TestA (0.00s)",
		`{"Action":"skip"}`, "?? new.go", "ok  \tall good", "docs/a.md:3:  0 passing (1ms)",
		strings.Repeat("x", 1<<20) + "  0 passing (1ms)",
	} {
		if got, ok := watch(output); ok {
			t.Errorf("%.40q reads as %+v", output, got)
		}
	}
}

func TestWatcher_CountsNoTestTwiceAndNoFileAsATest(t *testing.T) {
	const figures = "ℹ tests 1\nℹ pass 1\nℹ duration_ms 9\n"
	for output, want := range map[string]counts.Counts{
		"1 passed, 1 error in 0.02s":                     {Passed: 1},
		"Ran 1 test in 0.001s\n\nFAILED (failures=3)":    {Failed: 1},
		"1..2\nok 1 a\nok 2 b # skip\n1..1\nnot ok 1 c":  {Passed: 1, Failed: 1, Skipped: 1},
		"✔ test/a.js (1ms)\n" + figures:                  {},
		"✔ index.js (1ms)\n" + figures:                   {Passed: 1},
		"  ✔ works (1ms)\n✔ a.test.js (1ms)\n" + figures: {Passed: 1},
	} {
		if got, ok := watch(output); got != want || !ok {
			t.Errorf("%q: got %+v, %t; want %+v", output, got, ok, want)
		}
	}
}

func TestWatcher_SeesWhatAPipeHides(t *testing.T) {
	const last = "?   \tm/b\t[no test files]\n"
	var watcher counts.Watcher
	fmt.Fprint(watcher.Piped(), "ok  \tm/a\t0.1s\n"+last)
	fmt.Fprint(&watcher, last)
	if got, _ := watcher.Counts(); got != (counts.Counts{Passed: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestWatcher_PassesOnPlainText(t *testing.T) {
	var plain strings.Builder
	watcher := counts.Watcher{Plain: &plain}
	fmt.Fprint(&watcher, "=== RUN   TestA\r\n--- PASS: TestA (0.00s)\n\x1b[1;31mwrong\x1b[0m\r\n\nend")
	watcher.Counts()
	if got := plain.String(); got != "wrong\n\nend\n" {
		t.Errorf("got %q", got)
	}
}

func TestEnv_RevealsASkippedGoTest(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":    "module m\n",
		"m_test.go": "//go:build saved\n\npackage m\nimport \"testing\"\nfunc TestOnly(t *testing.T) { t.Skip() }\n",
		"settings":  "GOFLAGS=-tags=saved\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOENV", filepath.Join(dir, "settings"))
	var watcher counts.Watcher
	var output strings.Builder
	test := exec.CommandContext(t.Context(), "go", "test", "-vet=off", ".")
	test.Dir, test.Stdout = dir, io.MultiWriter(&watcher, &output)
	test.Env = append(os.Environ(), counts.Env(t.Context())...)
	err := test.Run()
	if got, _ := watcher.Counts(); err != nil || got != (counts.Counts{Skipped: 1}) {
		t.Errorf("got %+v, %v from\n%s", got, err, &output)
	}
}
