package checks_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/checktest"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

// builtIn returns a class of the real roster.
func builtIn(name string) checks.Class {
	all := classes.Roster(record.Config{})
	return all[slices.Index(checks.Names(all), name)]
}

func TestVerify_AccountsForEveryClass(t *testing.T) {
	r := checks.Verify(t.Context(), checktest.Project(t), classes.Roster, checks.Options{})
	passed, skipped := r.Named(checks.OK), r.Named(checks.Skipped)
	if r.Exit != 0 || len(passed) != r.Applicable ||
		len(passed)+len(skipped) != len(checks.Describe(classes.Roster(record.Config{}))) {
		t.Errorf("exit %d, %d applicable:\n%s", r.Exit, r.Applicable, checktest.Summary(r))
	}
	if !strings.Contains(strings.Join(skipped, " "), "roster-complete") {
		t.Errorf("a mount skipped only %v", skipped)
	}
	if want := fmt.Sprintf("This tree passes all %d applicable classes in default mode.",
		len(passed)); r.Claim() != want {
		t.Errorf("got %q, want %q", r.Claim(), want)
	}
}

func TestVerify_ANarrowedRunClaimsOnlyItsSelection(t *testing.T) {
	dir := checktest.Project(t, hermetic.Files{layout.PointerFile: ""})
	r := checks.Verify(t.Context(), dir, classes.Roster,
		checks.Options{Only: []string{"anchors, links", "links", "verb-refs"}})
	want := fmt.Sprintf("This tree passes links and anchors in default mode; nothing is claimed for the "+
		"other %d applicable classes.", r.Applicable-2)
	if r.Exit != 0 || r.Claim() != want || len(r.Named(checks.Unselected)) != r.Applicable-2 || len(r.Only) != 3 {
		t.Errorf("exit %d, only %q:\n%s", r.Exit, r.Only, checktest.Summary(r))
	}
}

func TestVerify_GivesAReceiptWhenItCannotStart(t *testing.T) {
	withConfig := func(text string) string { return checktest.Project(t, hermetic.Files{layout.ConfigFile: text}) }
	const class = "format: 1\nclasses:\n- {summary: s, run: 'true', plant: {a/b: c}, "
	for want, test := range map[string]struct {
		dir  string
		only []string
	}{
		"no .coldstart folder":                                {dir: t.TempDir()},
		"upgrade Coldstart":                                   {dir: withConfig("format: 99\n")},
		`config.yaml:3: class "Links": the name is taken`:     {dir: withConfig(class + "name: Links}")},
		`config.yaml:3: class "self-test-integrity": the nam`: {dir: withConfig(class + "name: self-test-integrity}")},
		"the name is not one word":                            {dir: withConfig(class + "name: a b}")},
		"below a `link`":                                      {dir: withConfig(class + "name: x, link: [a]}")},
		`did you mean "map-drift"?`:                           {checktest.Project(t), []string{"links", "map-drfit"}},
		"a mount skips verb-refs":                             {checktest.Project(t), []string{"verb-refs"}},
		"the selection is empty":                              {checktest.Project(t), []string{" , "}},
	} {
		r := checks.Verify(t.Context(), test.dir, classes.Roster, checks.Options{Only: test.only})
		listed := len(r.Named(checks.Skipped)) + len(r.Named(checks.Unselected))
		if r.Exit != 2 || !strings.Contains(r.Error, want) || listed != len(r.Classes) ||
			listed < len(checks.Describe(classes.Roster(record.Config{}))) {
			t.Errorf("exit %d with %d classes listed, want 2 with %q:\n%s", r.Exit, listed, want, checktest.Summary(r))
		}
	}
}

func TestValidate_RefusesAnIncompleteDeclaration(t *testing.T) {
	for want, spoil := range map[string]func(*checks.Class){
		"no summary":      func(c *checks.Class) { c.Summary = "" },
		"no run function": func(c *checks.Class) { c.Run = nil },
		"no self-test":    func(c *checks.Class) { c.SelfTest = checks.SelfTest{} },
		"name is taken":   func(c *checks.Class) { c.Name = "first" },
	} {
		c := checks.Canary("second")
		spoil(&c)
		if r := checktest.Verify(t.Context(), checktest.Project(t), checks.Options{}, checks.Canary("first"),
			c); r.Exit != 2 || !strings.Contains(r.Error, want) {
			t.Errorf("exit %d, want 2 with %q:\n%s", r.Exit, want, checktest.Summary(r))
		}
	}
}

func TestVerify_ABrokenClassOutranksFindingsAndStopsNoOther(t *testing.T) {
	defer func(old time.Duration) { *checks.ClassTimeout = old }(*checks.ClassTimeout)
	*checks.ClassTimeout = 500 * time.Millisecond
	errs, hangs := checks.Canary("errs"), checks.Canary("hangs")
	errs.Run = func(context.Context, *checks.Pass) error { return errors.New("no disk") }
	hangs.Run = func(context.Context, *checks.Pass) error { <-t.Context().Done(); return nil }

	dir := checktest.Project(t, checks.Canary("").SelfTest.Defects[0].Plant)
	r := checktest.Verify(t.Context(), dir, checks.Options{}, faulty("panics"), errs, hangs, checks.Canary("fails"),
		builtIn("pointer-shape"))
	for _, want := range []string{
		"broken panics: panic: boom", "broken errs: no disk", "broken hangs: timed out", "failed fails",
		"ok pointer-shape",
	} {
		if r.Exit != 2 || !strings.Contains(checktest.Summary(r), want) {
			t.Errorf("exit %d, want 2 with %q:\n%s", r.Exit, want, checktest.Summary(r))
		}
	}
}

func TestVerify_AnInterruptIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	interrupts, later := checks.Canary("interrupts"), checks.Canary("later")
	interrupts.Run = func(context.Context, *checks.Pass) error { cancel(); return nil }
	later.Commands = true
	r := checktest.Verify(ctx, checktest.Project(t), checks.Options{}, interrupts, later)
	if r.Exit != 2 || !strings.HasPrefix(r.Error, "interrupted") || r.Classes[1].Status != checks.Skipped {
		t.Errorf("exit %d:\n%s", r.Exit, checktest.Summary(r))
	}
}

func TestVerify_ARatchetFailsOnlyUnderStrict(t *testing.T) {
	dir := checktest.Project(t, builtIn("one-goal").SelfTest.Defects[0].Plant)
	lax := checks.Verify(t.Context(), dir, classes.Roster, checks.Options{Only: []string{"one-goal"}})
	if lax.Exit != 0 || lax.Count(checks.Warning) != 1 ||
		!strings.Contains(lax.Claim(), "1 warning that strict mode would refuse") {
		t.Errorf("default mode exits %d:\n%s", lax.Exit, checktest.Summary(lax))
	}
	if strict := checks.Verify(t.Context(), dir, classes.Roster,
		checks.Options{Only: []string{"one-goal"}, Strict: true}); strict.Exit != 1 || strict.Count(checks.Error) != 1 {
		t.Errorf("strict mode exits %d:\n%s", strict.Exit, checktest.Summary(strict))
	}
}

func TestVerify_NamesTheCommit(t *testing.T) {
	dir := checktest.Project(t)
	checktest.CommitAll(t, dir)
	clean := checks.Verify(t.Context(), dir, classes.Roster, checks.Options{}).Tree
	if err := os.WriteFile(filepath.Join(dir, "new.txt"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if dirty := checks.Verify(t.Context(), dir, classes.Roster,
		checks.Options{}).Tree; !regexp.MustCompile(`^[0-9a-f]{7}$`).MatchString(clean) || dirty != clean+"+dirty" {
		t.Errorf("got %q, then %q", clean, dirty)
	}
}

func TestVerify_ListsOnlyTheFirstFindingsAndStillFails(t *testing.T) {
	t.Parallel()
	dir := checktest.Project(t, hermetic.Files{layout.CoreFile: strings.Repeat("[a](gone.md)\n", 50_001)})
	r := checks.Verify(t.Context(), dir, classes.Roster, checks.Options{Only: []string{"links"}})
	links := r.Classes[slices.IndexFunc(r.Classes, func(c checks.Result) bool { return c.Name == "links" })]
	if r.Exit != 1 || len(links.Findings) != 50_000 ||
		!slices.Contains(links.Notes, "only the first 50,000 errors are listed") {
		t.Errorf("exit %d, with %d findings and the notes %q", r.Exit, len(links.Findings), links.Notes)
	}
}
