package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/hook"
)

func (a *app) hookVerb() *cobra.Command {
	verb := &cobra.Command{
		Use: "hook HOST EVENT", Args: cobra.ArbitraryArgs,
		Short: "Answer an agent host's hook",
		Long: "The wiring calls this with the host's JSON on standard input. EVENT is open, tool or stop, or for\n" +
			"some hosts after or compact. It always exits 0, because hosts read any other code as a refusal.",

		Example: `  echo '{"tool_name":"Bash","tool_input":{"command":"cat .env"}}' | coldstart hook claude tool`,

		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(verb *cobra.Command, args []string) error {
			if len(args) > 2 && (strings.HasPrefix(args[2], "#") || args[2] == ";") {
				args = args[:2] // how the wiring's text for one shell arrives in another
			}
			err := arguments(2, 2)(verb, args)
			if err == nil {
				err = a.hook(args[0], hosts.Event(args[1]))
			}
			return a.reportHookError(verb, err)
		},
	}
	verb.SetFlagErrorFunc(a.reportHookError)
	return verb
}

// reportHookError reports a hook's error without failing.
func (a *app) reportHookError(_ *cobra.Command, err error) error {
	a.neverFails = true
	if a.Process != nil {
		a.Process.SurviveClosedPipe()
	}
	if err != nil {
		fmt.Fprintln(a.Stderr, "coldstart:", term.Clean(err.Error()))
	}
	return nil
}

// hook writes the reply. Whatever goes wrong at open is also told to the model.
func (a *app) hook(name string, event hosts.Event) (err error) {
	host, err := hosts.Lookup(name)
	if err != nil {
		return err
	}
	if !slices.Contains(host.Events(), event) {
		return fmt.Errorf("%s has no hook %s; it has %v", host.Name, phrase.Quote(string(event)), host.Events())
	}
	var call hosts.Call
	var payloadErr error
	var reply hosts.Reply
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
		if err = errors.Join(payloadErr, err); err != nil && event == hosts.Open {
			fault := "Coldstart's hook met a fault: " + term.Clean(err.Error())
			reply.Context = strings.TrimSpace(reply.Context + "\n" + fault)
		}
		a.out.Write(host.Encode(event, call, reply))
	}()
	call, payloadErr = host.Decode(a.Stdin)
	// Claude sets its own variable, and inherits these when it is started from their shells.
	if host.Name == hosts.Claude && os.Getenv("CLAUDECODE") == "" {
		switch {
		case os.Getenv("COPILOT_CLI") != "":
			call.RunBy = hosts.Copilot
		case os.Getenv("CURSOR_VERSION") != "" && payloadErr != nil: // Cursor's payload does not always arrive
			call.RunBy, payloadErr = hosts.Cursor, nil
		}
	}
	root, err := a.hookRoot(&call)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // a folder's handle
	reply = hook.Answer(root, host, event, call)
	return nil
}

// hookRoot finds the record, and makes call.Dir absolute. An agent that has
// changed into another folder is still bound by the project that it started in.
func (a *app) hookRoot(call *hosts.Call) (root *store.Root, err error) {
	if info, err := os.Stat(call.Dir); err != nil || !info.IsDir() {
		call.Dir = a.rootDir
	}
	if call.Dir, err = filepath.Abs(call.Dir); err != nil {
		return nil, err
	}
	if a.rootDir != "" {
		return store.Locate(a.rootDir)
	}
	// Gemini and Copilot set Claude's variable too.
	for _, dir := range []string{call.Dir, guard.Enclosing(call.Dir), os.Getenv("CLAUDE_PROJECT_DIR"), "."} {
		if root, err = store.Find(dir); err == nil {
			break
		}
	}
	return root, err
}
