package guard

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/git"
)

// A hook starts no process, so what git tracks is read from its index. See gitformat-index(5).

var errIndex = errors.New("the index is split, damaged or of a later version")

// The layout of the index.
const (
	indexHeader = 12 // a signature, a version and a count
	entryStat   = 40 // what an entry holds before its object id

	assumeUnchanged = 1 << 15 // in an entry's flags
	hasMoreFlags    = 1 << 14
	skipWorktree    = 1 << 14 // in those further flags

	regularMode   = 0o10 // the top bits of an entry's mode
	submoduleMode = 0o16
)

// An indexEntry is a tracked path. It is valid until the next one is read.
type indexEntry struct {
	name      []byte // from the top level
	stat, id  []byte
	unwatched bool // git was told not to look for edits to it
}

func (e indexEntry) field(n int) uint32 { return binary.BigEndian.Uint32(e.stat[4*n:]) }
func (e indexEntry) modTime() time.Time { return time.Unix(int64(e.field(2)), int64(e.field(3))) }
func (e indexEntry) kind() uint32       { return e.field(6) >> 12 }
func (e indexEntry) size() int64        { return int64(e.field(9)) }

// isEdited reports whether git diff would show the file, which is at abs.
func (e indexEntry) isEdited(abs string) bool {
	info, err := os.Lstat(abs)
	switch {
	case e.unwatched:
		return false
	case err != nil || !info.Mode().IsRegular() || info.Size() != e.size():
		return true
	case info.ModTime().Equal(e.modTime()):
		return false
	}
	file, err := os.Open(abs)
	if err != nil {
		return true
	}
	defer file.Close() //nolint:errcheck // it was only read
	var id hash.Hash
	if id = sha1.New(); len(e.id) == sha256.Size {
		id = sha256.New()
	}
	fmt.Fprintf(id, "blob %d\x00", info.Size())
	_, err = io.Copy(id, file)
	return err != nil || !bytes.Equal(id.Sum(nil), e.id)
}

// readIndex visits what a checkout tracks.
func readIndex(checkout git.Dirs, visit func(indexEntry)) error {
	index, err := os.ReadFile(filepath.Join(checkout.Own, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was added yet
	} else if err != nil {
		return err
	}
	config, _ := os.ReadFile(filepath.Join(checkout.Common, "config")) // without one, git's defaults hold
	if strings.Contains(strings.ToLower(string(config)), "objectformat = sha256") {
		return parseIndex(index, sha256.Size, visit)
	}
	return parseIndex(index, sha1.Size, visit)
}

func parseIndex(index []byte, idSize int, visit func(indexEntry)) error {
	if len(index) < indexHeader || string(index[:4]) != "DIRC" {
		return errIndex
	}
	version, count := binary.BigEndian.Uint32(index[4:]), binary.BigEndian.Uint32(index[8:])
	if version < 2 || version > 4 {
		return errIndex
	}
	rest := index[indexHeader:]
	var entry indexEntry
	for range count {
		size := entry.parse(rest, idSize, version)
		if size == 0 || size > len(rest) {
			return errIndex
		}
		visit(entry)
		rest = rest[size:]
	}
	// Each extension has a name and a length. After "link", most entries are in another file.
	for len(rest) >= 8+idSize {
		size := 8 + int64(binary.BigEndian.Uint32(rest[4:]))
		if string(rest[:4]) == "link" || size > int64(len(rest)) {
			return errIndex
		}
		rest = rest[size:]
	}
	return nil
}

// parse replaces the entry with the next, and returns the bytes that it takes, or 0 if it is damaged.
func (e *indexEntry) parse(data []byte, idSize int, version uint32) int {
	at := entryStat + idSize
	if len(data) < at+4 {
		return 0
	}
	e.stat, e.id = data[:entryStat], data[entryStat:at]
	flags := binary.BigEndian.Uint16(data[at:])
	at, e.unwatched = at+2, flags&assumeUnchanged != 0
	if flags&hasMoreFlags != 0 {
		at, e.unwatched = at+2, e.unwatched || binary.BigEndian.Uint16(data[at:])&skipWorktree != 0
	}
	kept := 0
	if version == 4 { // a name says how much of the previous one to drop, and then what to add
		dropped := -1
		for more := true; more; at++ {
			if at >= len(data) || dropped > len(e.name) {
				return 0
			}
			dropped, more = (dropped+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
		}
		kept = len(e.name) - dropped
	}
	length := bytes.IndexByte(data[at:], 0)
	if length < 0 || kept < 0 {
		return 0
	}
	e.name = append(e.name[:kept], data[at:at+length]...)
	if version == 4 {
		return at + length + 1
	}
	return (at + length + 8) &^ 7
}
