package hardening

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coldstart/coldstart/record/layout"
)

// An obstacle spoils a file or folder, and returns what puts it right again.
type obstacle func(p *project, name string) (mend func())

var obstacles = map[string]obstacle{
	"read-only":  withMode(0o555),
	"unreadable": withMode(0),
	"pipe":       replacedBy(func(at, _ string) error { return syscall.Mkfifo(at, 0o666) }),
	"loop":       replacedBy(func(at, _ string) error { return os.Symlink(filepath.Base(at), at) }),
	"link out":   replacedBy(func(at, outside string) error { return os.Symlink(outside, at) }),
	"relative link out": replacedBy(func(at, outside string) error {
		relative, _ := filepath.Rel(filepath.Dir(at), outside)
		return os.Symlink(relative, at)
	}),
	"dangling link out": replacedBy(func(at, outside string) error { return os.Symlink(outside+".new", at) }),
}

func withMode(mask fs.FileMode) obstacle {
	return func(p *project, name string) func() {
		if os.Getuid() == 0 {
			p.process = asUser(p.t, 1000, 0)
		}
		info, err := os.Stat(p.path(name))
		must(p.t, err)
		must(p.t, os.Chmod(p.path(name), info.Mode()&mask))
		return func() { _ = os.Chmod(p.path(name), info.Mode()) } // the verb may have removed it
	}
}

// replacedBy moves the original out of the project, where nothing may touch it.
func replacedBy(plant func(at, outside string) error) obstacle {
	return func(p *project, name string) func() {
		outside := filepath.Join(p.t.TempDir(), "original")
		must(p.t, os.Rename(p.path(name), outside))
		must(p.t, plant(p.path(name), outside))
		touched := watch(p.t, filepath.Dir(outside))
		return func() {
			if touched() {
				p.t.Error("a file outside the project was opened or changed")
			}
			if info, err := os.Lstat(p.path(name)); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeNamedPipe) != 0 {
				must(p.t, os.Remove(p.path(name)))
				must(p.t, os.Rename(outside, p.path(name)))
			}
		}
	}
}

// watch returns a report of whether anything in dir was opened or changed since.
func watch(t *testing.T, dir string) (touched func() bool) {
	t.Helper()
	events, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	if err != nil {
		t.Skip("inotify:", err)
	}
	t.Cleanup(func() { must(t, syscall.Close(events)) })
	var folders []string
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, name)
		}
		return err
	}))
	for _, folder := range folders {
		_, err := syscall.InotifyAddWatch(events, folder, syscall.IN_ALL_EVENTS)
		must(t, err)
	}
	return func() bool {
		size, _ := syscall.Read(events, make([]byte, 4096))
		return size > 0
	}
}

// inTheWay lists what is there of the files that the verb changes or that every
// verb uses, and the folders above them.
func (r rehearsal) inTheWay() []string {
	names := make(map[string]bool)
	local, _ := fs.Glob(os.DirFS(r.template), layout.LocalDir+"/*")
	used := []string{
		layout.ConfigFile, layout.RegistryFile, layout.PointerFile, layout.CardFile("first"),
		layout.LocalDir + "/private/baselines/first.1.json",
	}
	for _, name := range slices.Concat(r.changed, local, used) {
		for ; name != "." && !strings.HasPrefix(name, ".git/"); name = path.Dir(name) {
			// An obstacle inside a capability would move with its folder, out of the test's reach.
			_, err := os.Lstat(filepath.Join(r.template, name))
			if err == nil && path.Dir(path.Dir(name)) != layout.DockDir {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// obstacleCases pairs each kind of obstacle with each name that it can stand at.
func (r rehearsal) obstacleCases() [][2]string {
	var cases [][2]string
	for _, kind := range slices.Sorted(maps.Keys(obstacles)) {
		for _, name := range r.inTheWay() {
			// Git itself waits for ever on such a pipe, in any command.
			if kind != "pipe" || path.Base(name) != ".gitignore" || !strings.HasSuffix(r.name, " in git") {
				cases = append(cases, [2]string{kind, name})
			}
		}
	}
	return cases
}

func TestObstacle_StopsAVerbCleanly(t *testing.T) {
	random := seeded()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			r := rehearse(t, s)
			for _, c := range sample(random, r.obstacleCases(), 3) {
				t.Run(c[0]+" "+c[1], func(t *testing.T) {
					p := r.copyTo(newProject(t))
					mend := obstacles[c[0]](&p, c[1])
					exit, output := p.run(r.args...)
					mend()
					t.Logf("exit %d: %s", exit, output)
					// With a pipe for a folder, the baseline in it is gone, and a close says just that.
					lostBaseline := s.name == "close" && c[0] == "pipe" && strings.HasPrefix(c[1], layout.LocalDir) &&
						strings.Contains(output, "never started")
					if exit != 0 && !lostBaseline && !strings.Contains(output, path.Base(c[1])) {
						t.Error("the message does not name the obstacle")
					}
					forbidden := c[0] == "read-only" || c[0] == "unreadable"
					// A note is filed with no section if that cannot be read.
					filedAnyway := s.name == "note" && c[0] == "unreadable" &&
						(c[1] == layout.PointerFile || strings.HasPrefix(c[1], layout.SectionsDir))
					if forbidden && !filedAnyway && !strings.HasPrefix(c[1], layout.LocalDir+"/") {
						r.judge(p, exit)
					} else {
						r.judgeDetour(p, exit)
					}
				})
			}
		})
	}
}

// judgeDetour is judge for an obstacle that a verb may rightly work around, as a
// pause does a broken card: no file is damaged, and the tree can be made to verify.
func (r rehearsal) judgeDetour(p project, exit int) {
	p.t.Helper()
	now := p.snapshot()
	for name, content := range r.before {
		if !layout.IsMap(name) && name != layout.PointerFile && now[name] != content && now[name] != r.after[name] {
			p.t.Errorf("%s is neither as it was nor as it should be:\n%s", name, now[name])
		}
	}
	if exit != 0 && !maps.Equal(now, r.after) {
		r.finish(p, !maps.Equal(now, r.before))
	}
	p.succeed("verify")
	p.do("verify")
}

func TestObstacle_NeverVerifies(t *testing.T) {
	template := newProject(t)
	started(template)
	r := rehearsal{template: template.dir}
	var cases [][2]string
	must(t, fs.WalkDir(os.DirFS(r.template), layout.Dir, func(name string, _ fs.DirEntry, err error) error {
		for _, kind := range slices.Sorted(maps.Keys(obstacles)) {
			cases = append(cases, [2]string{kind, name})
		}
		return err
	}))
	for _, c := range sample(seeded(), cases, 10) {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			p := r.copyTo(newProject(t))
			defer obstacles[c[0]](&p, c[1])()
			for _, verb := range []string{"look", "inventory", "board", "search goal", "dock list"} {
				p.run(strings.Fields(verb)...)
			}
			harmless := c[0] == "read-only" || strings.HasPrefix(c[1], layout.LocalDir) ||
				c == [2]string{"unreadable", layout.IgnoreFile} // only git reads it
			if exit, output := p.run("verify"); (exit == 0) != harmless {
				t.Errorf("verify: exit %d\n%s", exit, output)
			}
		})
	}
}
