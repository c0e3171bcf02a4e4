package frontmatter

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"
)

// seen is all that Fields looks at in a node.
type seen struct {
	Kind          yaml.Kind
	Style         yaml.Style
	Value, Remark string
	Anchor        string
	IsNull        bool
	Line          int
	Content       []seen
}

func see(node *yaml.Node) seen {
	s := seen{Kind: node.Kind, Style: node.Style, Value: node.Value, Remark: node.LineComment, Anchor: node.Anchor}
	s.Line = node.Line
	for i, child := range node.Content {
		s.Content = append(s.Content, see(child))
		s.Content[i].IsNull = isNull(child) && (node.Kind != yaml.MappingNode || i%2 == 1)
	}
	return s
}

// differsFromLibrary is empty if text is not plain, or is read as the library reads it.
func differsFromLibrary(text string) string {
	plain := plainMapping(text)
	if plain == nil {
		return ""
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return err.Error()
	}
	return cmp.Diff(see(document.Content[0]).Content, see(plain).Content)
}

func TestPlainMapping_ReadsWhatTheLibraryReads(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "a", "b/**", "2027-01-02", "é", " ", " ", ", ", ",", ":", ": ", "#", "-", "?", "'", "''", `"`, `\`,
		"[", "]",
		"{", "*", "&", "!", "|", "~", "null", "NULL", "<<", "=", "%", "---", "...", "\t", "\u00a0", "\u0085", "\u2028",
		"\ufeff", "\xff",
	}), 0, 3)
	line := rapid.Custom(func(t *rapid.T) string {
		shape := rapid.SampledFrom([]string{
			"k: _", "k: _", "null: _", "l: '_'", `m: "_"`, "n: [_]", `o: ['_', "_"]`, "p:\n  - _", "p:\n\n  - '_'",
			"q:",
			"  - _", "#_", "", "_", "_: a",
		}).Draw(t, "shape")
		return strings.ReplaceAll(shape, "_", strings.Join(words.Draw(t, "words"), ""))
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(line, 1, 3).Draw(t, "lines"), "\n") + "\n"
		if diff := differsFromLibrary(text); diff != "" {
			t.Fatalf("%q: %s", text, diff)
		}
	})
}

const usualYAML = "# Why.\ndate: 2027-01-02\npaths: [server/**, \"*.go\"]\n\nmatch:\n  - '^git ''push'''\n  - .env\n"

func TestPlainMapping_TakesWhatColdstartWrites(t *testing.T) {
	if plainMapping(usualYAML) == nil {
		t.Errorf("%q is left to the library", usualYAML)
	}
}

func FuzzPlainMapping(f *testing.F) {
	f.Add(usualYAML)
	f.Fuzz(func(t *testing.T, text string) {
		if diff := differsFromLibrary(text); diff != "" {
			t.Fatal(diff)
		}
	})
}
