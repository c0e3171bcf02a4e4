// Package audit tests the claim that work is done, from any checkout.
//
// An audit of a branch compares it with the commit at which it left its base. The
// base is trusted, since it was reviewed; what the branch adds is not. Each session
// that became done on the branch is proved again by package trial, and its record
// is only a claim to hold against the result. An audit of the whole project runs
// the checks of every done session.
//
// Neither writes to the tree or to git's folder.
package audit

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/proof/trial"
	"github.com/coldstart/coldstart/shell"
)

// Options choose what is audited, and how hard.
type Options struct {
	Since    string    // the branch's base, as git names it; empty audits the whole project
	Strict   bool      // warnings are errors
	Progress io.Writer // nil is silent
}

// Run audits the root in rootDir, or for "" the working folder's. Whatever goes wrong is in the report, with exit 2.
func Run(ctx context.Context, rootDir string, options Options) Report {
	a := newAudit(options)
	err := a.run(ctx, rootDir)
	if ctx.Err() != nil {
		err = fmt.Errorf("interrupted: %w", context.Cause(ctx))
	}
	return a.finish(err)
}

// Refuse returns the report of an audit that could not start because of err.
func Refuse(err error, options Options) Report { return newAudit(options).finish(err) }

// An audit is one run under way.
type audit struct {
	Options
	root   *store.Root
	config record.Config
	tree   *record.Tree // the cards and their records
	memo   trial.Memo
	report Report
}

func newAudit(options Options) *audit {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	return &audit{Options: options, report: newReport(options)}
}

func (a *audit) run(ctx context.Context, rootDir string) (err error) {
	if a.root, err = store.Locate(rootDir); err != nil {
		return err
	}
	defer a.root.Close() //nolint:errcheck // read only
	if err := shell.Enter(a.root.Dir, "audit"); err != nil {
		return err
	}
	if a.config, err = record.ReadConfig(a.root); err != nil {
		return err
	}
	a.report.Shape, a.report.Prefix = string(a.config.Shape), strings.TrimSuffix(a.root.GitPrefix(), "/")
	a.report.Tree = checks.DescribeCommit(ctx, a.root)
	if a.tree, err = record.LoadSections(ctx, a.root); err != nil {
		return err
	}
	if a.Since == "" {
		return a.judgeProject(ctx)
	}
	return a.judgeBranch(ctx)
}
