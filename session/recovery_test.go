package session_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session"
)

var errInjected = errors.New("injected failure")

// failAt makes the root's nth change from now fail, and every one after it.
func failAt(root *store.Root, n int) {
	root.BeforeWrite = func(string) error {
		if n--; n < 0 {
			return errInjected
		}
		return nil
	}
}

func TestClose_StoppedAtAnyWriteIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	for n := 0; ; n++ {
		p := readyToClose(t, "true")
		before, root := p.tracked(), p.open()
		failAt(root, n)
		_, err := session.Close(t.Context(), root, session.CloseOptions{Next: "The saved words"})
		if err == nil && n >= 4 {
			return
		} else if !errors.Is(err, errInjected) {
			t.Fatalf("write %d: got %v", n, err)
		}
		if n == 0 && !maps.Equal(before, p.tracked()) {
			t.Fatal("a close that never reached its record changed the tree")
		}
		p.succeed("close", "--next", "The saved words")
		tree := p.load()
		if !tree.Card("job").Finished() || outcomes(tree, record.Done) != 1 || tree.Pointer.Next != "The saved words" {
			t.Fatalf("write %d: the close was not finished exactly once: %v", n, tree.Pointer.Header)
		}
		p.succeed("verify")
	}
}

func TestClose_ARecordOfRevertedWorkIsNoEvidence(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.succeed("plan", "Job", "--goal", "It works", "--step", "Work", "--change", "work.txt",
		"--check", "grep -q good work.txt")
	p.replace(layout.CardFile("job"), "[ ]", "[x]")
	p.succeed("start")
	before := p.tracked()
	p.write("work.txt", "good")
	p.succeed("close")
	// As git checkout does: tracked files go back, and the new record stays.
	for name, content := range before {
		p.write(name, content)
	}
	p.write("work.txt", "bad")
	p.succeed("start")
	if output, exit := p.run("close"); exit != 1 || !strings.Contains(output, "exited 1") {
		t.Errorf("exit %d:\n%s", exit, output)
	}
}
