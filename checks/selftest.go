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
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// A SelfTest shows that a class can fail: it must find nothing in a clean tree,
// and must name each defect that is then planted there.
type SelfTest struct {
	Clean     hermetic.Files                        // laid over SmallestRecord
	Generated func(*record.Tree) []projections.File // then laid over that, if set
	Defects   []Defect

	// For classes that judge more than the tree:
	Options Options
	Roster  []Class
}

// A Defect is one planted fault, and the finding that it must cause. A finding
// about any other subject fails the self-test too.
type Defect struct {
	Plant  hermetic.Files
	Roster []Class // in place of the self-test's

	Subject string
	Says    string // words of the message
	Ratchet bool
}

// The smallest record's one card, which is active, and its text.
const (
	ActiveCard = layout.SectionsDir + "/a/PLAN.md"
	ActiveText = "# A\n## Session 1: One\nGoal: It works.\n"
)

// SmallestRecord returns the tree that every self-test starts from. It is tiny,
// because the matrix writes it for every class.
func SmallestRecord() hermetic.Files {
	return hermetic.Files{
		layout.ConfigFile:   "format: 1\n",
		layout.RegistryFile: ".coldstart/**\trecord\tThe record\n",
		layout.PointerFile:  "---\nsection: a\n---\n",
		layout.CoreFile:     "# Core\n",
		ActiveCard:          ActiveText,
	}
}

// A shim takes the place of a class's run function, and counts its calls.
type shim func(c Class, calls *int) Class

// neuter is the shim that finds nothing. It changes only its own copy of the class.
func neuter(c Class, calls *int) Class {
	c.Run = func(context.Context, *Pass) error {
		*calls++
		return nil
	}
	return c
}

// try runs a class's self-test intact, and then with the shim in the class's place.
func try(ctx context.Context, c Class, shim shim) (v hermetic.Verdict, err error) {
	tree, err := hermetic.New(SmallestRecord(), c.SelfTest.Clean)
	if err != nil {
		return v, err
	}
	defer func() { err = errors.Join(err, tree.Close()) }()
	if err := Generate(ctx, tree, c.SelfTest.Generated); err != nil {
		return v, err
	}
	if v.Intact, err = runSelfTest(ctx, c, tree); err != nil {
		return v, err
	}
	v.Neutered, err = runSelfTest(ctx, shim(c, &v.ShimCalls), tree)
	return v, err
}

// Generate writes the files that generated, if set, derives from a temporary tree.
func Generate(ctx context.Context, tree *hermetic.Tree, generated func(*record.Tree) []projections.File) error {
	if generated == nil {
		return nil
	}
	return withLoaded(ctx, tree, func(loaded *record.Tree) error {
		files := hermetic.Files{}
		for _, file := range generated(loaded) {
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
func runSelfTest(ctx context.Context, c Class, tree *hermetic.Tree) (red string, err error) {
	findings, err := judgePlanted(ctx, c, tree, Defect{})
	if err != nil {
		return "", err
	} else if len(findings) > 0 {
		return fmt.Sprintf("in a clean tree it reports %s: %s", findings[0].Path, findings[0].Message), nil
	}
	for _, d := range c.SelfTest.Defects {
		if findings, err = judgePlanted(ctx, c, tree, d); err != nil {
			return "", err
		} else if red := d.missedBy(findings); red != "" {
			return red, nil
		}
	}
	return "", nil
}

func (d Defect) missedBy(findings []Finding) string {
	expected := func(f Finding) bool {
		return strings.Contains(f.Message, d.Says) && (f.Severity == Warning) == d.Ratchet
	}
	switch other := slices.IndexFunc(findings, func(f Finding) bool { return f.Path != d.Subject }); {
	case d.Subject == "":
	case other >= 0:
		return fmt.Sprintf("for a defect in %s it blames %s: %s", d.Subject, findings[other].Path,
			findings[other].Message)
	case !slices.ContainsFunc(findings, expected):
		return fmt.Sprintf("it does not say %q of the defect planted in %s", d.Says, d.Subject)
	}
	return ""
}

// judgePlanted runs the class as a real run would, with the defect in place.
func judgePlanted(ctx context.Context, c Class, tree *hermetic.Tree, d Defect) ([]Finding, error) {
	p := Pass{Options: c.SelfTest.Options, Roster: c.SelfTest.Roster, ask: askInProcess}
	if d.Roster != nil {
		p.Roster = d.Roster
	}
	undo, err := tree.Plant(d.Plant)
	if err != nil {
		return nil, err
	}
	var result Result
	err = withLoaded(ctx, tree, func(loaded *record.Tree) error {
		p.Tree, p.ignored = loaded, ignoredOnce(ctx, loaded)
		if result = judge(ctx, p, c); result.Status == Broken {
			return fmt.Errorf("%s broke in its self-test: %s", c.Name, result.Reason)
		}
		return nil
	})
	return result.Findings, errors.Join(err, tree.Write(undo))
}

// ServeChild must be the first call of any program that runs strict
// verification. It returns at once, unless this process was started as a child
// of the falsifiability matrix: then it runs one self-test and exits.
func ServeChild(roster Roster) {
	hermetic.Serve(func(ctx context.Context, name string) (hermetic.Verdict, error) {
		return tryNamed(ctx, name, roster(record.Config{}), neuter)
	})
}

func tryNamed(ctx context.Context, name string, roster []Class, shim shim) (hermetic.Verdict, error) {
	for _, c := range append(roster, Canary(CanaryName)) {
		if c.Name == name {
			return try(ctx, c, shim)
		}
	}
	return hermetic.Verdict{}, fmt.Errorf("this build has no class %q", name)
}

func askChild(ctx context.Context, c Class) (hermetic.Verdict, error) {
	return hermetic.Ask(ctx, c.Name)
}

// askInProcess serves a self-test's fake roster, which is already in a child.
func askInProcess(ctx context.Context, c Class) (hermetic.Verdict, error) { return try(ctx, c, neuter) }

// CanaryName has a space, which keeps it apart from any roster's names.
const CanaryName = "the canary"

// Canary returns a class too simple to be wrong. If its self-test stays green
// when it is neutered, the fault is the shim's.
func Canary(name string) Class {
	const file = layout.Dir + "/canary"
	return Class{
		Name: name, Summary: "The canary is absent",
		Run: func(_ context.Context, p *Pass) error {
			if p.Tree.File(file) != nil {
				p.Report(problem.Problem{Path: file, Message: "the canary is here"})
			}
			return nil
		},
		SelfTest: SelfTest{Defects: []Defect{{Plant: hermetic.Files{file: ""}, Subject: file, Says: "canary"}}},
	}
}
