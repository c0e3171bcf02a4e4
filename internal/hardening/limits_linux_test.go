package hardening

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

// padded returns a text of exactly size bytes.
func padded(head, tail string, size int) string {
	return head + strings.Repeat("a", size-len(head)-len(tail)) + tail
}

func TestLimits_AdmitTheirValueAndRefuseTheNext(t *testing.T) {
	const note = layout.SectionsDir + "/first/note.md"
	row := func(pattern string) string { return layout.Dir + "/**\tnote\tAnything\n" + pattern + "\tnote\tMore\n" }
	for _, c := range []struct {
		named string // in the refusal
		file  string
		limit int
		text  func(n int) string
		exit  int
	}{
		{"8 MiB", note, store.MaxTextBytes, func(n int) string { return padded("", "\n", n) }, 1},
		{"20,000 link definitions and escaped backticks", note, textfile.MaxSlowMarks, func(n int) string {
			return strings.Repeat("[a]: b\n", n)
		}, 1},
		{"500,000 lines and Markdown marks", note, textfile.MaxMarks, func(n int) string {
			return strings.Repeat("a\n", n)
		}, 1},
		{"200 levels", note, 200, func(n int) string { return strings.Repeat(">", n) + " a\n" }, 1},
		{"64 KiB", layout.PointerFile, frontmatter.MaxBytes, func(n int) string {
			return "---\n" + padded("mode: idle\n# ", "\n", n) + "---\n"
		}, 1},
		{"64 KiB", layout.ConfigFile, frontmatter.MaxBytes, func(n int) string {
			return padded("format: 1\nhosts: [claude]\n# ", "\n", n)
		}, 2},
		{"1,024 bytes", layout.RegistryFile, 1024, func(n int) string { return row(padded("*", "", n)) }, 1},
		{"8 of", layout.RegistryFile, 8, func(n int) string { return row(strings.Repeat("**/", n) + "a") }, 1},
		{"1,000 combinations", layout.RegistryFile, 10, func(n int) string {
			return row(strings.Repeat("{0,1,2,3,4,5,6,7,8,9}", 2) + "{" + strings.Repeat("a,", n-1) + "b}")
		}, 1},
	} {
		t.Run(c.named, func(t *testing.T) {
			p := newProject(t)
			planned(p)
			p.write(c.file, c.text(c.limit))
			p.do("regenerate")
			p.do("verify")
			p.write(c.file, c.text(c.limit+1))
			if exit, output := p.run("verify"); exit != c.exit ||
				!strings.Contains(output, "limit of "+c.named) || !strings.Contains(output, c.file) {
				t.Errorf("past the limit: exit %d\n%s", exit, output)
			}
		})
	}
}

func TestLimits_KeepDenseInputSmall(t *testing.T) {
	p := newProject(t)
	planned(p)
	for _, unit := range []string{"[", "*a", "[a](", "`a``", "<", "# a\n", "## Session 1\n", "- [ ] a\n", "-\n", "> "} {
		// Written in pieces, since a child's peak starts from its parent's.
		card, err := os.Create(p.path(layout.CardFile("first")))
		must(t, err)
		piece := strings.Repeat(unit, 4096)
		for range store.MaxTextBytes / len(piece) {
			_, err = card.WriteString(piece)
			must(t, err)
		}
		must(t, card.Close())
		command := p.command("verify")
		output, _ := command.CombinedOutput()
		const mostKiB = 512 << 10
		peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "limit of") || peak > mostKiB {
			t.Errorf("8 MiB of %q: %v, %d KiB\n%.500s", unit, command.ProcessState, peak, output)
		}
	}
}

func TestLimits_RefuseTooManyFiles(t *testing.T) {
	if !*full {
		t.Skip("makes 200,000 files; pass -full")
	}
	p := newProject(t)
	planned(p)
	count := 0
	for name := range p.snapshot() {
		if layout.InRecord(name) {
			count++
		}
	}
	for ; count < store.MaxFiles; count++ {
		p.write(fmt.Sprintf("%s/first/%d/%d.png", layout.SectionsDir, count/1000, count), "")
	}
	p.do("regenerate")
	p.do("verify")
	p.write(layout.SectionsDir+"/first/one-more.png", "")
	if exit, output := p.run("verify"); exit != 2 || !strings.Contains(output, "limit of 200,000 files") {
		t.Errorf("exit %d\n%s", exit, output)
	}
}

func TestLimits_KeepTheWorstLegalCardsSmall(t *testing.T) {
	if !*full {
		t.Skip("takes half a minute; pass -full")
	}
	p := newProject(t)
	planned(p)
	for _, unit := range []string{"*a", "[a](b)", "![a](b)", "# a\n", "## Session N\n", "- [ ] a\n", "a\n=\n"} {
		card, err := os.Create(p.path(layout.CardFile("first")))
		must(t, err)
		text := bufio.NewWriter(card) // keeps its first error for Flush
		fmt.Fprint(text, "# A\n\n## Session 1\n\n### Checks\n\n")
		const room = 100
		count := min(textfile.MaxMarks/markdown.Marks([]byte(unit)), store.MaxTextBytes/(len(unit)+5)) - room
		for i := range count {
			fmt.Fprint(text, strings.Replace(unit, "N", strconv.Itoa(i+2), 1))
		}
		must(t, errors.Join(text.Flush(), card.Close()))
		command := p.command("verify")
		command.Stdout, command.Stderr = nil, nil
		_ = command.Run() // such a card has faults
		const mostMB = 300
		peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6
		if t.Logf("%d of %q: %d MB", count, unit, peak); command.ProcessState.ExitCode() > 1 || peak > mostMB {
			t.Errorf("%q: %v, and at most %d MB are allowed", unit, command.ProcessState, mostMB)
		}
	}
}
