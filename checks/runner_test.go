package checks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// project returns the folder of the smallest record, with the layers over it.
func project(tb testing.TB, layers ...hermetic.Files) string {
	tb.Helper()
	tree, err := hermetic.New(append([]hermetic.Files{smallestRecord()}, layers...)...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := tree.Close(); err != nil {
			tb.Error(err)
		}
	})
	if err := (selfTest{generated: projections.Maps}).generate(tb.Context(), tree); err != nil {
		tb.Log("no maps:", err) // some tests break the config
	}
	return tree.Dir
}

// commitAll makes dir a git repository with everything committed.
func commitAll(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, args := range []string{"init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm t"} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
}

func verifyWith(ctx context.Context, t *testing.T, dir string, opts Options, roster ...class) Receipt {
	t.Helper()
	root, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close() //nolint:errcheck // read only
	return verify(ctx, root, record.Mount, roster, opts, func() (*record.Tree, error) { return record.Load(ctx, root) })
}

// summary returns all that a receipt says of the classes that ran.
func summary(r Receipt) string {
	var b strings.Builder
	fmt.Fprintln(&b, r.Error)
	for _, class := range r.Classes {
		if class.Status == Skipped || class.Status == Unselected {
			continue
		}
		fmt.Fprintf(&b, "%s %s: %s %s %s\n", class.Status, class.Name, class.Reason, class.Detail, strings.Join(class.Notes, "; "))
		for _, f := range class.Findings {
			fmt.Fprintf(&b, "%s %s:%d: %s (%s) %s\n", f.Severity, f.Subject, f.Line, f.Message, f.Fix, f.Detail)
		}
	}
	return b.String() + r.Claim()
}

func TestVerify_AccountsForEveryClass(t *testing.T) {
	r := Verify(t.Context(), project(t), Options{})
	passed, skipped := r.Named(OK), r.Named(Skipped)
	if r.Exit != 0 || len(passed) != r.Applicable || len(passed)+len(skipped) != len(Describe(record.Config{})) {
		t.Errorf("exit %d, %d applicable:\n%s", r.Exit, r.Applicable, summary(r))
	}
	if !strings.Contains(strings.Join(skipped, " "), "roster-complete") {
		t.Errorf("a mount skipped only %v", skipped)
	}
	if want := fmt.Sprintf("This tree passes all %d applicable classes in default mode.", len(passed)); r.Claim() != want {
		t.Errorf("got %q, want %q", r.Claim(), want)
	}
}

func TestVerify_ANarrowedRunClaimsOnlyItsSelection(t *testing.T) {
	dir := project(t, hermetic.Files{layout.PointerFile: ""})
	r := Verify(t.Context(), dir, Options{Only: []string{"anchors, links", "links", "verb-refs"}})
	want := fmt.Sprintf("This tree passes links and anchors in default mode; nothing is claimed for the other %d applicable classes.", r.Applicable-2)
	if r.Exit != 0 || r.Claim() != want || len(r.Named(Unselected)) != r.Applicable-2 || len(r.Only) != 3 {
		t.Errorf("exit %d, only %q:\n%s", r.Exit, r.Only, summary(r))
	}
}

func TestVerify_GivesAReceiptWhenItCannotStart(t *testing.T) {
	withConfig := func(text string) string { return project(t, hermetic.Files{layout.ConfigFile: text}) }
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
		`did you mean "map-drift"?`:                           {project(t), []string{"links", "map-drfit"}},
		"a mount skips verb-refs":                             {project(t), []string{"verb-refs"}},
		"the selection is empty":                              {project(t), []string{" , "}},
	} {
		r := Verify(t.Context(), test.dir, Options{Only: test.only})
		listed := len(r.Named(Skipped)) + len(r.Named(Unselected))
		if r.Exit != 2 || !strings.Contains(r.Error, want) || listed != len(r.Classes) || listed < len(Describe(record.Config{})) {
			t.Errorf("exit %d with %d classes listed, want 2 with %q:\n%s", r.Exit, listed, want, summary(r))
		}
	}
}

func TestValidate_RefusesAnIncompleteDeclaration(t *testing.T) {
	for want, spoil := range map[string]func(*class){
		"no summary":      func(c *class) { c.summary = "" },
		"unknown scope":   func(c *class) { c.scope = "sometimes" },
		"no run function": func(c *class) { c.run = nil },
		"no self-test":    func(c *class) { c.selfTest = selfTest{} },
		"name is taken":   func(c *class) { c.name = "first" },
	} {
		c := canary("second")
		spoil(&c)
		if r := verifyWith(t.Context(), t, project(t), Options{}, canary("first"), c); r.Exit != 2 || !strings.Contains(r.Error, want) {
			t.Errorf("exit %d, want 2 with %q:\n%s", r.Exit, want, summary(r))
		}
	}
}

func TestVerify_ABrokenClassOutranksFindingsAndStopsNoOther(t *testing.T) {
	defer func(old time.Duration) { classTimeout = old }(classTimeout)
	classTimeout = 500 * time.Millisecond
	errs, hangs := canary("errs"), canary("hangs")
	errs.run = func(context.Context, *pass) error { return errors.New("no disk") }
	hangs.run = func(context.Context, *pass) error { <-t.Context().Done(); return nil }

	dir := project(t, canary("").selfTest.defects[0].plant)
	r := verifyWith(t.Context(), t, dir, Options{}, faulty("panics"), errs, hangs, canary("fails"), pointerShape())
	for _, want := range []string{"broken panics: panic: boom", "broken errs: no disk", "broken hangs: timed out", "failed fails", "ok pointer-shape"} {
		if r.Exit != 2 || !strings.Contains(summary(r), want) {
			t.Errorf("exit %d, want 2 with %q:\n%s", r.Exit, want, summary(r))
		}
	}
}

func TestVerify_AnInterruptIsNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	interrupts, later := canary("interrupts"), canary("later")
	interrupts.run = func(context.Context, *pass) error { cancel(); return nil }
	later.commands = true
	r := verifyWith(ctx, t, project(t), Options{}, interrupts, later)
	if r.Exit != 2 || !strings.HasPrefix(r.Error, "interrupted") || r.Classes[1].Status != Skipped {
		t.Errorf("exit %d:\n%s", r.Exit, summary(r))
	}
}

func TestVerify_ARatchetFailsOnlyUnderStrict(t *testing.T) {
	dir := project(t, oneGoal().selfTest.defects[0].plant)
	lax := Verify(t.Context(), dir, Options{Only: []string{"one-goal"}})
	if lax.Exit != 0 || lax.Count(Warning) != 1 || !strings.Contains(lax.Claim(), "1 warning that strict mode would refuse") {
		t.Errorf("default mode exits %d:\n%s", lax.Exit, summary(lax))
	}
	if strict := Verify(t.Context(), dir, Options{Only: []string{"one-goal"}, Strict: true}); strict.Exit != 1 || strict.Count(Error) != 1 {
		t.Errorf("strict mode exits %d:\n%s", strict.Exit, summary(strict))
	}
}

func TestVerify_NamesTheCommit(t *testing.T) {
	dir := project(t)
	commitAll(t, dir)
	clean := Verify(t.Context(), dir, Options{}).Tree
	if err := os.WriteFile(filepath.Join(dir, "new.txt"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if dirty := Verify(t.Context(), dir, Options{}).Tree; !regexp.MustCompile(`^[0-9a-f]{7}$`).MatchString(clean) || dirty != clean+"+dirty" {
		t.Errorf("got %q, then %q", clean, dirty)
	}
}

func TestModuleVersion_IsTrueOrAbsent(t *testing.T) {
	app := debug.Module{Path: "example.com/app", Version: "v9.9.9"}
	for name, test := range map[string]struct {
		info debug.BuildInfo
		want string
	}{
		"go install":        {debug.BuildInfo{Main: debug.Module{Path: module, Version: "v1.2.3"}}, "v1.2.3"},
		"a user's Magefile": {debug.BuildInfo{Main: app, Deps: []*debug.Module{{Path: module, Version: "v1.2.3"}}}, "v1.2.3"},
		"replaced":          {debug.BuildInfo{Main: app, Deps: []*debug.Module{{Path: module, Version: "v1.2.3", Replace: &debug.Module{Path: "../x"}}}}, ""},
		"our own Magefile":  {debug.BuildInfo{Deps: []*debug.Module{{Path: module, Version: "(devel)"}}}, ""},
	} {
		if got := moduleVersion(&test.info); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
