package hardening

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coldstart/coldstart/internal/testbin"
	"github.com/coldstart/coldstart/record/layout"
)

var (
	full = flag.Bool("full", false, "run every case, and 1,000 kills, instead of a sample")
	seed = flag.Uint64("seed", 1, "the seed of the samples and the kills")
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

func seeded() *rand.Rand { return rand.New(rand.NewPCG(*seed, 0)) }

// sample returns count of the cases or, with -full, all of them.
func sample[T any](random *rand.Rand, cases []T, count int) []T {
	if *full {
		return cases
	}
	random.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(count, len(cases))]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A project is a folder in which a test runs the binary.
type project struct {
	t       *testing.T
	dir     string
	home    string // holds the copy in which a close runs checks
	process *syscall.SysProcAttr
}

func newProject(t *testing.T) project {
	t.Helper()
	return project{t: t, dir: t.TempDir(), home: t.TempDir()}
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) write(name, content string) {
	must(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	must(p.t, os.WriteFile(p.path(name), []byte(content), 0o666))
}

func (p project) read(name string) string {
	content, err := os.ReadFile(p.path(name))
	must(p.t, err)
	return string(content)
}

func (p project) replace(name, old, replacement string) {
	p.write(name, strings.Replace(p.read(name), old, replacement, 1))
}

func (p project) git(args ...string) {
	p.t.Helper()
	command := exec.CommandContext(p.t.Context(), "git", args...)
	command.Dir, command.Env = p.dir, testbin.Env(p.t, p.home)
	if output, err := command.CombinedOutput(); err != nil {
		p.t.Fatalf("git %q: %v\n%s", args, err, output)
	}
}

func (p project) commitAll() {
	p.git("init", "--quiet", "--template=")
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", "All")
}

func (p project) command(args ...string) *exec.Cmd {
	const hang = time.Minute
	binary := testbin.Path(p.t) // its first build is no hang
	ctx, cancel := context.WithTimeout(p.t.Context(), hang)
	p.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, binary, args...)
	command.Dir, command.Env, command.SysProcAttr = p.dir, testbin.Env(p.t, p.home), p.process
	command.WaitDelay = time.Second
	return command
}

// run returns the exit code, and stdout and stderr together. A hang or a crash ends the test.
func (p project) run(args ...string) (exit int, output string) {
	p.t.Helper()
	command := p.command(args...)
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(p.t, err)
	}
	crashed := bytes.Contains(printed, []byte("internal error")) || bytes.Contains(printed, []byte("goroutine "))
	if crashed || !command.ProcessState.Exited() {
		p.t.Fatalf("coldstart %q hung or crashed: %v\n%s", args, err, printed)
	}
	return command.ProcessState.ExitCode(), string(printed)
}

func (p project) do(args ...string) string {
	p.t.Helper()
	exit, output := p.run(args...)
	if exit != 0 {
		p.t.Fatalf("coldstart %q: exit %d\n%s", args, exit, output)
	}
	return output
}

// A snapshot is the content of each file by name, git's index and branches too, but not Coldstart's private files.
type snapshot map[string]string

const privateInGit = ".git/coldstart"

// What differs between two runs of a verb: the names of close records and notes, and times.
var varying = regexp.MustCompile(`\d{8}T\d{4}Z-\w+|notes/[\w-]+|"at": "[^"]+"|"ms": [^,\n]+`)

func (p project) snapshot() snapshot {
	files := make(snapshot)
	must(p.t, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case (name == layout.LocalDir || name == privateInGit) && entry.IsDir():
			return fs.SkipDir
		case err != nil || !entry.Type().IsRegular():
			return err
		}
		content := varying.ReplaceAllString(p.read(name), "…")
		if info, err := entry.Info(); err == nil && info.Mode()&0o100 != 0 {
			content += "\n(executable)"
		}
		// Records are told apart by their order. A pause that only repeats the one it replaces says nothing new.
		key := varying.ReplaceAllString(name, "…")
		for files[key] != "" && !repeats(content, files[key]) {
			key += "+"
		}
		files[key] = cmp.Or(files[key], content)
		return nil
	}))
	return files
}

var parents = regexp.MustCompile(`"parents": \[[^\]]*\],\s*`)

func repeats(later, earlier string) bool {
	return strings.Contains(later, `"outcome": "paused"`) &&
		parents.ReplaceAllString(later, "") == parents.ReplaceAllString(earlier, "")
}

var remedy = regexp.MustCompile("run `coldstart ([^`]+)`")

// succeed runs a verb and, if it refuses, the remedy that it prints.
func (p project) succeed(args ...string) {
	p.t.Helper()
	exit, output := p.run(args...)
	if exit == 0 {
		return
	}
	command := remedy.FindStringSubmatch(output)
	if command == nil {
		p.t.Fatalf("coldstart %q: exit %d, with no remedy to run\n%s", args, exit, output)
	}
	p.do(strings.Fields(command[1])...)
}
