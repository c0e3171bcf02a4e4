// Package git runs git for Coldstart.
//
// A [Repo] answers questions about a checkout, in paths from its own folder, which may lie below the
// top level. [Snapshots] record the checkout's files as trees, and a [Writer] makes the commits and
// worktrees of `coldstart run`; their paths are from the top level. All paths use /.
//
// Only [Repo.Untrack] changes the user's index, and nothing changes the user's files or runs a hook.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Repo is a folder inside a git checkout.
type Repo string

// Installed reports whether there is a git to ask.
func Installed() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

// run returns git's output. Its error wraps an *exec.ExitError if git ran and failed.
func (r Repo) run(ctx context.Context, input string, args ...string) (string, error) {
	return r.runWith(ctx, nil, nil, input, args...)
}

// runWith is run with more environment variables and config settings.
func (r Repo) runWith(ctx context.Context, env, settings []string, input string, args ...string) (string, error) {
	var stdout bytes.Buffer
	if err := r.runInto(ctx, &stdout, env, settings, input, args...); err != nil {
		return "", err
	}
	return stdout.String(), nil
}

func (r Repo) runInto(
	ctx context.Context, stdout *bytes.Buffer, env, settings []string, input string, args ...string,
) error {
	// Without these, status would rewrite the index and start a configured file monitor.
	// That setting is empty, since git before 2.36 would run a program called "false".
	full := []string{"-C", string(r), "--no-optional-locks", "-c", "core.fsmonitor="}
	for _, setting := range settings {
		full = append(full, "-c", setting)
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", append(full, args...)...)
	command.Env = append(environment(), env...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), stdout, &stderr
	if err := command.Run(); err != nil {
		if command.ProcessState.ExitCode() == unknownOption {
			if err := CheckVersion(ctx); err != nil {
				return err
			}
		}
		return fmt.Errorf("git %s: %w: %s", args[0], errors.Join(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}

// HookVariables names what git exports to its hooks. They point at the hook's
// own repository, whatever folder a command then runs in.
func HookVariables() []string {
	return []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}
}

// environment returns this process's environment without the [HookVariables].
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(HookVariables(), name)
	})
}

// exitedWithOne reports whether git exited with 1, which is how it answers "no" or "none".
func exitedWithOne(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// fields splits the output of a command run with -z.
func fields(output string) []string {
	return slices.DeleteFunc(strings.Split(output, "\x00"), func(field string) bool { return field == "" })
}

// Files returns the files below the folder that are tracked or not ignored, sorted.
func (r Repo) Files(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, "", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	names := fields(output)
	slices.Sort(names)
	return slices.Compact(names), err
}

// Ignored returns those of the names that git ignores.
func (r Repo) Ignored(ctx context.Context, names []string) ([]string, error) {
	output, err := r.run(ctx, strings.Join(names, "\x00"), "check-ignore", "-z", "--stdin")
	if exitedWithOne(err) {
		return nil, nil
	}
	return fields(output), err
}

// Tracked returns those of the files, and of the files below the folders, that the index holds.
func (r Repo) Tracked(ctx context.Context, names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	args := append([]string{"ls-files", "-z", "--"}, names...)
	output, err := r.runWith(ctx, []string{"GIT_LITERAL_PATHSPECS=1"}, nil, "", args...)
	return fields(output), err
}

// Untrack takes files out of the index, and leaves them on disk.
func (r Repo) Untrack(ctx context.Context, names []string) error {
	_, err := r.run(ctx, strings.Join(names, "\x00"), "update-index", "--force-remove", "-z", "--stdin")
	return err
}
