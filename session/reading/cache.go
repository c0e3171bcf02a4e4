package reading

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// Reading every decision and note is slow, so the list is cached. File times say whether
// the cache is current, which is good enough here: no verdict rests on a reading list.

const cacheFile = layout.LocalDir + "/reading.json"

// A cache is a reading list, with digests of what it was worked out from.
type cache struct {
	Stamps
	Subject string   `json:"subject"`
	Listed  string   `json:"listed"` // changes when one of the Files is edited
	Files   []string `json:"files"`
}

// Stamps tell whether the decisions and notes have changed. Take them before those are read.
type Stamps struct {
	Folders string `json:"folders"` // changes when a file is added, removed or replaced, as git and most editors do it
	All     string `json:"all"`     // also when one is edited in place
}

// List returns the reading list. It writes nothing.
func List(ctx context.Context, root *store.Root, subject Subject) ([]string, error) {
	if cached, current := readCache(root, subject); current {
		return cached.Files, nil
	}
	tree, err := record.LoadMemory(ctx, root)
	if err != nil {
		return subject.Own(), err
	}
	return listIn(tree, subject), nil
}

// ListAndCache is List, and also caches the answer.
func ListAndCache(ctx context.Context, root *store.Root, subject Subject) ([]string, error) {
	if cached, current := readCache(root, subject); current {
		return cached.Files, nil
	}
	return Refresh(ctx, root, subject)
}

// Refresh is ListAndCache, but it checks the time of every decision and note, and so sees one that was edited in place.
func Refresh(ctx context.Context, root *store.Root, subject Subject) ([]string, error) {
	stamps := Stamp(root)
	if cached, current := readCache(root, subject); current && cached.Stamps == stamps {
		return cached.Files, nil
	}
	tree, err := record.LoadMemory(ctx, root)
	if err != nil {
		return subject.Own(), err
	}
	return Cache(tree, stamps, subject), nil
}

// Cache works out the list from a tree that was loaded after the stamps were taken, and caches it.
func Cache(tree *record.Tree, stamps Stamps, subject Subject) []string {
	files := listIn(tree, subject)
	entry := cache{stamps, subject.digest(), stampFiles(tree.Root, files...), files}
	content, _ := textfile.EncodeJSON(entry)     // plain data always encodes
	_ = tree.Root.WriteLocal(cacheFile, content) // it only saves time
	return files
}

func readCache(root *store.Root, subject Subject) (cached cache, current bool) {
	if content, err := root.Read(cacheFile); err != nil || json.Unmarshal(content, &cached) != nil {
		return cached, false
	}
	return cached, cached.Subject == subject.digest() && cached.Folders == stampFolders(root) &&
		cached.Listed == stampFiles(root, cached.Files...)
}

func (s Subject) digest() string {
	return store.Digest(fmt.Appendf(nil, "%q %q %q", s.Section, s.Own(), card.Paths(s.Session.Changes)))
}

// Stamp returns the stamps of the decisions and notes as they are now.
func Stamp(root *store.Root) Stamps {
	folders := stampFolders(root)
	var all []byte
	for _, folder := range []string{layout.DecisionsDir, layout.NotesDir} {
		entries, _ := root.List(folder) // one that cannot be listed cannot be loaded either
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				all = fmt.Appendln(all, entry.Name(), info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return Stamps{folders, store.Digest(all)}
}

func stampFolders(root *store.Root) string {
	return stampFiles(root, layout.DecisionsDir, layout.NotesDir)
}

// stampFiles changes when one of the files is written. It leaves out those that are not in the record.
func stampFiles(root *store.Root, names ...string) string {
	var stamps []byte
	for _, name := range names {
		if !layout.InRecord(name) {
			continue
		}
		if info, err := root.Stat(name); err == nil {
			stamps = fmt.Appendln(stamps, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return store.Digest(stamps)
}
