package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coldstart/coldstart/hosts"
)

// A client is how to run one real agent headless against the model. It trusts
// the throwaway project, as its user would have to.
type client struct {
	argv  func(prompt string) []string
	env   []string
	files map[string]string // by absolute path
	write func(file string) turn
	shell func(command string) turn

	attended  []string // the command that opens its interface with a prompt, if it asks a person there
	delegate  *turn    // a call that starts a subagent, if its end looks like the end of a turn
	bypass    []string // flags that make it approve every tool, if argv does not
	invoke    string   // the prompt that expands the coldstart skill, if a headless run can
	compacts  bool     // a large token count makes it compact
	worktrees bool     // it has the tool EnterWorktree
	outlives  bool     // a headless run goes on when a stop hook asks
}

// A setup is a client, with the hosts that its project is wired for.
type setup struct {
	name, host, wired string
	client            func(run) client
}

// setups wire every host at once, which is when hooks could fire twice.
func setups() []setup {
	all := strings.Join(hosts.Names(), ",")
	return []setup{
		{"claude", hosts.Claude, all, claude},
		{"codex", hosts.Codex, all, codex},
		{"gemini", hosts.Gemini, all, gemini},
		{"copilot", hosts.Copilot, all, copilot},
		{"copilot-patch", hosts.Copilot, hosts.Copilot, copilotWithPatches},
		{"copilot-as-claude", hosts.Copilot, hosts.Claude, copilotAsClaude},
		{"opencode", hosts.OpenCode, all, opencode},
		{"opencode-served", hosts.OpenCode, all, opencodeServed},
	}
}

func claude(r run) client {
	program := r.installed("@anthropic-ai/claude-code-linux-x64/claude")
	permissions := []string{"--allowedTools", "Bash(cat:*),Bash(coldstart:*)", "--permission-mode", "acceptEdits"}
	welcomed := object{
		"hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{"dummy"}},
		"projects": object{r.project: object{"hasTrustDialogAccepted": true}},
	}
	return client{
		argv:     func(prompt string) []string { return append([]string{program, "-p", prompt}, permissions...) },
		attended: append([]string{program, "hello"}, permissions...),
		files: map[string]string{
			r.home + "/.claude/.claude.json":  encode(welcomed),
			r.home + "/.claude/settings.json": encode(object{"skipDangerousModePermissionPrompt": true}),
		},
		env: []string{
			"ANTHROPIC_BASE_URL=" + r.url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CONFIG_DIR=" + r.home + "/.claude",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
			"ENABLE_TOOL_SEARCH=false", // so that it offers every tool at once
		},
		write: func(file string) turn {
			return turn{tool: "Write", args: object{"file_path": filepath.Join(r.project, file), "content": "new\n"}}
		},
		shell:  shellTool("Bash"),
		bypass: []string{"--permission-mode", "bypassPermissions"},
		invoke: "/coldstart", compacts: true, outlives: true, worktrees: true,
	}
}

const codexConfig = `model = "gpt-5.5"
model_provider = "mock"
model_auto_compact_token_limit = 100000
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
`

func codex(r run) client {
	return client{
		argv: func(prompt string) []string {
			return []string{
				r.installed("@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"),
				"exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt,
			}
		},
		env:    []string{"CODEX_HOME=" + r.home + "/.codex", "MOCK_KEY=dummy"},
		files:  map[string]string{r.home + "/.codex/config.toml": fmt.Sprintf(codexConfig, r.url, r.project)},
		write:  addByPatch,
		shell:  func(command string) turn { return turn{tool: "exec_command", args: object{"cmd": command}} },
		invoke: "$coldstart", compacts: true, outlives: true,
	}
}

func gemini(r run) client {
	settings := object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2},
	}
	return client{
		argv: func(prompt string) []string {
			return []string{
				"node",
				r.installed("@google/gemini-cli/bundle/gemini.js"),
				"-m",
				"gemini-2.5-pro",
				"--approval-mode",
				"yolo",
				"-p",
				prompt,
			}
		},
		env:   []string{"GOOGLE_GEMINI_BASE_URL=" + r.url, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		files: map[string]string{r.home + "/.gemini/settings.json": encode(settings)},
		write: func(file string) turn {
			return turn{tool: "write_file", args: object{"file_path": file, "content": "new\n"}}
		},
		shell:    shellTool("run_shell_command"),
		outlives: true,
	}
}

func copilot(r run) client {
	program := r.installed("@github/copilot-linux-x64/copilot")
	return client{
		argv:     func(prompt string) []string { return []string{program, "--allow-all-tools", "-p", prompt} },
		attended: []string{program, "--allow-all-tools", "-i", "hello"},
		files: map[string]string{
			r.home + "/.copilot/config.json": encode(object{"trustedFolders": []string{r.project}}),
		},
		env: []string{
			"COPILOT_PROVIDER_BASE_URL=" + r.url + "/v1", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=gpt-4.1",
			"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_ALLOW_ALL=true",
		},
		write: func(file string) turn {
			return turn{tool: "create", args: object{"path": filepath.Join(r.project, file), "file_text": "new\n"}}
		},
		shell:    shellTool("bash"),
		bypass:   []string{"--yolo"},
		compacts: true,
		outlives: true,
	}
}

func copilotWithPatches(r run) client {
	c := copilot(r)
	c.env = append(c.env, "COPILOT_MODEL=gpt-5.4", "COPILOT_PROVIDER_WIRE_API=responses")
	c.write, c.attended = addByPatch, nil
	return c
}

// copilotAsClaude runs Claude's hooks, among which none announces compaction.
func copilotAsClaude(r run) client {
	c := copilot(r)
	c.compacts = false
	return c
}

func opencode(r run) client {
	config := r.home + "/.config/opencode"
	provider := object{
		"npm":     "@ai-sdk/openai-compatible",
		"options": object{"baseURL": r.url + "/v1", "apiKey": "dummy"},
		"models":  object{"m": object{"limit": object{"context": 200000, "output": 4000}}},
	}
	files := map[string]string{
		config + "/opencode.json": encode(
			object{"model": "mock/m", "share": "disabled", "provider": object{"mock": provider}},
		),
	}
	// It would wait on npm for its plugin typings, unless they seem to be installed.
	manifest := object{"dependencies": object{"@opencode-ai/plugin": "*"}}
	for _, dir := range []string{config, r.project + "/.opencode"} {
		files[dir+"/package.json"] = encode(manifest)
		files[dir+"/package-lock.json"] = encode(object{"packages": object{"": manifest}})
		files[dir+"/node_modules/.keep"] = ""
	}
	return client{
		argv: func(prompt string) []string {
			argv := []string{r.installed("opencode-linux-x64/bin/opencode"), "run"}
			if command, ok := strings.CutPrefix(prompt, "/"); ok {
				return append(argv, "--command", command)
			}
			return append(argv, prompt)
		},
		env: []string{
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
		},
		files: files,
		write: func(file string) turn {
			return turn{tool: "write", args: object{"filePath": filepath.Join(r.project, file), "content": "new\n"}}
		},
		shell:  shellTool("bash"),
		invoke: "/coldstart", compacts: true,
	}
}

// serveThenRun keeps OpenCode alive past the end of a turn, as its interface does.
const serveThenRun = `"$0" serve --hostname 127.0.0.1 --port 4096 >../serve.log 2>&1 &
until grep -q listening ../serve.log; do sleep 1; done
"$0" run --attach http://127.0.0.1:4096 "$1"; code=$?
sleep 5; kill $!; wait; exit $code`

func opencodeServed(r run) client {
	c := opencode(r)
	program := c.argv("")[0]
	c.argv = func(prompt string) []string { return []string{"sh", "-c", serveThenRun, program, prompt} }
	c.invoke, c.compacts, c.outlives = "", false, true
	c.delegate = &turn{
		tool: "task",
		args: object{"description": "Tick", "prompt": "Tick it", "subagent_type": "general"},
	}
	return c
}

func shellTool(name string) func(string) turn {
	return func(command string) turn {
		return turn{tool: name, args: object{"command": command, "description": "Show a file"}}
	}
}

func addByPatch(file string) turn {
	return turn{tool: "apply_patch", text: "*** Begin Patch\n*** Add File: " + file + "\n+new\n*** End Patch\n"}
}
