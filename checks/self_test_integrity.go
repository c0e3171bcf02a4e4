package checks

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func selfTestIntegrity() class {
	hollow, vacuous := canary("hollow"), canary("vacuous")
	hollow.run = func(context.Context, *pass) error { return nil }
	vacuous.selfTest.defects[0].subject = ""
	return class{
		name:    "self-test-integrity",
		summary: "Every class can be shown to fail",
		doc: "A check that cannot fail proves nothing, so each registered class must have a self-test " +
			"that plants a defect and expects a finding.\n\n" +
			"Under strict this class runs the falsifiability matrix. For each built-in class, a child process " +
			"runs the self-test intact, which must be green, and then with the class neutered to find nothing, " +
			"which must be red. Each of the project's own classes runs in a temporary copy of the project: " +
			"it must pass as the project is, and fail once its defect is planted.",
		scope:    bothShapes,
		run:      runSelfTestIntegrity,
		commands: true,
		selfTest: selfTest{
			options: Options{Strict: true},
			roster:  []class{canary("sound")},
			defects: []defect{
				{roster: []class{hollow}, subject: "checks/hollow.go", says: "fails its own self-test"},
				{roster: []class{vacuous}, subject: "checks/vacuous.go", says: "survives"},
			},
		},
	}
}

// canaryName has a space, which keeps it apart from any roster's names.
const canaryName = "the canary"

// canary returns a class too simple to be wrong. If its self-test stays green
// when it is neutered, the fault is the shim's.
func canary(name string) class {
	const file = layout.Dir + "/canary"
	return class{
		name: name, summary: "The canary is absent", scope: bothShapes,
		run: func(_ context.Context, p *pass) error {
			if p.tree.File(file) != nil {
				p.report(problem.Problem{Path: file, Message: "the canary is here"})
			}
			return nil
		},
		selfTest: selfTest{defects: []defect{{plant: hermetic.Files{file: ""}, subject: file, says: "canary"}}},
	}
}

func runSelfTestIntegrity(ctx context.Context, p *pass) error {
	var builtIn, own []class
	for _, c := range p.roster {
		if slices.ContainsFunc(c.selfTest.defects, func(d defect) bool { return !d.plantsSomething() || !d.assertsSomething() }) {
			p.blame(c, "has a self-test that plants nothing or expects nothing", "give each defect its files, subject and words", "")
		}
		if c.own != nil {
			own = append(own, c)
		} else {
			builtIn = append(builtIn, c)
		}
	}
	if !p.Strict {
		p.notef("%s declared; only strict mode runs them", phrase.Count(len(p.roster), "self-test"))
		return nil
	}
	if err := proveShim(ctx, p); err != nil {
		return err
	}
	if err := errors.Join(runMatrix(ctx, p, builtIn), runProjectMatrix(ctx, p, own)); err != nil {
		return err
	}
	if len(p.findings) == 0 {
		p.notef("%s green when intact and red when neutered", phrase.Count(len(builtIn), "self-test"))
		if len(own) > 0 {
			p.notef("%s green in a copy and red with a defect planted", phrase.Count(len(own), "project class"))
		}
	}
	return nil
}

func proveShim(ctx context.Context, p *pass) error {
	switch v, err := p.ask(ctx, canary(canaryName)); {
	case err != nil:
		return fmt.Errorf("the matrix cannot start: %w", err)
	case v.Intact != "":
		return fmt.Errorf("the matrix cannot see a planted defect: %s", v.Intact)
	case v.Neutered == "" || v.ShimCalls == 0:
		return errors.New("the neutering shim does not bite, so the matrix would prove nothing")
	}
	return nil
}

// runMatrix asks after every class, however many children crash.
func runMatrix(ctx context.Context, p *pass, classes []class) error {
	verdicts, errs := make([]hermetic.Verdict, len(classes)), make([]error, len(classes))
	var children errgroup.Group
	children.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range classes {
		children.Go(func() error {
			verdicts[i], errs[i] = p.ask(ctx, c)
			return nil
		})
	}
	_ = children.Wait() // each error is in errs

	for i, c := range classes {
		switch v := verdicts[i]; {
		case errs[i] != nil:
			errs[i] = fmt.Errorf("%s: %w", c.name, errs[i])
		case v.ShimCalls == 0:
			errs[i] = fmt.Errorf("%s: the neutering shim never ran", c.name)
		case v.Intact != "":
			p.blame(c, "fails its own self-test: "+v.Intact, "mend the class or its self-test", "")
		case v.Neutered == "":
			p.blame(c, "survives neutering: its self-test is green even when it finds nothing", "make the self-test expect a finding", "")
		}
	}
	return errors.Join(errs...)
}

// blame reports a fault of a class itself, where it is declared.
func (p *pass) blame(c class, fault, fix, detail string) {
	path, line := c.source()
	p.report(problem.Problem{Path: path, Line: line, Message: "the class " + c.name + " " + fault, Fix: fix, Detail: detail})
}
