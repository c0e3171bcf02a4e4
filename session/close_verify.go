package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session/pointer"
)

// listVerification tells a dry run of the commands that a close would run.
func (c *closing) listVerification(commands []string, config record.Config) {
	for _, class := range config.Classes {
		commands = append(commands, class.Run)
	}
	for _, projection := range config.Projections {
		commands = append(commands, projection.Run)
	}
	c.result.DryRun.Commands, c.result.DryRun.Verifies = lists.OrEmpty(commands), true
}

// startSelfTests begins the part of strict verification that does not depend on the project, so
// that it runs beside the rest of the close. The function that it returns stops it.
func (c *closing) startSelfTests(ctx context.Context, config record.Config) (stop func()) {
	// Their temporary files must not be in the checkout while git looks at it.
	temp, _ := filepath.EvalSymlinks(os.TempDir()) // if it is missing, the self-tests will say so
	if ospath.Holds(c.root.Top(), temp) {
		return func() {}
	}
	if c.options.Memo == nil {
		c.options.Memo = &checks.Memo{}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { c.options.Memo.Fill(ctx, classes.Roster(config)) })
	return func() { cancel(); running.Wait() }
}

// verify runs strict verification on the tree, with the pointer at a position. The checkout's status may be nil.
func (c *closing) verify(
	ctx context.Context, tree *record.Tree, at *pointer.Position, status *git.Status,
) (problem.List, error) {
	pointerFile, err := at.Preview()
	if err != nil {
		return nil, err
	}
	// The maps are written afresh by the close, so blank ones stand in for them.
	options := checks.Options{Status: status}
	for _, name := range []string{layout.RootMap, layout.SectionsMap, layout.DecisionsMap} {
		options.Maps = append(options.Maps, projections.File{Path: name, Content: []byte{}})
	}
	tree.Apply(append(options.Maps, pointerFile)...)

	fmt.Fprintln(c.options.Progress, "verifying the record")
	options.Strict, options.Progress, options.Memo = true, c.options.Progress, c.options.Memo
	options.Verbs, options.Flags = c.options.Catalogue.Verbs, c.options.Catalogue.Flags
	receipt := checks.Judge(ctx, tree, classes.Roster, options)
	c.result.Receipt = &record.ReceiptSummary{
		Runner: receipt.Runner, Tree: receipt.Tree, Exit: receipt.Exit,
		Applicable: receipt.Applicable, Registered: len(receipt.Classes),
	}
	problems := receipt.Problems()
	for i := range problems {
		problems[i].Kind = unverified
	}
	broken := lists.Trimmed([]string{receipt.Error})
	for _, class := range receipt.Classes {
		if class.Status == checks.Broken {
			broken = append(broken, class.Name+": "+class.Reason)
		}
	}
	if receipt.Exit == 0 {
		return nil, nil
	} else if receipt.Exit == 1 && len(problems) > 0 {
		return problems, nil
	}
	return nil, fmt.Errorf("strict verification broke, so nothing was closed: %s; "+
		"`coldstart verifystrict` shows the receipt", strings.Join(broken, "; "))
}
