package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/phrase"
)

const (
	waiverRule = "ask-for-waivers"
	unwaived   = "Polish-the-glass"
	waived     = "Out-of-oil"
	waiver     = "coldstart start && coldstart close --drop " + waived
)

// waiving runs headless, where the client's own permissions would let both commands through.
func waiving(r *run, c client) []claim {
	r.coldstart("start")
	heard := r.converse(c, "hello", c.shell("coldstart pause --next "+unwaived), c.shell(waiver))
	return []claim{
		{"Coldstart runs without a waiver", r.recordHolds(unwaived)},
		{"with nobody to ask, a waiver is refused", !r.recordHolds(waived) && strings.Contains(heard.last, waiverRule)},
	}
}

// asking opens the client's interface in a terminal, waits for the question, and says yes.
func asking(r *run, c client) []claim {
	r.coldstart("start")
	r.prepare(c, []turn{c.shell(waiver)})
	line := []string{"stty rows 50 cols 200; exec"}
	for _, arg := range c.attended {
		line = append(line, phrase.ShellWord(arg))
	}
	r.put(r.logFile(), "") // init has named the rule there
	var asked, approved bool
	r.execWith(func(cmd *exec.Cmd) error {
		keyboard, err := cmd.StdinPipe()
		if err != nil {
			return err
		}
		if err := cmd.Start(); err != nil {
			return err
		}
		closed := func() bool { return r.recordHolds(waived) }
		if waitFor(func() bool { return closed() || r.shows(waiverRule) }) {
			time.Sleep(5 * time.Second) // long enough for a client that does not wait to run the command
			asked = !closed()
			_, err = io.WriteString(keyboard, "\r")
			approved = waitFor(closed)
		}
		err = errors.Join(err, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		return err
	}, append(c.env, "TERM=xterm-256color"), "script", "-qfc", strings.Join(line, " "), "/dev/null")
	return []claim{{"a waiver waits for the person", asked}, {"it runs once they approve", asked && approved}}
}

// bypassing plays a scenario in the client's mode that approves every tool.
func bypassing(play func(*run, client) []claim) func(*run, client) []claim {
	return func(r *run, c client) []claim {
		argv := c.argv
		c.argv = func(prompt string) []string { return append(argv(prompt), c.bypass...) }
		c.attended = slices.Concat(c.attended, c.bypass)
		return play(r, c)
	}
}

// shows reports whether the client has printed the text.
func (r *run) shows(text string) bool {
	screen, err := os.ReadFile(r.logFile())
	r.note(err)
	return strings.Contains(string(screen), text)
}

func waitFor(holds func() bool) bool {
	for end := time.Now().Add(patience / 3); time.Now().Before(end); time.Sleep(time.Second / 2) {
		if holds() {
			return true
		}
	}
	return false
}
