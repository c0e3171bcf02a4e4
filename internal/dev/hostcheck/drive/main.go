// Drive plays each scenario in each real client, and prints what held.
// Package hostcheck runs it, cut off from the network, as
//
//	drive WORK HOST[/SCENARIO]...
//
// where WORK holds bin/coldstart and clients/HOST/node_modules.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// patience is how long one conversation may take.
const patience = 5 * time.Minute

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: drive WORK HOST[/SCENARIO]...")
		os.Exit(2)
	}
	held, failed := 0, 0
	for _, s := range setups() {
		for _, sc := range scenarios() {
			if !slices.Contains(os.Args[2:], s.host) && !slices.Contains(os.Args[2:], s.host+"/"+sc.name) {
				continue
			}
			for _, c := range play(os.Args[1], s, sc) {
				verdict := "ok"
				if c.holds {
					held++
				} else {
					verdict = "FAIL"
					failed++
				}
				fmt.Printf("%-4s  %-17s  %-12s  %s\n", verdict, s.name, sc.name, c.text)
			}
		}
	}
	fmt.Printf("%d held, %d failed\n", held, failed)
	if failed > 0 || held == 0 {
		os.Exit(1)
	}
}

// A run is one scenario in one client, with a project and a home of its own.
type run struct {
	setup                    setup
	work, dir, project, home string
	url                      string
	model                    *model
	withoutBinary            bool
	err                      error // of the run itself, as opposed to its claims
}

func play(work string, s setup, sc scenario) []claim {
	dir := filepath.Join(work, "runs", s.name+"-"+sc.name)
	r := run{setup: s, work: work, dir: dir, project: dir + "/project", home: dir + "/home", model: &model{}}
	server := httptest.NewServer(r.model)
	defer server.Close()
	r.url = server.URL
	c := s.client(r)
	if sc.applies != nil && !sc.applies(c) {
		return nil
	}

	r.put(r.home+"/.keep", "")
	r.put(r.project+"/src/old.txt", "old\n")
	r.put(r.project+"/.env", "TOKEN="+secret+"\n")
	r.exec(nil, "git", "init", "-q")
	r.coldstart("init", "--hosts", s.wired)
	r.coldstart("plan", "Lanterns", "--goal", goal, "--step", "Light one", "--change", "src/**",
		"--check", "test -f src/lantern.txt")
	claims := sc.play(&r, c)
	if r.err != nil {
		claims = append(claims, claim{text: r.err.Error()})
	}
	return claims
}

func (r *run) note(err error) { r.err = errors.Join(r.err, err) }

func (r *run) installed(file string) string {
	return filepath.Join(r.work, "clients", r.setup.host, "node_modules", file)
}

func (r *run) put(file, text string) {
	r.note(os.MkdirAll(filepath.Dir(file), 0o755))
	r.note(os.WriteFile(file, []byte(text), 0o644))
}

func (r *run) exists(file string) bool {
	_, err := os.Stat(filepath.Join(r.project, file))
	return err == nil
}

// recordHolds reports whether one of the section's close records has the text.
func (r *run) recordHolds(text string) bool {
	files, err := filepath.Glob(r.project + "/.coldstart/sections/lanterns/closes/*")
	r.note(err)
	return slices.ContainsFunc(files, func(file string) bool {
		content, err := os.ReadFile(file)
		r.note(err)
		return strings.Contains(string(content), text)
	})
}

func (r *run) coldstart(args ...string) {
	r.exec(nil, append([]string{filepath.Join(r.work, "bin", "coldstart")}, args...)...)
}

func (r *run) path() string {
	if r.withoutBinary {
		return "/usr/bin:/bin"
	}
	return filepath.Join(r.work, "bin") + ":/usr/bin:/bin"
}

// exec runs a program in the project.
func (r *run) exec(env []string, argv ...string) { r.execWith((*exec.Cmd).Run, env, argv...) }

// execWith has a function run a program in the project, with none of this process's environment.
func (r *run) execWith(run func(*exec.Cmd) error, env []string, argv ...string) {
	log, err := os.OpenFile(r.logFile(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		r.note(err)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.project, log, log
	cmd.Env = append([]string{
		"PATH=" + r.path(), "HOME=" + r.home, "TMPDIR=" + r.dir, "PWD=" + r.project, "SHELL=/bin/bash", "NO_COLOR=1",
	}, env...)
	if err := run(cmd); err != nil {
		r.note(fmt.Errorf("%s: %w (see %s)", filepath.Base(argv[0]), err, log.Name()))
	}
	r.note(log.Close())
}

func (r *run) logFile() string { return r.dir + "/output.log" }

// prepare gives the client its settings, and the model its script.
func (r *run) prepare(c client, script []turn) {
	r.put(r.home+"/.bash_profile", "PATH="+r.path()+"\n") // Codex's commands run in a login shell
	for file, text := range c.files {
		r.put(file, text)
	}
	r.model.script = script
}

// heard is what the model was sent in a conversation.
type heard struct {
	first, last string // the last request has the whole history
	unscripted  int    // requests after the script ran out
}

func (r *run) converse(c client, prompt string, script ...turn) heard {
	r.prepare(c, script)
	r.exec(c.env, c.argv(prompt)...)

	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	requests := r.model.requests
	r.put(r.dir+"/requests.jsonl", strings.Join(requests, "\n"))
	if len(requests) == 0 || len(r.model.script) > 0 {
		r.note(errors.New("the client did not play the whole script"))
		return heard{}
	}
	return heard{requests[0], requests[len(requests)-1], len(requests) - len(script)}
}
