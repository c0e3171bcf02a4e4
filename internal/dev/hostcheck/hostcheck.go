// Package hostcheck shows that Coldstart works inside the real agent clients.
//
// It installs each client from npm into the user's cache, once, and then runs the program in ./drive in a network
// namespace of its own, where there is only loopback and a scripted model. It needs Linux, Node, git, ip and
// util-linux. It proves nothing about a real model's behaviour.
package hostcheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
)

const module = "github.com/coldstart/coldstart"

// packages pins the clients that docs/hosts.md reports on.
var packages = map[string]string{
	hosts.Claude:   "@anthropic-ai/claude-code@2.1.358",
	hosts.Codex:    "@openai/codex@0.177.4",
	hosts.Gemini:   "@google/gemini-cli@0.72.0",
	hosts.Copilot:  "@github/copilot@1.0.102",
	hosts.OpenCode: "opencode-ai@1.19.5",
}

// nobody is the user that the clients run as in place of root, to whom Claude refuses its bypass mode.
const nobody = 65534

// Run checks what is named, or else everything, and reports to out. A name is a host, or HOST/SCENARIO.
// If a check fails, the projects and the clients' logs are kept.
func Run(ctx context.Context, out io.Writer, names []string) error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("the host check runs only on linux/amd64")
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(packages))
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	clients := filepath.Join(cache, "coldstart", "clients")
	for _, name := range names {
		host, _, _ := strings.Cut(name, "/")
		if err := install(ctx, out, clients, host); err != nil {
			return err
		}
	}

	work, err := os.MkdirTemp("", "coldstart-hosts-")
	if err != nil {
		return err
	}
	err = run(
		ctx,
		out,
		"go",
		"build",
		"-o",
		work+"/bin/",
		module+"/cmd/coldstart",
		module+"/internal/dev/hostcheck/drive",
	)
	if err == nil {
		err = drive(ctx, out, work, clients, names)
	}
	if err != nil {
		return fmt.Errorf("%w (the files are in %s)", err, work)
	}
	return os.RemoveAll(work)
}

// install puts a host's client in a folder of its name, unless the pinned version is there.
func install(ctx context.Context, out io.Writer, clients, host string) error {
	pinned, ok := packages[host]
	if !ok {
		return fmt.Errorf("there is no client to check for the host %q", host)
	}
	prefix := filepath.Join(clients, host)
	stamp := filepath.Join(prefix, "installed")
	if present, err := os.ReadFile(stamp); err == nil && string(present) == pinned {
		return nil
	}
	fmt.Fprintln(out, "installing", pinned, "in", prefix)
	err := run(ctx, out, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error",
		"--prefix", prefix, pinned)
	if err != nil {
		return err
	}
	return os.WriteFile(stamp, []byte(pinned), 0o666)
}

// prepare runs inside the namespaces, with the clients' folder, the work folder, and the command to run there.
const prepare = `ip link set lo up && mkdir "$2/clients" && mount --bind -o ro "$1" "$2/clients" &&
shift 2 && exec "$@"`

// drive plays the scenarios as an ordinary user. The PID namespace ends whatever a client leaves running.
func drive(ctx context.Context, out io.Writer, work, clients string, names []string) error {
	isolate := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	asUser := []string{"setpriv", fmt.Sprint("--reuid=", nobody), fmt.Sprint("--regid=", nobody), "--clear-groups"}
	if os.Geteuid() != 0 {
		isolate = append(isolate, "--map-root-user")
		asUser = []string{"unshare", fmt.Sprint("--map-user=", os.Geteuid()), fmt.Sprint("--map-group=", os.Getegid())}
	} else if err := os.Chown(work, nobody, nobody); err != nil {
		return err
	}
	return run(ctx, out, "unshare", slices.Concat(
		isolate, []string{"sh", "-c", prepare, "sh", clients, work}, asUser, []string{work + "/bin/drive", work}, names,
	)...)
}

func run(ctx context.Context, out io.Writer, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", program, err)
	}
	return nil
}
