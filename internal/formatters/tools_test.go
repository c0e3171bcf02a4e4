// Package formatters_test holds what Coldstart writes to the defaults of Prettier
// and markdownlint. Its tests are skipped unless those are on the PATH.
package formatters_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/record/recordtest"
)

const (
	prettier     = "prettier"
	markdownlint = "markdownlint-cli2"
)

func needTools(t *testing.T) {
	t.Helper()
	for _, tool := range []string{prettier, markdownlint} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(tool, "is not installed")
		}
	}
}

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s %q: %v\n%s", program, args, err, out)
	}
}

// format returns the files as Prettier rewrites them.
func format(t *testing.T, files recordtest.Files) recordtest.Files {
	t.Helper()
	dir := t.TempDir()
	recordtest.Put(t, dir, files)
	run(t, dir, prettier, "--no-config", "--write", ".")
	formatted := recordtest.Files{}
	for name := range files {
		content, err := os.ReadFile(filepath.Join(dir, name))
		recordtest.Must(t, err)
		formatted[name] = string(content)
	}
	return formatted
}

// wantClean expects that Prettier changes none of the files, and that
// markdownlint objects to nothing in them but the length of lines.
func wantClean(t *testing.T, files recordtest.Files) {
	t.Helper()
	for name, formatted := range format(t, files) {
		if diff := cmp.Diff(files[name], formatted); diff != "" {
			t.Errorf("Prettier changes %s:\n%s", name, diff)
		}
	}
	dir := t.TempDir()
	recordtest.Put(t, dir, files)
	recordtest.Put(t, dir, recordtest.Files{".markdownlint.json": `{"line-length": false}`})
	run(t, dir, markdownlint, "**/*.md")
}
