//go:build unix

package projections_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
)

func generator(file, run string) record.ProjectProjection {
	return record.ProjectProjection{File: file, Run: run, Line: 3}
}

func TestGenerate_ReturnsWhatTheCommandPrints(t *testing.T) {
	root := openRoot(t, hermetic.Files{"routes.txt": "GET /\n"})
	for run, want := range map[string]string{"echo noise >&2; cat routes.txt": "GET /\n", "true": ""} {
		got, err := projections.Generate(t.Context(), root, generator("docs/routes.md", run))
		if diff := cmp.Diff(projections.File{Path: "docs/routes.md", Content: []byte(want)}, got); diff != "" ||
			err != nil {
			t.Errorf("%s: error %v, file (-want +got):\n%s", run, err, diff)
		}
	}
}

func TestGenerate_GivesNoFileForAFailedGenerator(t *testing.T) {
	for name, test := range map[string]struct {
		run       string
		timeout   time.Duration
		treeFault bool
		says      string
	}{
		"fails":           {run: "echo half; echo no such table >&2; exit 3", treeFault: true, says: "exited 3"},
		"never stops":     {run: "yes", treeFault: true, says: "more than the limit"},
		"writes the file": {run: "echo x > out.md", treeFault: true, says: "printed nothing"},
		"is not there":    {run: "./no-such-generator", says: "exit 127"},
		"is killed":       {run: "echo half; sh -c 'kill -9 $$'", says: "killed"},
		"hangs":           {run: "echo half; sleep 60", timeout: 50 * time.Millisecond, says: "timed out"},
	} {
		projection := generator("out.md", test.run)
		projection.Timeout = test.timeout
		file, err := projections.Generate(t.Context(), openRoot(t), projection)
		if file.Path != "" {
			t.Errorf("%s: got a file of %d bytes", name, len(file.Content))
		}
		if err == nil || (problem.From(err) != nil) != test.treeFault ||
			!strings.Contains(err.Error(), test.says) ||
			!strings.HasPrefix(err.Error(), layout.ConfigFile+":3: the generator of out.md") {
			t.Errorf("%s: error %T %v", name, err, err)
		}
	}
}

func TestGenerate_QuotesWhyAGeneratorFailed(t *testing.T) {
	_, err := projections.Generate(t.Context(), openRoot(t), generator("a.md", "echo no such table >&2; exit 1"))
	if problems := problem.From(err); len(problems) != 1 || problems[0].Detail != "no such table" {
		t.Errorf("problems %#v", problems)
	}
}

func TestGenerate_RefusesALinkedFileBeforeRunning(t *testing.T) {
	for _, target := range []string{t.TempDir(), layout.Dir, ".git"} {
		root := openRoot(t)
		if err := os.Symlink(target, root.Abs("docs")); err != nil {
			t.Fatal(err)
		}
		file, err := projections.Generate(t.Context(), root, generator("docs/PROGRESS.md", "touch ran"))
		if _, ran := root.Stat("ran"); file.Path != "" || problem.From(err) == nil || ran == nil {
			t.Errorf("docs -> %s: file %v, error %v", target, file, err)
		}
	}
}

func TestGenerate_NeverReplacesAFileWithWhatIsNotItsContent(t *testing.T) {
	for run, says := range map[string]string{
		"echo real >out.md; echo npm banner": "wrote the file itself",
		"echo real >out.md":                  "wrote the file itself",
		"true":                               "would empty the file",
		"echo new | tee out.md":              "",
	} {
		root := openRoot(t, hermetic.Files{"out.md": "real\n"})
		if err := os.Chtimes(root.Abs("out.md"), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
		file, err := projections.Generate(t.Context(), root, generator("out.md", run))
		if problems := problem.From(err); says == "" && string(file.Content) != "new\n" || says != "" &&
			!strings.Contains(problems.Error(), says) {
			t.Errorf("%s: content %q, error %v", run, file.Content, err)
		}
	}
}
