package term

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/coldstart/coldstart/record/problem"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		`größe "検索" C:\dir 👩‍💻`: `größe "検索" C:\dir 👩‍💻`,
		"\x1b]0;title\a":        `\x1b]0;title\a`,
		"a\r\nok  links":        `a\r\nok  links`,
		"gpj.\u202eexe\u2028":   `gpj.\u202eexe\u2028`,
		"\u009b2J\xff":          `\u009b2J\xff`,
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestClean_LeavesNothingThatSteers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		got := Clean(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, isUnsafe) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestTruncateAndPad_CountColumns(t *testing.T) {
	for text, want := range map[string]string{
		"ab": "ab    ", "abcdef": "abcdef", "abcdefg": "abcde…", "検索の改善": "検索… ", "abcde\u0301fg": "abcde\u0301…",
	} {
		if got := Pad(Truncate(text, 6), 6); got != want {
			t.Errorf("%q in 6 columns is %q, want %q", text, got, want)
		}
	}
}

func TestStyle_ColoursOnlyATerminal(t *testing.T) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close() //nolint:errcheck // nothing was written
	if got := For(null).Red("x") + For(new(strings.Builder)).Bold("x"); got != "xx" {
		t.Errorf("got %q, want plain text", got)
	}
	if got, want := (Style{colour: true}).Red("x"), "\x1b[31mx\x1b[0m"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func ExampleStyle_PrintProblem() {
	Style{}.PrintProblem(os.Stdout, "", problem.Problem{
		Path: ".coldstart/MAP.md", Line: 4, Message: "differs from\nregeneration",
		Detail: "--- on disk\n+++ regenerated\n@@ -4 +4 @@\n-old\n+new\n", Fix: "run `coldstart regenerate`",
	})
	// Output:
	// .coldstart/MAP.md:4: differs from\nregeneration
	//   --- on disk
	//   +++ regenerated
	//   @@ -4 +4 @@
	//   -old
	//   +new
	//   fix: run `coldstart regenerate`
}
