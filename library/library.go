// Package library holds the text that Coldstart ships: the always-loaded
// core, the capabilities and the default rules.
//
// It only hands out bytes, always with LF line ends. It does not parse them,
// and never reads a project: once copied into a record, an entry is the user's.
package library

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

//go:embed core.md capabilities/*/SKILL.md rules/*.md
var files embed.FS

// An Entry is one capability or rule.
type Entry struct {
	Name    string // a capability's folder, or a rule's slug
	Content []byte
}

// Core returns the CORE.md of a fresh record.
func Core() []byte { return read("core.md") }

// Capabilities returns every capability's SKILL.md, sorted by name.
func Capabilities() []Entry {
	return entries("capabilities/*/SKILL.md", func(file string) string { return path.Base(path.Dir(file)) })
}

// Lookup returns the capability with the given name.
func Lookup(name string) (Entry, bool) {
	all := Capabilities()
	i := slices.IndexFunc(all, func(e Entry) bool { return e.Name == name })
	if i < 0 {
		return Entry{}, false
	}
	return all[i], true
}

// DefaultDock names the capabilities that a fresh record docks.
func DefaultDock() []string {
	return []string{"coldstart", "coldstart-close", "coldstart-look", "coldstart-plan", "go"}
}

// Rules returns the rules of a fresh record, sorted by slug.
func Rules() []Entry {
	return entries("rules/*.md", func(file string) string { return strings.TrimSuffix(path.Base(file), ".md") })
}

func entries(pattern string, name func(file string) string) []Entry {
	var all []Entry
	for _, file := range must(fs.Glob(files, pattern)) {
		all = append(all, Entry{Name: name(file), Content: read(file)})
	}
	return all
}

// read undoes the line ends of a build from a CRLF checkout.
func read(file string) []byte {
	return bytes.ReplaceAll(must(files.ReadFile(file)), []byte("\r\n"), []byte("\n"))
}

// must is for reads of embedded files, which the compiler has already found.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
