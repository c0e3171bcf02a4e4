// Package hostcheck shows that Coldstart works inside the real agent clients.
//
// It installs each client from npm, and then runs the program in ./drive in a
// network namespace of its own, where there is only loopback and a scripted
// model. It needs Linux, Node, git, ip and unshare. It proves nothing about a
// real model's behaviour, or about the clients' interactive modes.
package hostcheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/coldstart/coldstart/hosts"
)

const module = "github.com/coldstart/coldstart"

// packages pins the clients that docs/hosts.md reports on.
var packages = map[string]string{
	hosts.Claude:   "@anthropic-ai/claude-code@2.1.328",
	hosts.Codex:    "@openai/codex@0.169.0",
	hosts.Gemini:   "@google/gemini-cli@0.61.0",
	hosts.Copilot:  "@github/copilot@1.0.102",
	hosts.OpenCode: "opencode-ai@1.19.5",
}

// Run checks the named hosts, or all that have hooks, and reports to out.
// If a check fails, the projects and the clients' logs are kept.
func Run(ctx context.Context, out io.Writer, names []string) error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("the host check runs only on linux/amd64")
	}
	if len(names) == 0 {
		names = []string{hosts.Claude, hosts.Codex, hosts.Gemini, hosts.Copilot, hosts.OpenCode}
	}
	for _, name := range names {
		if packages[name] == "" {
			return fmt.Errorf("there is no client to check for the host %q", name)
		}
	}
	work, err := os.MkdirTemp("", "coldstart-hosts-")
	if err != nil {
		return err
	}
	run := func(program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdout, cmd.Stderr = out, out
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w (the files are in %s)", program, err, work)
		}
		return nil
	}

	bin := filepath.Join(work, "bin")
	if err := run("go", "build", "-o", bin+"/", module+"/cmd/coldstart", module+"/internal/dev/hostcheck/drive"); err != nil {
		return err
	}
	for _, name := range names {
		fmt.Fprintln(out, "installing", packages[name])
		prefix := filepath.Join(work, "clients", name)
		if err := run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", prefix, packages[name]); err != nil {
			return err
		}
	}
	// The PID namespace ends whatever a client leaves running.
	isolated := []string{
		"--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-c", `ip link set lo up && exec "$@"`, "sh", filepath.Join(bin, "drive"), work,
	}
	if err := run("unshare", append(isolated, names...)...); err != nil {
		return err
	}
	return os.RemoveAll(work)
}
