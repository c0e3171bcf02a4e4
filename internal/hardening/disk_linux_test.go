package hardening

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

var mounting = flag.Bool("mounting", false, "set by the test for its child, which has a mount namespace of its own")

// asUser starts a process in a user namespace, where the caller's files belong
// to id. Any id but 0 has no privileges there, even if the caller is root.
func asUser(t *testing.T, id int, namespaces uintptr) *syscall.SysProcAttr {
	t.Helper()
	probe := exec.Command("true")
	probe.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | namespaces,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
	if err := probe.Run(); err != nil {
		t.Skip("this machine allows no user namespace:", err)
	}
	return probe.SysProcAttr
}

func TestFullDisk_LosesNothing(t *testing.T) {
	if !*mounting {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-mounting",
			fmt.Sprint("-full=", *full), fmt.Sprint("-seed=", *seed))
		child.SysProcAttr = asUser(t, 0, syscall.CLONE_NEWNS)
		output, err := child.CombinedOutput()
		if t.Logf("%s", output); err != nil {
			t.Fatal(err)
		} else if strings.Contains(string(output), "--- SKIP") {
			t.Skip("this machine allows no tmpfs in a user namespace")
		}
		return
	}
	random := seeded()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			r := rehearse(t, s)
			type room struct {
				option string
				spare  int
			}
			var rooms []room
			for spare := range 2*len(r.changed) + 4 {
				rooms = append(rooms, room{"size", spare}, room{"nr_inodes", spare})
			}
			for _, room := range sample(random, rooms, 2) {
				t.Run(fmt.Sprint(room.option, "+", room.spare), func(t *testing.T) {
					r.fill(newProject(t), room.option, room.spare)
				})
			}
		})
	}
}

// fill runs the verb on a file system with only so many spare pages or inodes.
func (r rehearsal) fill(p project, option string, spare int) {
	const roomy = "size=16m,nr_inodes=4k"
	if err := syscall.Mount("tmpfs", p.dir, "tmpfs", 0, roomy); err != nil {
		p.t.Skip("mount a tmpfs:", err)
	}
	defer func() { must(p.t, syscall.Unmount(p.dir, syscall.MNT_DETACH)) }()
	r.copyTo(p)
	var disk syscall.Statfs_t
	must(p.t, syscall.Statfs(p.dir, &disk))
	limit := int(disk.Files-disk.Ffree) + spare
	if option == "size" {
		limit = (int(disk.Blocks-disk.Bfree) + spare) * int(disk.Bsize)
	}
	must(p.t, syscall.Mount("", p.dir, "", syscall.MS_REMOUNT, fmt.Sprint(option, "=", limit)))
	exit, output := p.run(r.args...)
	if exit != 0 && (exit != 2 || !strings.Contains(output, "free some space")) {
		p.t.Errorf("want exit 2 and the cause, got exit %d:\n%s", exit, output)
	}
	must(p.t, syscall.Mount("", p.dir, "", syscall.MS_REMOUNT, roomy))
	// With room for the handoff and none for git, a pause saves the handoff, and says what it lacks.
	for _, content := range p.snapshot() {
		if strings.Contains(content, "git failed") && strings.Contains(content, "Go on here") {
			p.succeed("verify")
			return
		}
	}
	r.judge(p, exit)
}

func TestLostOutput_IsNoSuccess(t *testing.T) {
	p := newProject(t)
	started(p)
	fullDevice, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer fullDevice.Close() //nolint:errcheck // nothing to flush
	reader, unread, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer unread.Close() //nolint:errcheck // nothing to flush
	verbs := []string{"look", "start", "verify", "verify --format json", "board", "inventory", "regenerate", "--help"}
	for _, verb := range verbs {
		command := p.command(strings.Fields(verb)...)
		command.Stdout = fullDevice
		if _ = command.Run(); command.ProcessState.ExitCode() != 2 {
			t.Errorf("%s to a full device: %v, want exit 2", verb, command.ProcessState)
		}
		command = p.command(strings.Fields(verb)...)
		command.Stdout = unread
		if command.Run() == nil {
			t.Errorf("%s to a closed pipe: exit 0", verb)
		}
	}
}
