package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/coldstart/coldstart/record/textfile"
)

// The fingerprints of what has no content to hash.
const (
	Gone   = "gone"
	opaque = "opaque" // a folder, a pipe, or a path that may not be read
)

const digestBytes = 10

// Digest returns a short hash, for telling whether content changed.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:digestBytes])
}

// Fingerprint returns a digest of any file of the project, or Gone or opaque.
// Line ends do not count, since git changes them between checkouts. A link is
// known by where it points, and is not followed.
func (r *Root) Fingerprint(name string) string {
	info, err := r.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Gone
	case err != nil:
		return opaque
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(r.Abs(name))
		return Digest([]byte("link to " + target))
	case !info.Mode().IsRegular():
		return opaque
	case info.Size() > MaxTextBytes:
		return r.streamDigest(name)
	}
	content, err := r.Read(name)
	if err != nil {
		return opaque
	}
	if text, err := textfile.Decode("", content); err == nil {
		content = text
	}
	return Digest(content)
}

// Fingerprints returns the Fingerprint of each file.
func (r *Root) Fingerprints(ctx context.Context, names []string) (map[string]string, error) {
	digests := make([]string, len(names))
	err := InParallel(ctx, len(names), func(i int, _ *[]byte) error {
		digests[i] = r.Fingerprint(names[i])
		return nil
	})
	byName := make(map[string]string, len(names))
	for i, name := range names {
		byName[name] = digests[i]
	}
	return byName, err
}

func (r *Root) streamDigest(name string) string {
	file, err := r.open(name)
	if err != nil {
		return opaque
	}
	defer file.Close() //nolint:errcheck // read only
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return opaque
	}
	return hex.EncodeToString(hash.Sum(nil)[:digestBytes])
}
