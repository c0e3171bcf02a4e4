package checks_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/checks/checktest"
	"github.com/coldstart/coldstart/checks/classes"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

// shimVar tells this test binary's children to use a faulty shim. The product
// reads no such variable.
const shimVar = "TEST_SHIM"

// TestMain serves the real roster and the faulty classes in real child processes.
func TestMain(m *testing.M) {
	hermetic.Serve(func(ctx context.Context, name string) (hermetic.Verdict, error) {
		shim := checks.Neuter
		switch os.Getenv(shimVar) {
		case "toothless":
			shim = func(c checks.Class, calls *int) checks.Class { *calls++; return c }
		case "uncalled":
			shim = func(c checks.Class, _ *int) checks.Class { return checks.Neuter(c, new(int)) }
		}
		return checks.TryNamed(ctx, name, append(classes.Roster(record.Config{}), faulty(name)), shim)
	})
	os.Exit(m.Run())
}

// faulty returns a class with the fault that it is named for.
func faulty(name string) checks.Class {
	c := checks.Canary(name)
	switch name {
	case "hollow":
		c.Run = func(context.Context, *checks.Pass) error { return nil }
	case "asserts-nothing":
		c.SelfTest.Defects[0].Subject = ""
	case "cries-wolf":
		c.SelfTest.Clean = c.SelfTest.Defects[0].Plant
	case "blames-another":
		c.SelfTest.Defects[0].Subject = layout.CoreFile
	case "crashes":
		c.Run = func(context.Context, *checks.Pass) error {
			go panic("boom")
			select {}
		}
	case "panics":
		c.Run = func(context.Context, *checks.Pass) error { panic("boom") }
	case "exits-quietly":
		c.Run = func(context.Context, *checks.Pass) error { os.Exit(0); return nil }
	}
	return c
}

func TestMatrix_PassesTheRealRoster(t *testing.T) {
	r := checks.Verify(t.Context(), checktest.Project(t), classes.Roster,
		checks.Options{Strict: true, Only: []string{"self-test-integrity"}})
	if got := checktest.Summary(r); r.Exit != 0 || !strings.Contains(got, "green when intact and red when neutered") {
		t.Errorf("exit %d:\n%s", r.Exit, got)
	}
}

func TestMatrix_Verdicts(t *testing.T) {
	for _, test := range []struct {
		class, shim string
		exit        int
		want        string
	}{
		{"sound", "", 0, "2 self-tests green"},
		{"hollow", "", 1, "checks/classes/hollow.go:0: the class hollow fails its own self-test: it does not say"},
		{"asserts-nothing", "", 1, "the class asserts-nothing survives neutering"},
		{"cries-wolf", "", 1, "in a clean tree it reports"},
		{"blames-another", "", 1, "it blames .coldstart/canary"},
		{"crashes", "", 2, "crashes: child process crashed (exit status 2): panic: boom"},
		{"panics", "", 2, "panics broke in its self-test: panic: boom"},
		{"exits-quietly", "", 2, "exited without an answer"},
		{"sound", "toothless", 2, "the neutering shim has no effect"},
		{"sound", "uncalled", 2, "the neutering shim has no effect"},
	} {
		t.Run(test.class+test.shim, func(t *testing.T) {
			dir, temp := checktest.Project(t), t.TempDir()
			t.Setenv(shimVar, test.shim)
			t.Setenv("TMPDIR", temp)
			r := checktest.Verify(t.Context(), dir, checks.Options{Strict: true, Only: []string{"self-test-integrity"}},
				faulty(test.class), builtIn("self-test-integrity"))
			if got := checktest.Summary(r); r.Exit != test.exit || !strings.Contains(got, test.want) {
				t.Errorf("exit %d, want %d with %q:\n%s", r.Exit, test.exit, test.want, got)
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left behind %v", left)
			}
		})
	}
}

func TestMatrix_GoesOnPastACrash(t *testing.T) {
	r := checktest.Verify(t.Context(), checktest.Project(t),
		checks.Options{Strict: true, Only: []string{"self-test-integrity"}}, faulty("crashes"), faulty("hollow"),
		builtIn("self-test-integrity"))
	if got := checktest.Summary(r); r.Exit != 2 || !strings.Contains(got, "crashed") ||
		!strings.Contains(got, "hollow fails") {
		t.Errorf("exit %d:\n%s", r.Exit, got)
	}
}

func TestSelfTestIntegrity_SeesAnEmptySelfTestWithoutTheMatrix(t *testing.T) {
	r := checktest.Verify(t.Context(), checktest.Project(t), checks.Options{}, faulty("asserts-nothing"),
		builtIn("self-test-integrity"))
	if got := checktest.Summary(r); r.Exit != 1 || !strings.Contains(got, "expects nothing") {
		t.Errorf("exit %d:\n%s", r.Exit, got)
	}
}

func BenchmarkMatrix(b *testing.B) {
	dir := checktest.Project(b)
	for b.Loop() {
		if r := checks.Verify(b.Context(), dir, classes.Roster,
			checks.Options{Strict: true, Only: []string{"self-test-integrity"}}); r.Exit != 0 {
			b.Fatal(checktest.Summary(r))
		}
	}
}
