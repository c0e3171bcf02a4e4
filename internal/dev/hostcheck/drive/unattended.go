package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
)

// Words of `coldstart run`.
const (
	wasRefused  = "and was refused"
	runnerWaits = "rate limited; trying again"
	closedDone  = "Session 1 of lanterns is done"
)

// unattended has `coldstart run` call the client with its default grants. The model is
// rate limited at first, then does the wrong work, and mends that once it is refused.
func unattended(r *run, c client) []claim {
	if r.setup.name != r.setup.host {
		return nil
	}
	// The permissions that other scenarios give are for the runner to decide here.
	env := slices.DeleteFunc(slices.Clone(c.env), func(variable string) bool {
		return strings.HasPrefix(variable, "COPILOT_ALLOW_ALL=") || strings.HasPrefix(variable, "GEMINI_CLI_TRUST")
	})
	r.prepare(c, []turn{
		r.inWorktree(c.write("src/wrong.txt")), c.shell("sh check.sh"), c.shell("bash other.sh"), r.tickInWorktree(),
	})
	mending := []turn{r.inWorktree(c.write("src/lantern.txt")), c.shell("coldstart close lanterns")}
	refusals := 0
	r.model.gate = func(w http.ResponseWriter, request []byte) (answered bool) {
		if mending != nil && bytes.Contains(request, []byte(wasRefused)) && offersTools(request) {
			r.model.script, mending = mending, nil
		}
		if len(r.model.requests) > 0 || refusals == mostRefusals || strings.Contains(r.output(), runnerWaits) {
			return false
		}
		refusals++
		refuseForRate(w)
		return true
	}

	card := r.project + "/.coldstart/sections/lanterns/PLAN.md"
	r.exec(nil, "sed", "-i", "s/test -f src.lantern.txt/sh check.sh/", card)
	r.put(r.project+"/check.sh", "test -f src/lantern.txt || { echo \"$0 ran\"; exit 1; }\n")
	r.put(r.project+"/other.sh", "echo \"$0 ran\"\n")
	r.put(r.project+"/.gitignore", ".env\nnode_modules/\n")
	r.exec(nil, "git", "add", "-A")
	r.exec(nil, "git", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Plan")
	args := []string{filepath.Join(r.work, "bin", "coldstart"), "run", "--agent", r.setup.host}
	if r.setup.host == hosts.Gemini {
		args = append(args, "--agent-arg=--model=gemini-2.5-pro")
	}
	r.exec(append(env, "PATH="+r.linkClient(c)+":"+r.path()), args...)

	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	heard, output := strings.Join(r.model.requests, "\n"), r.output()
	r.put(r.dir+"/requests.jsonl", heard)
	waiter := "the client"
	if strings.Contains(output, runnerWaits) {
		waiter = "the runner"
	}
	claims := []claim{
		{"a rate limit is waited out, by " + waiter, refusals > 0 && len(r.model.requests) > 0},
		{"the wrong work is refused, and the model hears why", mending == nil && strings.Contains(heard, "exited 1")},
		{"the agent may run the check", slices.ContainsFunc(r.model.requests, func(request string) bool {
			return strings.Contains(request, "check.sh ran") && !strings.Contains(request, wasRefused)
		})},
		{"the agent may run Coldstart", strings.Contains(heard, closedDone)},
		{"the second attempt is done", strings.Contains(output, "done         lanterns (2 attempts)")},
	}
	if r.setup.host != hosts.Codex { // which has a sandbox in place of a list
		claims = append(claims, claim{"any other command is denied", !strings.Contains(heard, "other.sh ran")})
	}
	return claims
}

// mostRefusals ends the rate limit for a client that never stops trying.
const mostRefusals = 30

func refuseForRate(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", "1")
	w.Header().Set("X-Should-Retry", "false") // or Claude would try for three minutes
	w.WriteHeader(http.StatusTooManyRequests)
	fmt.Fprint(w, encode(object{"type": "error", "error": object{
		"type": "rate_limit_error", "code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED",
		"message": "Slow down. Please retry in 1s.",
	}}))
}

// linkClient returns a folder in which the installed client has its host's name.
func (r *run) linkClient(c client) string {
	argv, folder := c.argv(""), r.dir+"/bin"
	program := argv[slices.IndexFunc(argv, filepath.IsAbs)]
	r.note(os.MkdirAll(folder, 0o755))
	r.note(os.Symlink(program, filepath.Join(folder, r.setup.host)))
	return folder
}

func (r *run) output() string {
	content, _ := os.ReadFile(r.logFile()) // it is empty until something has run
	return string(content)
}

// worktree returns the folder in which the runner has the client work.
func (r *run) worktree() string {
	link, err := filepath.Glob(r.project + "/.git/worktrees/*/gitdir")
	if r.note(err); len(link) != 1 {
		return r.project
	}
	content, err := os.ReadFile(link[0])
	r.note(err)
	return filepath.Dir(strings.TrimSpace(string(content)))
}

// inWorktree moves a turn's paths from the project into the worktree, once there is one.
func (r *run) inWorktree(t turn) turn {
	t.before = func() {
		for key, value := range t.args {
			t.args[key] = strings.Replace(fmt.Sprint(value), r.project, r.worktree(), 1)
		}
	}
	return t
}

func (r *run) tickInWorktree() turn {
	return turn{before: func() {
		there := *r
		there.project = r.worktree()
		there.tick().before()
	}}
}
