package cli_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/internal/testbin"
)

// TestTutorial runs the page's commands in order. Each line shown below a
// command must be in its output, and only a refused close may fail.
func TestTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	steps := []string{"git init -q\n"}
	for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		steps = append(steps, strings.Split(strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ")[1:]...)
	}
	if len(steps) < 10 {
		t.Fatalf("found only %d commands", len(steps))
	}
	dir, env := t.TempDir(), append(testbin.Env(t, t.TempDir()), testbin.GoEnv(t)...)
	for _, step := range steps {
		line, shown, _ := strings.Cut(step, "\n")
		command := exec.Command("sh", "-c", line)
		command.Dir, command.Env = dir, env
		output, err := command.CombinedOutput()
		if (err != nil) != strings.HasPrefix(shown, "Not closed") {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
		for want := range strings.Lines(shown) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(want, "\n")), "…", ".*")
			if !regexp.MustCompile("(?m)^" + pattern + "$").Match(output) {
				t.Fatalf("%s did not print %q:\n%s", line, want, output)
			}
		}
	}
}
