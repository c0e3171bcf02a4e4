// Package checktest makes small projects, and reads receipts, for the tests of
// the runner and of the classes.
package checktest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
)

// Project returns the folder of the smallest record, with the layers over it.
func Project(tb testing.TB, layers ...hermetic.Files) string {
	tb.Helper()
	tree, err := hermetic.New(append([]hermetic.Files{checks.SmallestRecord()}, layers...)...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := tree.Close(); err != nil {
			tb.Error(err)
		}
	})
	if err := checks.Generate(tb.Context(), tree, projections.Maps); err != nil {
		tb.Log("no maps:", err) // some tests break the config
	}
	return tree.Dir
}

// CommitAll makes dir a git repository with everything committed.
func CommitAll(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, args := range []string{"init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm t"} {
		if out, err := exec.Command("git",
			append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
}

// Verify judges dir with just the given classes.
func Verify(ctx context.Context, dir string, opts checks.Options, roster ...checks.Class) checks.Receipt {
	return checks.Verify(ctx, dir, func(record.Config) []checks.Class { return roster }, opts)
}

// Summary returns all that a receipt says of the classes that ran.
func Summary(r checks.Receipt) string {
	var b strings.Builder
	fmt.Fprintln(&b, r.Error)
	for _, class := range r.Classes {
		if class.Status == checks.Skipped || class.Status == checks.Unselected {
			continue
		}
		fmt.Fprintf(&b, "%s %s: %s %s %s\n", class.Status, class.Name, class.Reason, class.Detail,
			strings.Join(class.Notes, "; "))
		for _, f := range class.Findings {
			fmt.Fprintf(&b, "%s %s:%d: %s (%s) %s\n", f.Severity, f.Path, f.Line, f.Message, f.Fix, f.Detail)
		}
	}
	return b.String() + r.Claim()
}
