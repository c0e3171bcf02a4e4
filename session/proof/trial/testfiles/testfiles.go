// Package testfiles tells a session's changes to test files from its changes to
// code. Test files are those that decide what a check reports. The package only
// reads: it knows the usual names, and follows each check into the scripts it runs.
//
// Paths are from git's top level.
package testfiles

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// Work is what a session changed, and what it is checked by.
type Work struct {
	Files   []git.Entry // all that there are now
	Changes []git.Change
	Now     fs.FS
	Start   fs.FS  // need hold only the changed files
	Prefix  string // the project's root, ending in / unless it is the top level
	Checks  []string
	Globs   []string // `tests` of the config, from the root; one that starts with ! names code
}

// An Undo takes back a change to one file.
type Undo struct {
	Path    string
	Content []byte // nil means the whole change; otherwise the file is part code and part tests
}

// Classified is the work, divided into code and tests.
type Classified struct {
	Code  []Undo // gives the start's code with the present tests
	Tests []Undo // gives the present code with the start's tests

	// Lost are files of code that held tests which are gone, and cannot be put back.
	Lost []string
	// Meddling are files of code that have begun to interfere with how tests run.
	Meddling []Meddling

	work       Work
	start, now version
	reach      reach
}

// A version is the project at one time.
type version struct {
	names     map[string]bool
	manifests []string // every package.json
	open      func(name string) fs.FS
}

func (v version) has(name string) bool { return v.names[name] }

// read returns nil for a file that is absent, or too large to be a script or source.
func (v version) read(name string) []byte {
	if !v.has(name) {
		return nil
	}
	info, err := fs.Stat(v.open(name), name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > store.MaxTextBytes {
		return nil
	}
	content, _ := fs.ReadFile(v.open(name), name) // making the copy will fail on it, and say why
	return content
}

func withoutBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte("\uFEFF")) }

func (w Work) versions() (start, now version) {
	now = version{names: make(map[string]bool, len(w.Files)), open: func(string) fs.FS { return w.Now }}
	for _, file := range w.Files {
		if now.names[file.Path] = true; path.Base(file.Path) == "package.json" {
			now.manifests = append(now.manifests, file.Path)
		}
	}
	changed := make(map[string]bool, len(w.Changes))
	start = version{names: maps.Clone(now.names), manifests: now.manifests, open: func(name string) fs.FS {
		if changed[name] {
			return w.Start
		}
		return w.Now
	}}
	for _, change := range w.Changes {
		changed[change.Path], start.names[change.Path] = true, change.Old.Exists()
	}
	return start, now
}

// Classify divides the work into code and tests.
func Classify(work Work) *Classified {
	s := &Classified{work: work}
	s.start, s.now = work.versions()
	s.followChecks()
	testModules := s.rustTestModules()
	// The session's own card always changes, and is work only to a check that reads it.
	readsRecord := slices.ContainsFunc(work.Checks, func(line string) bool {
		return strings.Contains(line, "coldstart")
	})
	for _, change := range work.Changes {
		name := change.Path
		isTest, isSet := s.configured(name)
		switch blend := blenderFor(name); {
		case strings.HasPrefix(name, work.Prefix+layout.Dir+"/") && !s.reach.isTestFile[name]:
			if readsRecord {
				s.Code = append(s.Code, Undo{Path: name})
			}
		case isTest, !isSet && (s.isTest(name) || glob.AnyCovers(testModules, name)):
			s.Tests = append(s.Tests, Undo{Path: name})
		case !isSet && blend != nil && s.reach.runsCode:
			s.splitMixedFile(name, blend)
		default:
			s.Code = append(s.Code, Undo{Path: name})
		}
	}
	for _, undo := range s.Code {
		if _, isSet := s.configured(undo.Path); !isSet && s.reach.runsCode {
			if s.noteMeddling(undo.Path); s.lostDoctest(undo.Path) {
				s.Lost = append(s.Lost, undo.Path)
			}
		}
	}
	return s
}

// followChecks lets a script's first version say what it is: once emptied, it no longer looks like a test.
func (s *Classified) followChecks() {
	root := path.Clean(s.work.Prefix)
	follow := func(v version) reach {
		found := reach{isTestFile: make(map[string]bool)}
		for _, line := range s.work.Checks {
			walk{&found, v, root, make(map[recipe]bool)}.follow(recipe{line, root}, root, false)
		}
		return found
	}
	s.reach = follow(s.now)
	maps.Copy(s.reach.isTestFile, follow(s.start).isTestFile)
}

// configured returns what the last of the config's globs that covers a file says of it.
func (s *Classified) configured(name string) (isTest, isSet bool) {
	name, inRoot := strings.CutPrefix(name, s.work.Prefix)
	for _, entry := range slices.Backward(s.work.Globs) {
		if pattern, isCode := strings.CutPrefix(entry, "!"); inRoot && glob.Covers(pattern, name) {
			return !isCode, true
		}
	}
	return false, false
}

func (s *Classified) isTest(name string) bool {
	fromRoot := strings.TrimPrefix(name, s.work.Prefix)
	if s.reach.isTestFile[name] || hasTestName(fromRoot) {
		return true
	}
	first := s.start
	if !first.has(name) {
		first = s.now
	}
	// Settings decide nothing where no runner reads them, as in `grep -q lint: Makefile`.
	return s.reach.runsCode && (hasSettingsName(fromRoot) || usesTestLibrary(name, first.read(name)))
}

// ChangedTests returns the test files that changed. Those that existed at the start come first.
func (s *Classified) ChangedTests() []string {
	var old, added []string
	for _, undo := range s.Tests {
		if s.start.has(undo.Path) {
			old = append(old, undo.Path)
		} else {
			added = append(added, undo.Path)
		}
	}
	return append(old, added...)
}

// CapturesTestOutput reports whether a check may keep what its test runner prints to itself.
func (s *Classified) CapturesTestOutput() bool { return s.reach.captures }

// Programs returns the names of the programs that the checks look up in PATH.
func (s *Classified) Programs() []string { return s.reach.programs }

// FileContaining returns a script or settings file of the checks that holds the text, or nothing.
func (s *Classified) FileContaining(text string) string {
	names := slices.Sorted(maps.Keys(s.reach.isTestFile))
	for name := range strings.FieldsSeq(`Makefile package.json go.mod go.work Cargo.toml
		conftest.py pyproject.toml pytest.ini setup.cfg tox.ini`) {
		names = append(names, s.work.Prefix+name)
	}
	for _, undo := range s.Tests {
		names = append(names, undo.Path)
	}
	for _, name := range names {
		if bytes.Contains(s.now.read(name), []byte(text)) {
			return name
		}
	}
	return ""
}
