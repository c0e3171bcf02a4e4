//go:build unix

package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/git"
)

func TestCheckVersion_RefusesOnlyAnOldGit(t *testing.T) {
	for version, tooOld := range map[string]bool{
		"1.99.0": true, "2.9.5": true, "2.24.3 (Apple Git-128)": true,
		"2.25.1": false, "2.100.0": false, "2.47.1.windows.2": false, "3.0.0": false, "unknown": false,
	} {
		dir := t.TempDir()
		script := "#!/bin/sh\n[ \"$1\" = version ] || exit 129\necho 'git version " + version + "'\n"
		if err := os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", dir)
		if err := git.CheckVersion(t.Context()); (err != nil) != tooOld {
			t.Errorf("git %s: CheckVersion gives %v", version, err)
		}
		_, err := git.Repo(dir).Files(t.Context())
		if err == nil || strings.Contains(err.Error(), "put git 2.25 or later") != tooOld {
			t.Errorf("git %s: an unknown option gives %v", version, err)
		}
	}
}
