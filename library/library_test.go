package library_test

import (
	"bytes"
	"testing"

	"github.com/coldstart/coldstart/library"
)

func TestDefaultDock_NamesLibraryEntries(t *testing.T) {
	for _, name := range library.DefaultDock() {
		entry, ok := library.Lookup(name)
		if !ok || !bytes.HasPrefix(entry.Content, []byte("---\nname: "+name+"\n")) {
			t.Errorf("Lookup(%q) = %.40q, %v", name, entry.Content, ok)
		}
	}
}

func TestLookup_KnowsOnlyExactNames(t *testing.T) {
	for _, name := range []string{"", ".", "..", "Go", "go/", "../rules"} {
		if _, ok := library.Lookup(name); ok {
			t.Errorf("Lookup(%q) found an entry", name)
		}
	}
}

// No host has aliases, and either entry may be docked without the other.
func TestGo_HasTheInstructionsOfColdstart(t *testing.T) {
	body := func(name string) string {
		entry, _ := library.Lookup(name)
		_, text, _ := bytes.Cut(entry.Content, []byte("\n---\n"))
		return string(text)
	}
	if got, want := body("go"), body("coldstart"); got != want || want == "" {
		t.Errorf("go says:\n%s\ncoldstart says:\n%s", got, want)
	}
}
