package record_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/record/store"
)

func TestLoad_ListsWhatDoesNotParse(t *testing.T) {
	tree := load(t, files{
		layout.CardFile("good"): cleanCard, layout.CardFile("latin"): "# Caf\xe9",
		layout.SectionsDir + "/typo/plan.md":    "# A",
		layout.CardFile("huge"):                 strings.Repeat("x", store.MaxTextBytes+1),
		layout.SectionsDir + "/empty/.DS_Store": "\x00",
		layout.ClosesDir("good") + "/a.json":    `{"format": 1, "outcome": "done", "session": 1}`,
		layout.LocalDir + "/notes.md":           "",
	})
	equal(t, len(tree.Cards), 4)
	must(t, tree.Card("good").Problems.Err())
	wantProblem(t, tree.Card("latin").Problems, 1, "not UTF-8")
	wantProblem(t, tree.Card("huge").Problems, 0, "8 MiB")
	wantProblem(t, tree.Card("typo").Problems, 0, "missing")
	must(t, tree.Pointer.Problems.Err())
	wantProblem(t, tree.Closes[0].Problems, 1, "without passing checks")
	if tree.File(layout.LocalDir+"/notes.md") != nil {
		t.Error("the local folder is part of the tree")
	}
}

func TestLoad_OnlyADecisionInEffectSupersedes(t *testing.T) {
	decision := func(header string) string { return "---\ndate: 2 Jan 2027\n" + header + "\n---\n# T\n" }
	tree := load(t, files{
		layout.DecisionFile("a"): decision(""), layout.DecisionFile("b"): decision("supersedes: a.md"),
		layout.DecisionFile("c"): decision("Status: Proposed\nsupersedes: [b]"),
		layout.DecisionFile("d"): decision("paths: ['../x']"),
	})
	var standing []string
	for _, decision := range tree.Decisions {
		if decision.Standing() {
			standing = append(standing, decision.Slug)
		}
	}
	equal(t, standing, []string{"b"})
	wantProblem(t, tree.Decision("d").Problems, 3, "inside the project")
}

func TestRegistry_ReadsAsASpreadsheetSavesIt(t *testing.T) {
	registry := load(t, files{layout.RegistryFile: "\uFEFFPattern\tKind\tPurpose\r\n\t\t\r\n# notes\r\n" +
		"\"a/*.md\"\t\tNote\t\"Say \"\"why\"\"\"\t\r\n**/b\tasset\tThe rest\r\n" +
		"a/*.md\tnote\tAgain\r\nc note Spaces\r\n"}).Registry
	row := registry.Classify("a/x.md")
	equal(t, []string{row.Kind, row.Purpose, registry.Classify("b").Kind}, []string{"note", `Say "why"`, "asset"})
	wantProblem(t, registry.Problems, 6, "already on line 4")
	wantProblem(t, registry.Problems[1:], 7, "three cells")
}

func TestConfig_FaultsAreNeverTheTrees(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                  "format is missing",
		"format: 3\nnew: key\n":             "upgrade Coldstart",
		"format: 1\nbugdet: 5\n":            `config.yaml:2: the key "bugdet" is unknown`,
		"format: 1\ntimeout: 600\n":         "give it a unit",
		"format: 1\nclasses: [{name: a}]\n": "summary is missing",
		"format: 1\nprojections: [{file: ../a, run: b}]\n":                             "not a path inside the project",
		"format: 1\nprojections: [{file: .git/hooks/a, run: b}]\n":                     "not a path inside the project",
		"format: 1\nprojections: [{file: .coldstart/a, run: b}]\n":                     "inside the record",
		"format: 1\nclasses:\n- {name: a, summary: b, run: ! grep c, plant: {d: e}}\n": "YAML drops",
	} {
		_, err := record.ReadConfig(project(t, files{layout.ConfigFile: text}))
		if err == nil || problem.From(err) != nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want a plain error that says %q", text, err, cause)
		}
	}
}

func TestConfig_SetHostsKeepsTheRest(t *testing.T) {
	root := project(t, files{layout.ConfigFile: "format: 1 # x\r\nhosts: none\r\nTimeout: 90 s"})
	must(t, root.Update(t.Context(), func(w store.Writer) error {
		return record.SetHosts(w, []string{"claude", "codex"})
	}))
	raw, err := root.Read(layout.ConfigFile)
	must(t, err)
	equal(t, string(raw), "format: 1 # x\r\nhosts: [claude, codex]\r\nTimeout: 90 s")
	config, err := record.ReadConfig(root)
	must(t, err)
	equal(t, config.Timeout, 90*time.Second)
}

func TestLoad_TakesAKindWithCombiningMarks(t *testing.T) {
	must(t, load(t, files{layout.RegistryFile: "**\tre\u0301sume\u0301\tA note\n"}).Registry.Problems.Err())
}

// FuzzLoad gives the same bytes to every reader of the record.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		cleanCard, typedPointer, "a/**\tnote\t\"b\n", `{"format":1,"outcome":"paused","handoff":{"section":"a"}}`,
		"---\nwhen: shell\nmatch: a\neffect: deny\nfires: a\npasses: b\ndate: 1/2/2027\nname: a\n---\n# Why\n",
		"format: 1\nclasses:\n- {name: a, summary: b, run: c, plant: {d: e}, codes: [1]}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = record.ReadConfig(project(t, files{layout.ConfigFile: text}))
		tree := load(t, files{
			layout.RegistryFile: text, layout.PointerFile: text, layout.CardFile("a"): text,
			layout.ClosesDir("a") + "/a.json": text,
			layout.DecisionFile("a"):          text, layout.RuleFile("a"): text, layout.SkillFile("a"): text,
		})
		equal(t, []int{len(tree.Cards), len(tree.Closes), len(tree.Decisions), len(tree.Rules), len(tree.Dock)},
			[]int{1, 1, 1, 1, 1})
	})
}

// Load reads one file after another into the same memory, and parses each in place.
func TestLoad_KeepsNothingThatTheNextFileOverwrites(t *testing.T) {
	const text = "# A\n\n[A](A.md#A) <a id=A href=A>\n\n## Session 1: A\n\nGoal: A `A`\nNo proof: A\n\n" +
		"### Read\n\n- [A](A)\n- A\n\n" +
		"### Steps\n\n- [ ] A\n\n### Changes\n\n- `A`\n\n### Checks\n\n- `A`\n- A\n\n```\nA\n```\n"
	contents := files{}
	for letter := 'a'; letter <= 'z'; letter++ {
		contents[layout.CardFile(string(letter))] = strings.ReplaceAll(text, "A", string(letter))
	}
	tree := load(t, contents)
	equal(t, len(tree.Cards), len(contents))
	for _, loaded := range tree.Cards {
		raw := []byte(contents[loaded.Path])
		alone, err := card.Parse(loaded.Slug, raw)
		recordtest.Must(t, err)
		equal(t, tree.File(loaded.Path).Facts, frontmatter.FactsOf(raw))
		if !reflect.DeepEqual(loaded, alone) {
			t.Errorf("loaded %+v, want %+v", loaded.Sessions[0], alone.Sessions[0])
		}
	}
}
