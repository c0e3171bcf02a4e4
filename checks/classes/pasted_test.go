package classes

import (
	"strings"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/checktest"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
)

// In each text, ~ stands for a no-break space.
func TestNoBreakSpace_IsReadAsASpaceOrNamed(t *testing.T) {
	t.Parallel()
	const (
		named = "no-break space"
		clean = "This tree passes"
		note  = layout.NotesDir + "/n.md"
		class = "format: 2\nclasses:\n  - {name: a, summary: A, run: 'true', plant: "
	)
	for name, c := range map[string]struct{ file, text, want string }{
		"in the command":     {layout.ConfigFile, "format: 2\ncommand: go~tool coldstart\n", named},
		"before a comment":   {layout.ConfigFile, "format: 2\ntests: qa/**~# ours\n", named},
		"before a quote":     {layout.ConfigFile, "format: 2\ntests: ['a/**',~'b/**']\n", named},
		"after a quote":      {layout.ConfigFile, "format: 2\ntests: ['a/**'~]\n", named},
		"in an inner key":    {layout.ConfigFile, class + "{a.txt:~TODO}}\n", named},
		"after a comma":      {layout.ConfigFile, "format: 2\ntests: [a/**,~b/**]\n", clean},
		"inside quotes":      {layout.ConfigFile, class + "{a.txt: 'x:~y~#'}}\n", clean},
		"in a pattern":       {layout.RuleFile("a"), ruleText("^rm|git~push"), named},
		"after the dashes":   {note, "---~\npaths: [../x]\n---~\n", `"../x" is not a path`},
		"in a title":         {testDecision, "---\ndate: 2027-01-02\n---\n\n#~D\n", clean},
		"in the next action": {layout.PointerFile, "---\nsection: a\nnext: Wait 10~ms\n---\n", clean},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := checktest.Project(t, hermetic.Files{c.file: strings.ReplaceAll(c.text, "~", "\u00a0")})
			only := checks.Options{Only: []string{"rules-fire,note-shape,decision-shape,pointer-shape"}}
			if got := checktest.Summary(checks.Verify(t.Context(), dir, Roster, only)); !strings.Contains(got, c.want) {
				t.Errorf("want %q in:\n%s", c.want, got)
			}
		})
	}
}

func TestRegistryRows_NamesSwappedColumns(t *testing.T) {
	t.Parallel()
	dir := checktest.Project(t, hermetic.Files{layout.RegistryFile: "Purpose\tKind\tPattern\nAll\trecord\t**\n"})
	const want = "error registry.tsv:1: the columns are in another order"
	if got := gist(judgeOnly(t, dir, "registry-rows")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
