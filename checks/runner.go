package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/shell"
)

// Options choose what a run judges, and how hard.
type Options struct {
	Strict bool     // ratchets are errors, and the falsifiability matrix runs
	Only   []string // class names, each of which may be a list with commas; none means all

	// The command line, which a harness root's docs are judged against.
	Verbs []projections.Verb
	Flags []projections.Flag // those that every verb takes

	Progress io.Writer // told of each of the project's commands as it starts; may be nil
	Memo     *Memo     // may be nil

	// A caller that has these already spares the run from working them out again.
	Status *git.Status        // of the root's folder
	Maps   []projections.File // of the tree
}

// classTimeout bounds a class that runs none of the project's commands.
var classTimeout = 2 * time.Minute

// Verify loads the root in rootDir, or for "" the working folder's, and judges
// it. Whatever goes wrong is in the receipt, with exit 2.
func Verify(ctx context.Context, rootDir string, roster Roster, opts Options) Receipt {
	root, err := store.Locate(rootDir)
	if err != nil {
		return Refuse(err, roster, opts)
	}
	defer root.Close() //nolint:errcheck // read only
	config, err := record.ReadConfig(root)
	if err != nil {
		return Refuse(err, roster, opts)
	}
	load := func() (*record.Tree, error) { return record.Load(ctx, root) }
	return verify(ctx, root, config.Shape, roster(config), opts, load)
}

// Judge is Verify for a tree that is already loaded, and perhaps changed in memory.
func Judge(ctx context.Context, tree *record.Tree, roster Roster, opts Options) Receipt {
	load := func() (*record.Tree, error) { return tree, nil }
	return verify(ctx, tree.Root, tree.Config.Shape, roster(tree.Config), opts, load)
}

// Refuse returns the receipt of a run that err kept from starting.
func Refuse(err error, roster Roster, opts Options) Receipt {
	return newReceipt("", roster(record.Config{}), opts).aborted(err)
}

func verify(
	ctx context.Context, root *store.Root, shape record.Shape, roster []Class, opts Options,
	load func() (*record.Tree, error),
) (r Receipt) {
	r = newReceipt(shape, roster, opts)
	r.Prefix = strings.TrimSuffix(root.GitPrefix(), "/")
	if err := cmp.Or(shell.Enter(root.Dir, "verify"), validate(roster), r.checkSelection(roster, opts)); err != nil {
		return r.aborted(err)
	}

	asked := make(chan git.Status, 1)
	if opts.Status != nil {
		asked <- *opts.Status
	} else {
		go func() { asked <- statusOf(ctx, root) }()
	}
	tree, err := load()
	status := <-asked // before a project's command can change a file
	r.Tree = describe(status)
	if err != nil {
		return r.aborted(cmp.Or(interruption(ctx), err))
	}

	template := Pass{
		Options: opts, Tree: tree, Roster: roster, ask: opts.Memo.ask,
		ignored: ignoredOnce(ctx, tree), onlyHere: ignoredInRecord(tree, status),
	}
	judgeAll(ctx, template, r.Classes)
	switch err := interruption(ctx); {
	case err != nil:
		return r.aborted(err)
	case len(r.Named(Broken)) > 0:
		r.Exit = 2
	case len(r.Named(Failed)) > 0:
		r.Exit = 1
	}
	return r
}

// pending is the status of a class that is yet to run. No finished receipt has it.
const pending Status = ""

// newReceipt lists the roster, and settles which classes are to run.
func newReceipt(shape record.Shape, roster []Class, opts Options) Receipt {
	r := Receipt{Runner: Revision(), Env: Environment(), Shape: string(shape), Strict: opts.Strict}
	for name := range strings.SplitSeq(strings.Join(opts.Only, ","), ",") {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(r.Only, name) {
			r.Only = append(r.Only, name)
		}
	}
	for _, c := range roster {
		result := Result{Name: c.Name, Summary: c.Summary, Doc: c.Doc}
		switch {
		case shape == "":
		case c.HarnessOnly && shape != record.Harness:
			result.Status, result.Reason = Skipped, "applies only to a harness root"
		case len(opts.Only) > 0 && !slices.Contains(r.Only, c.Name):
			result.Status, result.Reason = Unselected, "not in the selection"
			fallthrough
		default:
			r.Applicable++
		}
		r.Classes = append(r.Classes, result)
	}
	return r
}

func (r Receipt) checkSelection(roster []Class, opts Options) error {
	for _, name := range r.Only {
		if known := Names(roster); !slices.Contains(known, name) {
			return UnknownClass(name, known)
		}
	}
	switch {
	case len(opts.Only) > 0 && len(r.Only) == 0:
		return errors.New("the selection is empty; name a class, or leave the selection out")
	case len(r.Named(pending)) == 0:
		return fmt.Errorf("nothing in the selection can run: a %s skips %s", r.Shape, phrase.List(r.Only, len(r.Only)))
	}
	return nil
}

// UnknownClass returns the error for a name that is not among the known classes.
func UnknownClass(name string, known []string) error {
	hint := cmp.Or(didYouMean(name, known), "; `coldstart classes` lists them")
	return fmt.Errorf("there is no class %s%s", phrase.Quote(name), hint)
}

// aborted returns the receipt of a run that gives no verdict, because of err.
func (r Receipt) aborted(err error) Receipt {
	r.Exit, r.Error = 2, err.Error()
	for i := range r.Classes {
		if class := &r.Classes[i]; class.Status == pending {
			class.Status, class.Reason = Skipped, "the run broke before it could judge"
		}
	}
	return r
}

func interruption(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("interrupted: %w", context.Cause(ctx))
}

// DescribeCommit returns a receipt's Tree. It is empty where git has no answer: a tree can be judged without one.
func DescribeCommit(ctx context.Context, root *store.Root) string {
	return describe(statusOf(ctx, root))
}

func statusOf(ctx context.Context, root *store.Root) (status git.Status) {
	if repo, ok := root.Git(); ok {
		status, _ = repo.Status(ctx, root.GitPrefix()) // it is empty if git fails
	}
	return status
}

func describe(status git.Status) string {
	if status.Head == "" {
		return ""
	}
	const short = 7
	if len(status.Dirty)+len(status.Nested) > 0 {
		return status.Head[:short] + "+dirty"
	}
	return status.Head[:short]
}

// judgeAll fills in the pending results. The classes that only read go first
// and together, so that none sees what a project's command does to the tree.
func judgeAll(ctx context.Context, template Pass, results []Result) {
	var readers sync.WaitGroup
	for i, c := range template.Roster {
		if results[i].Status == pending && !c.Commands {
			readers.Go(func() { results[i] = judgeInTime(ctx, template, c) })
		}
	}
	readers.Wait()
	for i, c := range template.Roster {
		if results[i].Status == pending && ctx.Err() == nil {
			results[i] = judge(ctx, template, c)
		}
	}
}

// judgeInTime stops waiting for a class that ignores its context.
func judgeInTime(ctx context.Context, template Pass, c Class) Result {
	timedOut := fmt.Errorf("%w after %s", shell.ErrTimeout, classTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, classTimeout, timedOut)
	defer cancel()
	done := make(chan Result, 1)
	go func() { done <- judge(ctx, template, c) }()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return Result{Name: c.Name, Summary: c.Summary, Doc: c.Doc, Status: Broken, Reason: context.Cause(ctx).Error()}
	}
}

// judge runs one class. One that breaks keeps the findings it had made.
func judge(ctx context.Context, p Pass, c Class) Result {
	err := func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}
		}()
		return c.Run(ctx, &p)
	}()
	SortFindings(p.findings)

	result := Result{Name: c.Name, Summary: c.Summary, Doc: c.Doc, Status: OK, Notes: p.notes, Findings: p.findings}
	if err != nil {
		result.Status, result.Reason = Broken, err.Error()
		if failure, ok := errors.AsType[*CommandError](err); ok {
			result.Detail = failure.Output
		}
	} else if len(p.findings) > 0 && p.findings[0].Severity == Error {
		result.Status = Failed
	}
	return result
}
