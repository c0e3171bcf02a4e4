package classes

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func selfTestIntegrity() checks.Class {
	hollow, vacuous := checks.Canary("hollow"), checks.Canary("vacuous")
	hollow.Run = func(context.Context, *checks.Pass) error { return nil }
	vacuous.SelfTest.Defects[0].Subject = ""
	return checks.Class{
		Name:    "self-test-integrity",
		Summary: "Every class can be shown to fail",
		Doc: "A check that cannot fail proves nothing, so each registered class must have a self-test " +
			"that plants a defect and expects a finding.\n\n" +
			"Under strict this class runs the falsifiability matrix. For each built-in class, a child process " +
			"runs the self-test intact, which must be green, and then with the class neutered to find nothing, " +
			"which must be red. Each of the project's own classes runs in a temporary copy of the project: " +
			"it must pass as the project is, and fail once its defect is planted.",
		Run:      runSelfTestIntegrity,
		Commands: true,
		SelfTest: checks.SelfTest{
			Options: checks.Options{Strict: true},
			Roster:  []checks.Class{checks.Canary("sound")},
			Defects: []checks.Defect{
				{
					Roster: []checks.Class{hollow}, Subject: checks.SourceDir + "/hollow.go",
					Says: "fails its own self-test",
				},
				{Roster: []checks.Class{vacuous}, Subject: checks.SourceDir + "/vacuous.go", Says: "survives"},
			},
		},
	}
}

func runSelfTestIntegrity(ctx context.Context, p *checks.Pass) error {
	var builtIn, own []checks.Class
	for _, c := range p.Roster {
		if slices.ContainsFunc(c.SelfTest.Defects, isIncomplete) {
			reportClass(p, c, "has a self-test that plants nothing or expects nothing",
				"give each defect its files, subject and words", "")
		}
		if c.Own != nil {
			own = append(own, c)
		} else {
			builtIn = append(builtIn, c)
		}
	}
	if !p.Strict {
		p.Notef("%s declared; only strict mode runs them", phrase.Count(len(p.Roster), "self-test"))
		return nil
	}
	if err := tryCanary(ctx, p); err != nil {
		return err
	}
	if err := errors.Join(runMatrix(ctx, p, builtIn), runProjectMatrix(ctx, p, own)); err != nil {
		return err
	}
	if len(p.Findings()) == 0 {
		p.Notef("%s green when intact and red when neutered", phrase.Count(len(builtIn), "self-test"))
		if len(own) > 0 {
			p.Notef("%s green in a copy and red with a defect planted", phrase.Count(len(own), "project class"))
		}
	}
	return nil
}

func tryCanary(ctx context.Context, p *checks.Pass) error {
	switch v, err := p.TrySelfTest(ctx, checks.Canary(checks.CanaryName)); {
	case err != nil:
		return fmt.Errorf("the matrix cannot start: %w", err)
	case v.Intact != "":
		return fmt.Errorf("the matrix cannot see a planted defect: %s", v.Intact)
	case v.Neutered == "" || v.ShimCalls == 0:
		return errors.New("the neutering shim has no effect, so the matrix would prove nothing")
	}
	return nil
}

// runMatrix tries every class, even if some child processes crash.
func runMatrix(ctx context.Context, p *checks.Pass, classes []checks.Class) error {
	verdicts, errs := make([]hermetic.Verdict, len(classes)), make([]error, len(classes))
	var children errgroup.Group
	children.SetLimit(runtime.GOMAXPROCS(0))
	for i, c := range classes {
		children.Go(func() error {
			verdicts[i], errs[i] = p.TrySelfTest(ctx, c)
			return nil
		})
	}
	_ = children.Wait() // each error is in errs

	for i, c := range classes {
		switch v := verdicts[i]; {
		case errs[i] != nil:
			errs[i] = fmt.Errorf("%s: %w", c.Name, errs[i])
		case v.ShimCalls == 0:
			errs[i] = fmt.Errorf("%s: the neutering shim never ran", c.Name)
		case v.Intact != "":
			reportClass(p, c, "fails its own self-test: "+v.Intact, "mend the class or its self-test", "")
		case v.Neutered == "":
			reportClass(p, c, "survives neutering: its self-test is green even when it finds nothing",
				"make the self-test expect a finding", "")
		}
	}
	return errors.Join(errs...)
}

// reportClass reports a fault of a class itself, where it is declared.
func reportClass(p *checks.Pass, c checks.Class, fault, fix, detail string) {
	path, line := c.Source()
	p.Report(problem.Problem{
		Path: path, Line: line, Message: "the class " + c.Name + " " + fault, Fix: fix, Detail: detail,
	})
}

func isIncomplete(d checks.Defect) bool { return len(d.Plant)+len(d.Roster) == 0 || d.Subject == "" }
