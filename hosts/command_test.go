package hosts_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
)

// wiredCommand returns what a key of the host's settings runs for an event. The first handler carries a note.
func wiredCommand(t *testing.T, name, key string, event hosts.Event) string {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(string(wire(t, host(t, name), []byte{}, "cs"))))
	for previous := json.Token(nil); ; {
		token, err := decoder.Token()
		if err != nil {
			t.Fatalf("%s has no %s for %s", name, key, event)
		}
		text, _ := token.(string)
		if previous == key && strings.Contains(text, fmt.Sprint("cs hook ", name, " ", event)) {
			return text
		}
		previous = token
	}
}

const hookInput = `{"text":"$(echo ran)"}`

// launches are the ways in which the hosts hand a command and its input to a shell.
var launches = []struct {
	host, key, shell string
	script           string // with %s for the command
	mustSucceed      bool   // even without the binary
}{
	{hosts.Claude, "command", "sh", "%s", true},
	{hosts.Claude, "command", "bash", "%s", true},
	{hosts.Claude, "command", "zsh", "%s", true},
	{hosts.Claude, "command", "pwsh", "%s", true},
	{hosts.Codex, "command", "sh", "%s", true},
	{hosts.Codex, "commandWindows", "pwsh", "%s", false},
	{hosts.Gemini, "command", "bash", "%s", true},
	{hosts.Gemini, "command", "pwsh", "%s; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }", true},
	{hosts.Copilot, "bash", "bash", "%s", true},
	{hosts.Copilot, "powershell", "pwsh", "%s", true},
	{hosts.Cursor, "command", "sh", "%s <<'EOF'\n" + hookInput + "\nEOF", false},
	{hosts.Cursor, "command", "pwsh", "'" + hookInput + "' | & { $input | %s }", false},
}

// launch runs a script with hookInput and, if installed, a stand-in for the binary that prints what it was given.
func launch(t *testing.T, shell, script string, installed bool) (output string, exit int) {
	t.Helper()
	program, err := exec.LookPath(shell)
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs", shell, "on a system that runs shell scripts")
	}
	bin := t.TempDir()
	if installed {
		// A link, since a script written while other tests fork can be busy when it is run.
		standIn, err := filepath.Abs("testdata/cs")
		if err == nil {
			err = os.Symlink(standIn, filepath.Join(bin, "cs"))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), program, "-c", script)
	cmd.Env = append(os.Environ(), "PATH="+bin+":/usr/bin:/bin", "HOME="+bin,
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	cmd.Stdin = strings.NewReader(hookInput + "\n")
	out, _ := cmd.CombinedOutput() // the exit code says it
	return strings.TrimSpace(string(out)), cmd.ProcessState.ExitCode()
}

func TestWire_CommandsRunInEachHostsShells(t *testing.T) {
	for _, l := range launches {
		t.Run(l.host+" in "+l.shell, func(t *testing.T) {
			t.Parallel()
			for _, event := range []hosts.Event{hosts.Open, hosts.Tool} {
				script := fmt.Sprintf(l.script, wiredCommand(t, l.host, l.key, event))
				out, exit := launch(t, l.shell, script, true)
				want := fmt.Sprint("hook ", l.host, " ", event, " ", hookInput)
				if l.host == hosts.Cursor && l.shell == "sh" && event == hosts.Open {
					want = "hook cursor open"
				}
				if out != want || exit != 0 {
					t.Errorf("%s\nprinted %q and exited %d, want %q", script, out, exit, want)
				}

				out, exit = launch(t, l.shell, script, false)
				speaks := (json.Valid([]byte(out)) || l.key == "commandWindows") && strings.Contains(out, "did not run")
				quiet := !l.mustSucceed || exit == 0 && out == ""
				if event == hosts.Open && (!speaks || exit != 0) || event == hosts.Tool && (exit == 2 || !quiet) {
					t.Errorf("without the binary, %s\nprinted %q and exited %d", script, out, exit)
				}
			}
		})
	}
}

func TestWire_ClaudesCommandRunsNothingThatCursorAppends(t *testing.T) {
	script := wiredCommand(t, hosts.Claude, "command", hosts.Tool) + " <<'EOF'\necho appended\nEOF"
	if out, exit := launch(t, "sh", script, false); out != "" || exit != 0 {
		t.Errorf("printed %q and exited %d", out, exit)
	}
}
