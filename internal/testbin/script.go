package testbin

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// Commands returns what scenarios can do besides testscript's own commands.
func Commands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replace": replace, "remedy": remedy}
}

// exits CODE PROGRAM ARGS… runs a program, which must give exactly that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// replace FILE OLD NEW edits a file as a person would. OLD must be there, and \n is a line end.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	old, replacement := strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, replacement, 1)), 0o666))
}

// remedy START runs, in a shell, the command in backticks that begins so in the last command's output.
func remedy(ts *testscript.TestScript, _ bool, args []string) {
	_, rest, found := strings.Cut(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "`"+args[0])
	if !found {
		ts.Fatalf("no remedy begins with %q", args[0])
	}
	rest, _, _ = strings.Cut(rest, "`")
	ts.Check(ts.Exec("sh", "-c", args[0]+rest))
}
