//go:build linux || darwin

package mirror_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/coldstart/coldstart/hermetic/mirror"
)

func TestSync_SeesAnEditThatKeepsSizeAndTime(t *testing.T) {
	t.Parallel()
	source, m := filepath.Join(t.TempDir(), "a"), mirror.Mirror{Dir: t.TempDir()}
	packed := time.Date(1985, 10, 26, 0, 0, 0, 0, time.UTC)
	for _, step := range []struct{ edited, content, want string }{
		{source, "1.0", "1.0"},
		{source, "1.1", "1.1"},
		{filepath.Join(m.Dir, "a"), "1.2", "1.1"},
	} {
		time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
		err := os.WriteFile(step.edited, []byte(step.content), 0o644)
		err = errors.Join(err, os.Chtimes(step.edited, packed, packed))
		file, unread := mirror.CopyOf(source)
		if err := errors.Join(err, unread, m.Sync(t.Context(), map[string]mirror.File{"a": file})); err != nil {
			t.Fatal(err)
		}
		if got := held(t, m.Dir)["a"]; got != step.want {
			t.Errorf("the copy holds %s, want %s", got, step.want)
		}
	}
}
