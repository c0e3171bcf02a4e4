package windows_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/windows"

	"github.com/coldstart/coldstart/internal/testbin"
)

var bin = flag.String("bin", "", "the `folder` of a coldstart.exe that is built already")

// suite gives testscript a test run that also looks after the binary.
type suite struct{ *testing.M }

func (s suite) Run() int { return testbin.Main(s.M) }

func TestMain(m *testing.M) { testscript.Main(suite{m}, programs()) }

func TestScenarios(t *testing.T) {
	if *bin == "" {
		*bin = filepath.Dir(testbin.Path(t))
	}
	commands := testbin.Commands()
	commands["hook"], commands["tool"], commands["ended"], commands["hold"] = hook, tool, ended, hold
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: commands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("PATH", *bin+";"+env.Getenv("PATH"))
			env.Vars = append(append(env.Vars, testbin.GitEnv()...), "USERPROFILE="+home, "LOCALAPPDATA="+home)
			slashed := filepath.ToSlash(env.WorkDir)
			env.Setenv("SLASHED", slashed)
			env.Setenv("GITBASH", "/"+strings.ToLower(slashed[:1])+slashed[len("C:"):])
			return nil
		},
	})
}

// hook EVENT PAYLOAD gives cmd the command that .codex/hooks.json has for Windows, as Codex does.
func hook(ts *testscript.TestScript, _ bool, args []string) {
	var settings struct {
		Hooks map[string][]struct {
			Hooks []struct {
				Command string `json:"commandWindows"`
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(".codex/hooks.json")), &settings))
	command := exec.Command("cmd")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /C "` + settings.Hooks[args[0]][0].Hooks[0].Command + `"`}
	send(ts, command, args[1])
}

// tool HOST NAME KEY VALUE asks the guard about a tool call with one argument.
func tool(ts *testscript.TestScript, _ bool, args []string) {
	input, err := json.Marshal(map[string]string{args[2]: args[3]})
	ts.Check(err)
	command := exec.Command(filepath.Join(*bin, "coldstart.exe"), "hook", args[0], "tool")
	send(ts, command, `"tool_name":"`+args[1]+`","tool_input":`+string(input))
}

// send runs a hook on a payload with those fields. Its cwd is the variable CWD, or else the working folder.
func send(ts *testscript.TestScript, command *exec.Cmd, fields string) {
	cwd := ts.Getenv("CWD")
	if cwd == "" {
		cwd = ts.MkAbs(".")
	}
	command.Stdin = strings.NewReader(`{"session_id":"s","cwd":` + strconv.Quote(cwd) + "," + fields + "}")
	command.Dir, command.Stdout, command.Stderr = ts.MkAbs("."), ts.Stdout(), ts.Stderr()
	command.Env = []string{"PATH=" + ts.Getenv("PATH"), "PATHEXT=.EXE"}
	ts.Check(command.Run())
}

// ended FILE asserts that the process whose id the file holds ends, if it has not yet.
func ended(ts *testscript.TestScript, _ bool, args []string) {
	id, err := strconv.ParseUint(ts.ReadFile(args[0]), 10, 32)
	ts.Check(err)
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(id))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return
	}
	ts.Check(err)
	defer windows.CloseHandle(process) //nolint:errcheck // only waited for
	if event, err := windows.WaitForSingleObject(process, 10_000); event != windows.WAIT_OBJECT_0 {
		ts.Fatalf("process %d still runs (%v)", id, err)
	}
}

// hold FILE [PATTERN] keeps a file open as most programs do, so that it cannot be replaced.
// It lets go a moment after a file matches the pattern, or else when the scenario ends.
func hold(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	over := make(chan struct{})
	ts.Defer(func() { close(over); _ = file.Close() })
	if len(args) == 1 {
		return
	}
	pattern := ts.MkAbs(args[1])
	go func() {
		for {
			select {
			case <-over:
				return
			case <-time.After(20 * time.Millisecond):
			}
			if matches, _ := filepath.Glob(pattern); len(matches) > 0 {
				time.AfterFunc(time.Second/2, func() { _ = file.Close() })
				return
			}
		}
	}()
}
