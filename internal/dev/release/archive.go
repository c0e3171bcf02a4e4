package release

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"
)

// archive builds one platform's binary in the folder work, and packs it.
// The name holds no revision, so that each release replaces the last one's files.
func (s Source) archive(ctx context.Context, platform Platform, work string) (name string, content []byte, err error) {
	binary, extension, pack := "coldstart", "tar.gz", packTar
	if platform.OS == "windows" {
		binary, extension, pack = "coldstart.exe", "zip", packZip
	}
	built := filepath.Join(work, binary)
	if err := s.Build(ctx, Program, platform, built); err != nil {
		return "", nil, err
	}
	code, err := os.ReadFile(built)
	if err != nil {
		return "", nil, err
	}
	// In memory, the file has no owner, and no time or mode but the one given here.
	fixedTime := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	files := fstest.MapFS{binary: {Data: code, Mode: 0o755, ModTime: fixedTime}}
	var packed bytes.Buffer
	err = pack(&packed, files)
	return fmt.Sprintf("coldstart_%s_%s.%s", platform.OS, platform.Arch, extension), packed.Bytes(), err
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
