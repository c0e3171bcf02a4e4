package projections_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/store"
)

// rewired returns the files as they are once the named hosts, and no others, are wired.
func rewired(t *testing.T, files hermetic.Files, wired ...string) hermetic.Files {
	t.Helper()
	dir, err := hermetic.New(files)
	if err != nil {
		t.Fatal(err)
	}
	root, err := store.Open(dir.Dir)
	if err != nil {
		t.Fatal(err)
	}
	tree := &record.Tree{Root: root, Config: record.DefaultConfig(), Core: []byte("The core.\n")}
	tree.Config.Hosts = wired
	changes, err := projections.Hosts(tree)
	if err := errors.Join(err, root.Close(), dir.Close()); err != nil {
		t.Fatal(err)
	}
	after := maps.Clone(files)
	for _, change := range changes {
		if after[change.Path] = string(change.Content); change.Content == nil {
			delete(after, change.Path)
		}
	}
	return after
}

func TestHosts_GiveEachHostTheCoreOnceAndHideNoInstructions(t *testing.T) {
	for _, c := range []struct {
		wired, theirs string
		blocks        map[string]string
	}{
		{"claude", "CLAUDE.md", map[string]string{"CLAUDE.md": "The core."}},
		{"claude", "AGENTS.md", map[string]string{"CLAUDE.md": "@AGENTS.md\n\nThe core."}},
		{"claude codex", "AGENTS.md", map[string]string{"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "The core."}},
		{"claude copilot", "README.md", map[string]string{"CLAUDE.md": "The core."}},
		{"copilot", "CLAUDE.md", map[string]string{"AGENTS.md": "The core."}},
		{
			"cursor opencode", "CLAUDE.md",
			map[string]string{"AGENTS.md": "Read CLAUDE.md first: it holds this project's instructions.\n\nThe core."},
		},
	} {
		t.Run(c.wired+" with "+c.theirs, func(t *testing.T) {
			original, wired := hermetic.Files{c.theirs: "Mine."}, strings.Fields(c.wired)
			after := rewired(t, original, wired...)
			for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
				want := ""
				if text, ok := c.blocks[name]; ok {
					want = hosts.Block(text)
				}
				if got := hosts.BlockIn([]byte(after[name])); strings.Replace(got, "\n# ", "\n## ", 1) != want {
					t.Errorf("%s has %q, want %q", name, got, want)
				}
			}
			if diff := cmp.Diff(after, rewired(t, after, wired...)); diff != "" {
				t.Errorf("wiring twice:\n%s", diff)
			}
			if diff := cmp.Diff(original, rewired(t, after)); diff != "" {
				t.Errorf("unwiring:\n%s", diff)
			}
		})
	}
}

func TestHosts_PutTheBlockWhereCodexReadsIt(t *testing.T) {
	long := strings.Repeat("Use tabs.\n", 4000)
	for name, c := range map[string]struct{ head, rest string }{
		"plain":         {"", long},
		"title":         {"# Mine\n", "\n" + long},
		"front matter":  {"---\na: b\n---\n\n# Mine\n", long + "No line end"},
		"as on Windows": {"\ufeff", strings.ReplaceAll(long, "\n", "\r\n")},
	} {
		t.Run(name, func(t *testing.T) {
			original := hermetic.Files{"AGENTS.md": c.head + c.rest, "AGENTS.override.md": c.head + c.rest}
			after := rewired(t, original, hosts.Codex)
			for file := range original {
				text := after[file]
				if !strings.HasPrefix(text, c.head) || !strings.HasSuffix(text, c.rest) ||
					!strings.Contains(text[:200], "The core.") {
					t.Errorf("%s begins %q", file, text[:200])
				}
			}
			if !maps.Equal(after, rewired(t, after, hosts.Codex)) || !maps.Equal(original, rewired(t, after)) {
				t.Error("wiring twice changes the files, or unwiring does not give them back")
			}
		})
	}
}

func TestHostsToVerify_AcceptsWhatStillWorks(t *testing.T) {
	const begin, end = "<!-- coldstart:begin (edit .coldstart/CORE.md) -->\n", "<!-- coldstart:end -->\n"
	current := rewired(t, hermetic.Files{}, hosts.Cursor)
	hooks := current[".cursor/hooks.json"]
	for name, c := range map[string]struct {
		files hermetic.Files
		stale int
	}{
		"format 1, which gave Cursor no hooks": {hermetic.Files{"AGENTS.md": begin + "The core.\n" + end}, 0},
		"format 1, edited":                     {hermetic.Files{"AGENTS.md": begin + "A core.\n" + end}, 1},
		"hooks deleted":                        {hermetic.Files{"AGENTS.md": current["AGENTS.md"]}, 1},
		"wrapped, below a new title": {hermetic.Files{
			"AGENTS.md":          "# Mine\n\n" + strings.Replace(current["AGENTS.md"], "The core", "The\ncore", 1),
			".cursor/hooks.json": hooks,
		}, 0},
	} {
		tree := &record.Tree{
			Root: recordtest.Project(t, recordtest.Files(c.files)), Config: record.DefaultConfig(),
			Core: []byte("The core.\n"),
		}
		tree.Config.Hosts = []string{hosts.Cursor}
		wanted, err := projections.HostsToVerify(tree)
		recordtest.Must(t, err)
		if stale, err := projections.Stale(tree, wanted); err != nil || len(stale) != c.stale {
			t.Errorf("%s: %d files are stale, want %d; %v", name, len(stale), c.stale, err)
		}
	}
}
