//go:build unix

package shell

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// errNotAProgram is the system's refusal to run a file.
const errNotAProgram = syscall.ENOEXEC

// watchdogScript kills a run's processes when its input ends, which happens even
// if Coldstart is killed. Each line of input lists the process groups that are left.
// Where there is a /proc, it also finds those that left their group, by the variable
// in $1. It looks again, since they may have forked meanwhile.
const watchdogScript = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for _ in 1 2 3 4 5 6 7 8; do
	marked=$(grep -lsF "$1" /proc/[0-9]*/environ)
	[ -n "$marked" ] || break
	for file in $marked; do file=${file%/environ}; kill -s KILL "${file#/proc/}"; done
done
`

// processes are the programs of a run, and all their descendants.
type processes struct {
	mu            sync.Mutex
	killed        bool
	groups        []int
	mark          string    // a variable that they all inherit
	watchdog      *exec.Cmd // nil until the first program
	watchdogInput io.WriteCloser
}

// start starts cmd as the leader of a new session. In a mere process group, a
// program that opens the terminal to prompt would hang, not fail.
func (p *processes) start(cmd *exec.Cmd) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.killed {
		return os.ErrProcessDone
	}
	if p.watchdog == nil {
		if err := p.startWatchdog(); err != nil {
			return fmt.Errorf("start the process that cleans up: %w", err)
		}
	}
	cmd.Env = append(cmd.Env, p.mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Ask first, so that a test runner can clean up.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return err
	}
	p.groups = append(p.groups, cmd.Process.Pid)
	p.tellWatchdog()
	return nil
}

func (p *processes) startWatchdog() error {
	p.mark = "COLDSTART_RUN_" + rand.Text() + "=1"
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "coldstart-watchdog", p.mark)
	// With no mark and no group in common, it outlives an outer run's cleaning too.
	watchdog.Dir, watchdog.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	watchdogInput, err := watchdog.StdinPipe()
	if err != nil {
		return err
	}
	if err := watchdog.Start(); err != nil {
		return err
	}
	p.watchdog, p.watchdogInput = watchdog, watchdogInput
	return nil
}

// exited is told of each program's end.
func (p *processes) exited() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tellWatchdog()
}

// tellWatchdog leaves out the groups that are empty, whose numbers another process may get.
func (p *processes) tellWatchdog() {
	p.groups = slices.DeleteFunc(p.groups, func(group int) bool {
		return errors.Is(syscall.Kill(-group, 0), syscall.ESRCH)
	})
	fmt.Fprintln(p.watchdogInput, strings.Trim(fmt.Sprint(p.groups), "[]"))
}

// killAll kills what is left, and lets no more start.
func (p *processes) killAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.killed = true
	if p.watchdog != nil {
		p.tellWatchdog()
		_, _ = p.watchdogInput.Close(), p.watchdog.Wait() // it has nothing to report
	}
}
