package loop_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// The agent fills a small disk, which holds the repository and the worktrees, just after it has done its work.
const onSmallDisk = `mount -t tmpfs -o size=8m none "$DISK" || exit 77
cp -a . "$DISK/project"; cd "$DISK/project"; export XDG_CACHE_HOME="$DISK/cache"
if "$@" > "$HOME/first" 2>&1; then exit 1; fi
rm "$DISK/filler"
"$@" > "$HOME/second"
git show "$(git for-each-ref --format='%(refname)' refs/heads/coldstart):a/out"; git worktree list | wc -l`

func TestRun_CarriesOnAfterAFullDisk(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.plan("a")
	p.commit()
	p.env = append(p.env, "DISK="+t.TempDir())
	command := p.command(
		append([]string{"sh", "-ec", onSmallDisk, "sh"}, p.agent(`work; cat /dev/zero > "$DISK/filler" 2>&-`)...)...)
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || command.ProcessState.ExitCode() == 77 {
		t.Skip("this machine allows no tmpfs in a user namespace:", err)
	} else if err != nil || !strings.HasSuffix(string(output), "ok\n1\n") {
		t.Fatalf("%v\n%s%s", err, output, p.sh(`cat "$HOME/first" "$HOME/second" || true`))
	}
	p.contains(strings.ToLower(p.sh(`cat "$HOME/first"`)), "no space left", "the same command carries on")
	p.equal(p.calls(), "a")
}
