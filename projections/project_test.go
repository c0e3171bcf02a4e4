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
)

// generators returns a config in which each command prints the file before it.
func generators(fileThenRun ...string) record.Config {
	var config record.Config
	for i := 0; i < len(fileThenRun); i += 2 {
		config.Projections = append(config.Projections, record.ProjectProjection{File: fileThenRun[i], Run: fileThenRun[i+1], Line: 3 + i})
	}
	return config
}

func TestProject_ReturnsWhatEachCommandPrints(t *testing.T) {
	root := openRoot(t, hermetic.Files{"routes.txt": "GET /\n"})
	got, err := projections.Project(t.Context(), root, generators("docs/routes.md", "echo noise >&2; cat routes.txt", "empty.txt", "true"))
	want := []projections.File{{Path: "docs/routes.md", Content: []byte("GET /\n")}, {Path: "empty.txt", Content: []byte{}}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v, files (-want +got):\n%s", err, diff)
	}
}

func TestProject_GivesNoFileForAFailedGenerator(t *testing.T) {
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
		"is killed":       {run: "echo half; kill -9 $$", says: "killed"},
		"hangs":           {run: "echo half; sleep 60", timeout: 50 * time.Millisecond, says: "timed out"},
	} {
		config := generators("out.md", test.run, "other.md", "echo fine")
		config.Projections[0].Timeout = test.timeout
		files, err := projections.Project(t.Context(), openRoot(t), config)
		if diff := cmp.Diff(hermetic.Files{"other.md": "fine\n"}, asFiles(files)); diff != "" {
			t.Errorf("%s: files (-want +got):\n%.200s", name, diff)
		}
		if err == nil || (record.AsProblems(err) != nil) != test.treeFault ||
			!strings.Contains(err.Error(), test.says) || !strings.HasPrefix(err.Error(), record.ConfigFile+":3: the generator of out.md") {
			t.Errorf("%s: error %T %v", name, err, err)
		}
	}
}

func TestProject_QuotesWhyAGeneratorFailed(t *testing.T) {
	_, err := projections.Project(t.Context(), openRoot(t), generators("a.md", "echo no such table >&2; exit 1"))
	if problems := record.AsProblems(err); len(problems) != 1 || problems[0].Detail != "no such table" {
		t.Errorf("problems %#v", problems)
	}
}

func TestProject_BrokenOutranksFailed(t *testing.T) {
	_, err := projections.Project(t.Context(), openRoot(t), generators("a.md", "exit 1", "b.md", "exit 127"))
	if err == nil || record.AsProblems(err) != nil || !strings.Contains(err.Error(), "a.md") || !strings.Contains(err.Error(), "b.md") {
		t.Errorf("error %T %v", err, err)
	}
}

func TestProject_RefusesALinkedFileBeforeRunning(t *testing.T) {
	for _, target := range []string{t.TempDir(), record.Dir, ".git"} {
		root := openRoot(t)
		if err := os.Symlink(target, root.Abs("docs")); err != nil {
			t.Fatal(err)
		}
		files, err := projections.Project(t.Context(), root, generators("docs/PROGRESS.md", "touch ran"))
		if _, ran := root.Stat("ran"); files != nil || record.AsProblems(err) == nil || ran == nil {
			t.Errorf("docs -> %s: files %v, error %v", target, files, err)
		}
	}
}

func TestGenerate_NeverReplacesAFileWithWhatIsNotItsContent(t *testing.T) {
	for run, says := range map[string]string{
		"echo real >out.md; echo npm banner": "wrote the file itself",
		"echo real >out.md":                  "wrote the file itself",
		"no-such-generator | sort":           "would empty the file",
		"echo new | tee out.md":              "",
	} {
		root := openRoot(t, hermetic.Files{"out.md": "real\n"})
		if err := os.Chtimes(root.Abs("out.md"), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
		file, err := projections.Generate(t.Context(), root, record.ProjectProjection{File: "out.md", Run: run})
		if problems := record.AsProblems(err); says == "" && string(file.Content) != "new\n" || says != "" && !strings.Contains(problems.Error(), says) {
			t.Errorf("%s: content %q, error %v", run, file.Content, err)
		}
	}
}
