package proof_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/coldstart/coldstart/internal/testbin"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// TestStories plays each file of each archive in testdata/: a shell script that
// drives the real binary and real git, with the commands of testdata/commands.sh.
func TestStories(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no stories")
	}
	goEnv := testbin.GoEnv(t)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, story := range archive.Files {
			t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+story.Name, func(t *testing.T) {
				t.Parallel()
				play(t, string(archive.Comment)+string(story.Data), goEnv...)
			})
		}
	}
}

// play runs a script in an empty folder. It passes if every command does.
func play(t *testing.T, script string, env ...string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	commands, err := os.ReadFile("testdata/commands.sh")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "sh", "-ec", string(commands)+script)
	command.Dir = t.TempDir()
	command.Env = slices.Concat(testbin.Env(t, t.TempDir()), env, []string{"TOP=" + command.Dir})
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s\nthe script:\n%s", err, output, script)
	}
}
