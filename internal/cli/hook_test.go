package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/internal/cli"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// A hookProject has one planned session, and is driven in process.
type hookProject struct {
	testing.TB
	dir string
}

func newHookProject(tb testing.TB, wired string) hookProject {
	tb.Helper()
	p := hookProject{tb, tb.TempDir()}
	p.put("src/old.txt", "")
	p.run("", "init", "--hosts", wired, "--root", p.dir)
	p.verb("plan", "Lanterns", "--goal", "Lanterns glow", "--step", "Light one",
		"--change", "src/**", "--check", "true")
	return p
}

func (p hookProject) put(name, text string) {
	p.Helper()
	name = filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p hookProject) tick() {
	p.Helper()
	card, err := os.ReadFile(filepath.Join(p.dir, layout.CardFile("lanterns")))
	if err != nil {
		p.Fatal(err)
	}
	p.put(layout.CardFile("lanterns"), strings.Replace(string(card), "[ ]", "[x]", 1))
}

func (p hookProject) run(stdin string, args ...string) string {
	p.Helper()
	var stdout, stderr bytes.Buffer
	exit := cli.Run(p.Context(),
		cli.Invocation{Args: args, Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr})
	if exit != 0 {
		p.Errorf("%v: exit %d: %s", args, exit, &stderr)
	}
	return stdout.String()
}

func (p hookProject) verb(args ...string) string {
	p.Helper()
	return p.run("", append(args, "--root", p.dir)...)
}

// hook sends a payload whose paths begin with /project, and checks the reply:
// silence if nothing is wanted, and otherwise JSON that holds each text.
func (p hookProject) hook(host string, event hosts.Event, payload string, want ...string) string {
	p.Helper()
	reply := p.send(host, event, payload)
	if len(want) == 0 && reply != "" || len(want) > 0 && !json.Valid([]byte(reply)) ||
		strings.Contains(reply, `"allow"`) {
		p.Errorf("%s %s replied %q to %s", host, event, reply, payload)
	}
	for _, text := range want {
		if !strings.Contains(reply, text) {
			p.Errorf("%s %s replied %q, without %q", host, event, reply, text)
		}
	}
	return reply
}

func (p hookProject) send(host string, event hosts.Event, payload string) string {
	p.Helper()
	return p.run(strings.ReplaceAll(payload, `"/project`, `"`+filepath.ToSlash(p.dir)), "hook", host, string(event))
}

func captured(tb testing.TB, client string) map[string]string {
	tb.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "payloads", client+".txtar"))
	if err != nil {
		tb.Fatal(err)
	}
	payloads := map[string]string{}
	for _, file := range archive.Files {
		payloads[file.Name] = string(file.Data)
	}
	return payloads
}

// capturedClients gives the host that each client's payloads are sent as.
var capturedClients = map[string]string{
	"claude": hosts.Claude, "codex": hosts.Codex, "gemini": hosts.Gemini, "opencode": hosts.OpenCode,
	"copilot": hosts.Copilot, "copilot-patch": hosts.Copilot, "copilot-as-claude": hosts.Claude,
}

func TestHook_FollowsASessionInEveryClient(t *testing.T) {
	for client, host := range capturedClients {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			p, sent := newHookProject(t, host), captured(t, client)
			p.hook(host, hosts.Open, sent["open"], "additionalContext", "Goal: Lanterns glow", "Next: Light one",
				"Mode: planning")
			p.hook(host, hosts.Tool, sent["write"], `"deny"`, "planning session", "src/lantern.txt")

			p.verb("start")
			p.hook(host, hosts.Tool, sent["write"])
			reply := p.hook(host, hosts.Tool, sent["stray"], "stray.txt", "outside")
			if strings.Contains(reply, "deny") {
				t.Errorf("a stray write was denied: %s", reply)
			}
			if host == hosts.Gemini {
				p.hook(host, hosts.After, sent["after"], "additionalContext", "stray.txt")
				p.hook(host, hosts.After, sent["after"])
			}
			p.hook(host, hosts.Tool, sent["stray"])
			p.hook(host, hosts.Tool, sent["shell"], `"deny"`, "no-env-reads")

			p.hook(host, hosts.Stop, sent["stop"])
			p.tick()
			if again, ok := sent["stop-again"]; ok {
				p.hook(host, hosts.Stop, again)
			}
			p.hook(host, hosts.Stop, sent["stop"], `"block"`, "coldstart close")
			p.hook(host, hosts.Stop, sent["stop"])
		})
	}
}

func TestHook_ACommittedModeBindsNoTeammate(t *testing.T) {
	p, sent := newHookProject(t, hosts.Claude), captured(t, "claude")
	for _, verb := range []string{"plan", "start"} {
		p.verb(verb)
		p.tick()
		if err := os.RemoveAll(filepath.Join(p.dir, layout.LocalDir)); err != nil {
			t.Fatal(err)
		}
		p.hook(hosts.Claude, hosts.Open, sent["open"], "Goal:")
		p.hook(hosts.Claude, hosts.Tool, sent["stray"])
		p.hook(hosts.Claude, hosts.Stop, sent["stop"])
		p.hook(hosts.Claude, hosts.Tool, sent["shell"], "no-env-reads")
	}
}

func TestHook_FiresOnceWithClaudeAndCopilotBothWired(t *testing.T) {
	p, borrowed := newHookProject(t, "claude,copilot"), captured(t, "copilot-as-claude")
	p.hook(hosts.Claude, hosts.Open, borrowed["open"])
	p.hook(hosts.Claude, hosts.Tool, borrowed["write"])
	p.hook(hosts.Copilot, hosts.Tool, captured(t, "copilot")["write"], "deny")
	inventory := p.verb("inventory")
	if !strings.Contains(inventory, "claude   hooks have never fired") ||
		!strings.Contains(inventory, "copilot  hooks last fired") {
		t.Errorf("the inventory says:\n%s", inventory)
	}
	p.hook(hosts.Claude, hosts.Tool, captured(t, "claude")["write"], "deny")
}

func TestHook_OrientsAgainAfterCompaction(t *testing.T) {
	p, sent := newHookProject(t, hosts.Copilot), captured(t, "copilot")
	p.verb("start")
	p.hook(hosts.Copilot, hosts.Compact, sent["open"])
	p.hook(hosts.Copilot, hosts.Tool, `{"sessionId":"another","cwd":"/project","toolName":"glob"}`)
	p.hook(hosts.Copilot, hosts.Tool, sent["write"], "Goal: Lanterns glow")
	p.hook(hosts.Copilot, hosts.Tool, sent["write"])
}

func TestHook_ShowsThreeStrayReadsHoweverManyRace(t *testing.T) {
	p := newHookProject(t, hosts.Claude)
	p.verb("start")
	var shown atomic.Int32
	var racing sync.WaitGroup
	for i := range 16 {
		name := fmt.Sprint("doc", i/2)
		p.put(name, "")
		racing.Go(func() {
			read := `{"cwd":"/project","tool_name":"Read","tool_input":{"file_path":"` + name + `"}}`
			if p.send(hosts.Claude, hosts.Tool, read) != "" {
				shown.Add(1)
			}
		})
	}
	if racing.Wait(); shown.Load() != 3 {
		t.Errorf("%d reads were shown", shown.Load())
	}
}

func TestHook_DoesNotWaitForTheLock(t *testing.T) {
	p := newHookProject(t, hosts.Claude)
	root, err := store.Open(p.dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close() //nolint:errcheck // a folder's handle
	if err := root.Update(t.Context(), func(store.Writer) error {
		p.hook(hosts.Claude, hosts.Tool, captured(t, "claude")["write"], "deny")
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

func TestHook_SaysAtOpenWhatIsBrokenAndBlocksNothing(t *testing.T) {
	sent := captured(t, "claude")
	for name, text := range map[string]string{
		layout.PointerFile:          "---\nmode: [\n",
		layout.ConfigFile:           "format: 99\n",
		layout.CardFile("lanterns"): "\xff\xfe",
		layout.RuleFile("mine"): "---\nwhen: shell\nmatch: ['(']\neffect: deny\n" +
			"fires: [a]\npasses: [b]\n---\nWhy.\n",
	} {
		p := newHookProject(t, hosts.Claude)
		p.verb("start")
		p.put(name, text)
		p.hook(hosts.Claude, hosts.Open, sent["open"], "Broken: "+name)
		p.hook(hosts.Claude, hosts.Tool, sent["write"])
		p.hook(hosts.Claude, hosts.Tool, sent["shell"], "no-env-reads")
		p.hook(hosts.Claude, hosts.Stop, sent["stop"])
	}
}

func TestHook_ForgetsOldMarksButNothingThroughALink(t *testing.T) {
	p := newHookProject(t, hosts.Claude)
	mark, source := layout.LocalDir+"/hooks/notes/old", "src/old.txt"
	p.put(mark, "")
	if err := os.Symlink("../../../src", filepath.Join(p.dir, layout.LocalDir, "hooks/said")); err != nil {
		t.Skip(err)
	}
	for _, name := range []string{mark, source} {
		if err := os.Chtimes(filepath.Join(p.dir, name), time.Time{}, time.Now().AddDate(-1, 0, 0)); err != nil {
			t.Fatal(err)
		}
	}
	p.hook(hosts.Claude, hosts.Open, captured(t, "claude")["open"], "Goal:")
	for name, stays := range map[string]bool{mark: false, source: true} {
		if _, err := os.Stat(filepath.Join(p.dir, name)); (err == nil) != stays {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestHook_TheDenialsRemediesWork(t *testing.T) {
	for _, remedy := range []string{"start", "pause"} {
		p, write := newHookProject(t, hosts.Claude), captured(t, "claude")["write"]
		p.hook(hosts.Claude, hosts.Tool, write, "`coldstart "+remedy+"`")
		p.verb(remedy)
		p.hook(hosts.Claude, hosts.Tool, write)
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("planted") }

func TestHook_ExitsZeroWhateverItIsGiven(t *testing.T) {
	p := newHookProject(t, hosts.Claude)
	t.Chdir(p.dir)
	p.hook(hosts.Claude, hosts.Open, "{", "Goal: Lanterns glow", "not claude's JSON")
	p.hook(hosts.Claude, hosts.Tool, "{")
	p.hook("emacs", hosts.Tool, "{}")
	p.hook(hosts.Codex, hosts.After, "{}")
	p.run("", "hook")
	p.run("", "hook", "claude", "tool", "--loud")

	var stdout, stderr bytes.Buffer
	call := cli.Invocation{
		Args: []string{"hook", "claude", "open"}, Stdin: panickingReader{}, Stdout: &stdout,
		Stderr: &stderr,
	}
	if exit := cli.Run(t.Context(), call); exit != 0 || !strings.Contains(stdout.String(), "planted") {
		t.Errorf("after a panic: exit %d, %s", exit, &stdout)
	}
	call.Stdin = iotest.ErrReader(os.ErrClosed)
	if exit := cli.Run(t.Context(), call); exit != 0 {
		t.Errorf("with no input: exit %d", exit)
	}
}

func FuzzHook(f *testing.F) {
	for client, host := range capturedClients {
		f.Add(host, captured(f, client)["shell"])
	}
	dir := newHookProject(f, "none").dir
	f.Fuzz(func(t *testing.T, host, payload string) {
		var stdout, stderr bytes.Buffer
		exit := cli.Run(t.Context(), cli.Invocation{
			Args:  []string{"hook", "--root", dir, "--", host, "tool"},
			Stdin: strings.NewReader(payload), Stdout: &stdout, Stderr: &stderr,
		})
		if exit != 0 || stdout.Len() > 0 && !json.Valid(stdout.Bytes()) ||
			strings.HasPrefix(stderr.String(), "coldstart: internal error") {
			t.Errorf("exit %d, %q, %q", exit, &stdout, &stderr)
		}
	})
}

func BenchmarkHook(b *testing.B) {
	p, sent := newHookProject(b, hosts.Claude), captured(b, "claude")
	p.verb("start")
	for _, name := range []string{"write", "shell"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p.send(hosts.Claude, hosts.Tool, sent[name])
			}
		})
	}
}
