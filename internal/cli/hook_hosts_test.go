package cli_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/hosts"
)

func TestHook_AsksAPersonForAWaiverOrHandsItOver(t *testing.T) {
	t.Parallel()
	const waiver = "coldstart close --amend 'It changed'"
	p := newHookProject(t, "none")
	for client, host := range capturedClients {
		payload := strings.Replace(captured(t, client)["shell"], "cat ../.env", waiver, 1)
		if host == hosts.Claude || host == hosts.Copilot {
			p.hook(host, hosts.Tool, payload, `"ask"`, "ask-for-waivers")
		} else {
			p.hook(host, hosts.Tool, payload, `"deny"`, "ask-for-waivers", `themselves:\ncd src && `+waiver)
		}
		reply := p.hook(host, hosts.Tool, strings.Replace(payload, waiver, waiver+"; git push -f", 1), `"deny"`)
		if strings.Contains(reply, "waivers") {
			t.Errorf("%s: a denial came with a question: %s", client, reply)
		}
	}
}

// cursorSays returns a payload in the shape that Cursor's docs give.
func cursorSays(fields string) string {
	return `{"conversation_id":"c","cursor_version":"3.0.0","workspace_roots":["/project"],` + fields + "}"
}

func TestHook_AnswersCursorThroughItsOwnHooksAlone(t *testing.T) {
	t.Parallel()
	p := newHookProject(t, "claude,cursor")
	open := cursorSays(`"session_id":"c"`)
	write := cursorSays(`"cwd":"","tool_name":"Write","tool_input":{"file_path":"/project/stray.txt"}`)
	p.hook(hosts.Claude, hosts.Open, open)
	p.hook(hosts.Claude, hosts.Tool, write)
	p.hook(hosts.Cursor, hosts.Open, open, "additional_context", "Goal: Lanterns glow")
	p.hook(hosts.Cursor, hosts.Tool, write, `"permission":"deny"`, "planning session")

	p.verb("start")
	p.hook(hosts.Cursor, hosts.Tool, write)
	p.hook(hosts.Cursor, hosts.After, write, "additional_context", "stray.txt")
	p.hook(hosts.Cursor, hosts.Tool,
		cursorSays(`"tool_name":"Shell","tool_input":{"command":"coldstart close --confirm"}`), `"deny"`, "themselves")

	p.tick()
	stop := cursorSays(`"status":"completed","loop_count":0`)
	p.hook(hosts.Claude, hosts.Stop, stop)
	p.hook(hosts.Cursor, hosts.Stop, cursorSays(`"status":"aborted","loop_count":0`))
	p.hook(hosts.Cursor, hosts.Stop, cursorSays(`"status":"completed","loop_count":1`))
	p.hook(hosts.Cursor, hosts.Stop, stop, "followup_message", "coldstart close")
	if inventory := p.verb("inventory"); !strings.Contains(inventory, "claude  hooks have never fired") {
		t.Errorf("the inventory says:\n%s", inventory)
	}
}

func claudeWrites(cwd, file string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":%q,"tool_name":"Write","tool_input":{"file_path":%q}}`, cwd, file)
}

func (p hookProject) git(args ...string) {
	p.Helper()
	args = append([]string{
		"-C", p.dir, "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgSign=false",
	}, args...)
	if out, err := exec.CommandContext(p.Context(), "git", args...).CombinedOutput(); err != nil {
		p.Fatalf("git %v: %v: %s", args, err, out)
	}
}

func TestHook_FollowsTheAgentIntoANestedWorktree(t *testing.T) {
	t.Parallel()
	for name, committed := range map[string]string{"with the record": ".", "without the record": "src"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newHookProject(t, hosts.Claude)
			p.git("init", "-q")
			p.git("add", committed)
			p.git("commit", "-qm", "Begin")
			p.git("worktree", "add", "-q", ".claude/worktrees/w")
			p.verb("plan")
			p.put(".coldstart/rules/mine.md",
				"---\nwhen: write\nmatch: [src/gen]\neffect: deny\nfires: [src/gen/a]\npasses: [b]\n---\nWhy.\n")

			const worktree = "/project/.claude/worktrees/w"
			for _, cwd := range []string{"/project", worktree, worktree + "/src"} {
				p.hook(hosts.Claude, hosts.Tool, claudeWrites(cwd, worktree+"/src/a"), "planning session", `\"src/a\"`)
				p.hook(hosts.Claude, hosts.Tool, claudeWrites(cwd, worktree+"/.coldstart/sections/lanterns/PLAN.md"))
				p.hook(hosts.Claude, hosts.Tool, claudeWrites(cwd, "/project/.git/worktrees/w/coldstart/a"),
					"no-baseline-edits")
			}
			p.verb("start")
			p.hook(hosts.Claude, hosts.Tool, claudeWrites(worktree, "src/a"))
			p.hook(hosts.Claude, hosts.Tool, claudeWrites(worktree, "src/gen/a"), "The rule mine")
			p.hook(hosts.Claude, hosts.Tool, claudeWrites(worktree, "stray.txt"), "outside the session")

			if committed == "." { // a mode that the worktree declares is its own
				p.run("", "plan", "--root", p.dir+"/.claude/worktrees/w")
				p.hook(hosts.Claude, hosts.Tool, claudeWrites(worktree, "src/a"), "planning session")
				p.hook(hosts.Claude, hosts.Tool, claudeWrites("/project", "src/a"))
			}
		})
	}
}

func TestHook_GuardsTheGitDirectoryOfAWorktreeElsewhere(t *testing.T) {
	t.Parallel()
	p, elsewhere := newHookProject(t, hosts.Claude), t.TempDir()+"/w"
	p.git("init", "-q")
	p.git("add", ".")
	p.git("commit", "-qm", "Begin")
	p.git("worktree", "add", "-q", elsewhere)
	p.verb("plan")
	p.hook(hosts.Claude, hosts.Tool, claudeWrites(elsewhere, "/project/.git/worktrees/w/coldstart/a"),
		"no-baseline-edits")
	p.hook(hosts.Claude, hosts.Tool, claudeWrites(elsewhere, "src/a"))
}

func TestHook_LetsAHostSaveItsOwnPlanWhilePlanning(t *testing.T) {
	p, home := newHookProject(t, "none"), hookProject{t, t.TempDir()}
	t.Setenv("HOME", home.dir)
	t.Setenv("USERPROFILE", home.dir)
	home.put(".claude/settings.json", `{"plansDirectory": "./mine/"}`)
	p.put(".claude/settings.local.json", `{"plansDirectory": "."}`)
	p.put(".gemini/settings.json", "{ // Ours.\n\"general\": {\"plan\": {\"directory\": \"docs/plans\"}}}")
	for _, file := range []string{".opencode/plans/a.md", "mine/a.md", "docs/plans/a.md"} {
		p.hook(hosts.Claude, hosts.Tool, claudeWrites("/project", file))
	}
	for _, file := range []string{"README.md", "docs/a.md", "mine/a.go"} {
		p.hook(hosts.Claude, hosts.Tool, claudeWrites("/project", file), "planning session")
	}
}
