package trial

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// A doubt is a reason for the verdict Unknown.
type doubt struct{ why, remedy, detail string }

func (t *trial) unknown(d doubt) {
	t.result.Verdict, t.result.Why, t.result.Remedy, t.result.Detail = Unknown, d.why, d.remedy, d.detail
	for i := range t.result.Checks {
		t.result.Checks[i].Proves = false
	}
}

// decide gives the verdict. Work that plainly has no proof gets None whatever else
// is in doubt, or raising a doubt would be a way around the refusal.
func (c *comparison) decide(ctx context.Context) {
	proved := slices.ContainsFunc(c.result.Checks, func(check CheckResult) bool { return check.Proves })
	mayProve := slices.ContainsFunc(c.result.Checks, func(check CheckResult) bool {
		return check.Without != nil && check.Without.Failed()
	})
	c.result.Verdict = None
	switch {
	case c.result.Failed():
		c.unknown(doubt{why: "a check fails", remedy: "make every check pass"})
		return
	case proved:
		c.result.Verdict = Proved
	case c.SkipWithout:
		c.result.Why = "the checks were not run without the work"
	case len(c.work.Code) == 0 && len(c.work.Tests) == 0:
		c.result.Why = "nothing changed"
		return
	case len(c.work.Code) == 0:
		c.result.Why = "only test files changed"
		return
	case !mayProve:
		c.result.Why = "every check passes without the work"
		if d, found := c.pathToCheckout(); found {
			c.unknown(d)
		}
		return
	}
	if d, found := c.doubt(ctx); found {
		c.unknown(d)
	}
}

// doubt returns a reason not to trust what the runs showed, if there is one.
func (c *comparison) doubt(ctx context.Context) (doubt, bool) {
	switch silenced := c.silencedSuite(); {
	case len(c.work.Meddling) > 0:
		name := c.fromRoot(c.work.Meddling[0].Path)
		return doubt{
			why: fmt.Sprintf("%s is code, but its new %s can change what the tests report",
				name, phrase.Quote(c.work.Meddling[0].Line)),
			remedy: fmt.Sprintf("take that out; if it is harmless, add %q to `tests:` in %s",
				"!"+name, layout.ConfigFile),
		}, true
	case silenced != "":
		return doubt{
			why:    "the tests of " + phrase.Quote(silenced) + " do not run to their end with the work",
			remedy: "see that the code neither exits nor hides tests",
		}, true
	case c.with != nil && slices.ContainsFunc(c.with.checks, Outcome.Failed):
		return c.failureInCopy(ctx, slices.IndexFunc(c.with.checks, Outcome.Failed)), true
	case c.tooSlow != "":
		return doubt{
			why: phrase.Quote(c.tooSlow) + " timed out in a copy of the project, and is so slow with the work " +
				"that this may be no hang",
			remedy: allowMoreTime,
		}, true
	case len(c.work.Lost) > 0 && !c.SkipEarlier:
		return doubt{
			why:    "tests that were inside " + c.fromRoot(c.work.Lost[0]) + " changed, and could not be run again",
			remedy: "keep them unchanged beside their code, or say why with `coldstart close --changes-tests WHY`",
		}, true
	}
	return doubt{}, false
}

// failureInCopy explains a check that passes on the checkout, and fails in the copy with the same files.
func (c *comparison) failureInCopy(ctx context.Context, check int) doubt {
	if setup := c.with.setup; setup.Failed() {
		return doubt{
			why:    "the `setup` command " + setup.Failure + " in a copy of the project",
			remedy: "fix `setup:` in " + layout.ConfigFile + ", and list the ignored files it needs under `link:`",
			detail: setup.Output,
		}
	}
	line, outcome := c.Checks[check], c.with.checks[check]
	why := fmt.Sprintf("the check %s %s in a copy of the project, even with the work",
		phrase.Quote(line), outcome.Failure)
	if outcome.timedOut {
		return doubt{why: why, remedy: allowMoreTime, detail: outcome.Output}
	}
	// The list is only a hint, so the remedy stands without it.
	ignored, _ := git.Repo(c.Root.Dir).IgnoredPaths(ctx)
	ignored = slices.DeleteFunc(ignored, func(name string) bool {
		return layout.InRecord(name) || path.Base(name) == "__pycache__" || c.copy.Has(c.Root.GitPrefix()+name)
	})
	isNamed := func(name string) bool {
		return strings.Contains(line+outcome.Output, strings.TrimSuffix(path.Base(name), ".py"))
	}
	if slices.ContainsFunc(ignored, isNamed) {
		ignored = slices.DeleteFunc(ignored, func(name string) bool { return !isNamed(name) })
	}
	lacks := "what git ignores"
	if len(ignored) > 0 {
		lacks += " (" + phrase.List(ignored, 5) + ")"
	}
	return doubt{
		why: why,
		remedy: "the copy lacks " + lacks + "; in " + layout.ConfigFile +
			", give as `setup:` the command that builds such files, or list under `link:` those that are not built",
		detail: outcome.Output,
	}
}

// pathToCheckout looks for a way in which checks that ran in the copy reached the checkout's code.
func (c *comparison) pathToCheckout() (doubt, bool) {
	if name := c.work.FileContaining(c.Snapshots.Top); name != "" {
		return doubt{
			why:    c.fromRoot(name) + " names the checkout by its full path, so a copy may run the checkout's code",
			remedy: "use a relative path there",
		}, true
	}
	for _, program := range c.work.Programs() {
		if found, err := exec.LookPath(program); err == nil && c.copy.LinksIntoCheckout(found) {
			return doubt{
				why:    phrase.Quote(program) + " is a link into the checkout, so a copy runs the checkout's code",
				remedy: "call the program by its path in the project",
			}, true
		}
	}
	return doubt{}, false
}
