package checks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// A selfTest shows that a class can fail: it must find nothing in a clean tree,
// and must name each defect that is then planted there.
type selfTest struct {
	clean     hermetic.Files                        // laid over smallestRecord
	generated func(*record.Tree) []projections.File // then laid over that, if set
	defects   []defect

	// For classes that judge more than the tree:
	options Options
	roster  []class
}

// A defect is one planted fault, and the finding that it must cause. A finding
// about any other subject fails the self-test too.
type defect struct {
	plant  hermetic.Files
	roster []class // in place of the self-test's

	subject string
	says    string // words of the message
	ratchet bool
}

func (d defect) plantsSomething() bool  { return len(d.plant) > 0 || len(d.roster) > 0 }
func (d defect) assertsSomething() bool { return d.subject != "" }

// The smallest record's one card, which is active, and its parts.
const (
	testCard    = layout.SectionsDir + "/a/PLAN.md"
	testSession = "# A\n## Session 1: One\nGoal: It works.\n"
)

// smallestRecord is tiny, because the matrix writes it for every class.
func smallestRecord() hermetic.Files {
	return hermetic.Files{
		layout.ConfigFile:   "format: 1\n",
		layout.RegistryFile: ".coldstart/**\trecord\tThe record\n",
		layout.PointerFile:  "---\nsection: a\n---\n",
		layout.CoreFile:     "# Core\n",
		testCard:            testSession,
	}
}

// harnessConfig makes the smallest record a harness root.
const harnessConfig = "format: 1\nshape: harness\n"

// A shim takes the place of a class's run function, and counts its calls.
type shim func(c class, calls *int) class

// neuter is the shim that finds nothing. It changes only its own copy of the class.
func neuter(c class, calls *int) class {
	c.run = func(context.Context, *pass) error {
		*calls++
		return nil
	}
	return c
}

// try runs a class's self-test intact, and then with the shim in the class's place.
func try(ctx context.Context, c class, shim shim) (v hermetic.Verdict, err error) {
	tree, err := hermetic.New(smallestRecord(), c.selfTest.clean)
	if err != nil {
		return v, err
	}
	defer func() { err = errors.Join(err, tree.Close()) }()
	if err := c.selfTest.generate(ctx, tree); err != nil {
		return v, err
	}
	if v.Intact, err = runSelfTest(ctx, c, tree); err != nil {
		return v, err
	}
	v.Neutered, err = runSelfTest(ctx, shim(c, &v.ShimCalls), tree)
	return v, err
}

func (t selfTest) generate(ctx context.Context, tree *hermetic.Tree) error {
	if t.generated == nil {
		return nil
	}
	return withLoaded(ctx, tree, func(loaded *record.Tree) error {
		files := hermetic.Files{}
		for _, file := range t.generated(loaded) {
			files[file.Path] = string(file.Content)
		}
		return tree.Write(files)
	})
}

func withLoaded(ctx context.Context, tree *hermetic.Tree, use func(*record.Tree) error) error {
	root, err := store.Open(tree.Dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // read only
	loaded, err := record.Load(ctx, root)
	if err != nil {
		return err
	}
	return use(loaded)
}

// runSelfTest returns why the self-test is red, or nothing. It leaves the tree clean.
func runSelfTest(ctx context.Context, c class, tree *hermetic.Tree) (red string, err error) {
	findings, err := judgePlanted(ctx, c, tree, defect{})
	if err != nil {
		return "", err
	} else if len(findings) > 0 {
		return fmt.Sprintf("in a clean tree it reports %s: %s", findings[0].Subject, findings[0].Message), nil
	}
	for _, d := range c.selfTest.defects {
		if findings, err = judgePlanted(ctx, c, tree, d); err != nil {
			return "", err
		} else if red := d.missedBy(findings); red != "" {
			return red, nil
		}
	}
	return "", nil
}

func (d defect) missedBy(findings []Finding) string {
	expected := func(f Finding) bool {
		return strings.Contains(f.Message, d.says) && (f.Severity == Warning) == d.ratchet
	}
	switch other := slices.IndexFunc(findings, func(f Finding) bool { return f.Subject != d.subject }); {
	case !d.assertsSomething():
	case other >= 0:
		return fmt.Sprintf("for a defect in %s it blames %s: %s", d.subject, findings[other].Subject, findings[other].Message)
	case !slices.ContainsFunc(findings, expected):
		return fmt.Sprintf("it does not say %q of the defect planted in %s", d.says, d.subject)
	}
	return ""
}

// judgePlanted runs the class as a real run would, with the defect in place.
func judgePlanted(ctx context.Context, c class, tree *hermetic.Tree, d defect) ([]Finding, error) {
	s := &setting{Options: c.selfTest.options, roster: c.selfTest.roster, ask: askInProcess}
	if d.roster != nil {
		s.roster = d.roster
	}
	undo, err := tree.Plant(d.plant)
	if err != nil {
		return nil, err
	}
	var result Result
	err = withLoaded(ctx, tree, func(loaded *record.Tree) error {
		s.tree = loaded
		if result = s.judge(ctx, c); result.Status == Broken {
			return fmt.Errorf("%s broke in its self-test: %s", c.name, result.Reason)
		}
		return nil
	})
	return result.Findings, errors.Join(err, tree.Write(undo))
}

// ServeChild must be the first call of any program that runs strict
// verification. It returns at once, unless this process was started as a child
// of the falsifiability matrix: then it runs one self-test and exits.
func ServeChild() {
	hermetic.Serve(func(ctx context.Context, name string) (hermetic.Verdict, error) {
		return tryNamed(ctx, name, roster(record.Config{}), neuter)
	})
}

func tryNamed(ctx context.Context, name string, roster []class, shim shim) (hermetic.Verdict, error) {
	for _, c := range append(roster, canary(canaryName)) {
		if c.name == name {
			return try(ctx, c, shim)
		}
	}
	return hermetic.Verdict{}, fmt.Errorf("this build has no class %q", name)
}

func askChild(ctx context.Context, c class) (hermetic.Verdict, error) {
	return hermetic.Ask(ctx, c.name)
}

// askInProcess serves a self-test's fake roster, which is already in a child.
func askInProcess(ctx context.Context, c class) (hermetic.Verdict, error) { return try(ctx, c, neuter) }
