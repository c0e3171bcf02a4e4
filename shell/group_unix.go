//go:build unix

package shell

import (
	"context"
	"os/exec"
	"syscall"
)

func command(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

// startGroup starts cmd as the leader of a new session. In a mere process
// group, a command that opens the terminal to prompt would hang, not fail.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	signal := func(sig syscall.Signal) {
		_ = syscall.Kill(-cmd.Process.Pid, sig) // the group is usually gone already
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// Ask first, so that a test runner can stop the groups that it started.
	cmd.Cancel = func() error { signal(syscall.SIGTERM); return nil }
	return func() { signal(syscall.SIGKILL) }, cmd.Start()
}
