package checks

import (
	"context"
	"os"
	"strings"
	"testing"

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
		shim := neuter
		switch os.Getenv(shimVar) {
		case "toothless":
			shim = func(c class, calls *int) class { *calls++; return c }
		case "uncalled":
			shim = func(c class, _ *int) class { return neuter(c, new(int)) }
		}
		return tryNamed(ctx, name, append(roster(record.Config{}), faulty(name)), shim)
	})
	os.Exit(m.Run())
}

// faulty returns a class with the fault that it is named for.
func faulty(name string) class {
	c := canary(name)
	switch name {
	case "hollow":
		c.run = func(context.Context, *pass) error { return nil }
	case "asserts-nothing":
		c.selfTest.defects[0].subject = ""
	case "cries-wolf":
		c.selfTest.clean = c.selfTest.defects[0].plant
	case "blames-another":
		c.selfTest.defects[0].subject = layout.CoreFile
	case "crashes":
		c.run = func(context.Context, *pass) error {
			go panic("boom")
			select {}
		}
	case "panics":
		c.run = func(context.Context, *pass) error { panic("boom") }
	case "exits-quietly":
		c.run = func(context.Context, *pass) error { os.Exit(0); return nil }
	}
	return c
}

func TestMatrix_PassesTheRealRoster(t *testing.T) {
	r := Verify(t.Context(), project(t), Options{Strict: true, Only: []string{"self-test-integrity"}})
	if got := summary(r); r.Exit != 0 || !strings.Contains(got, "green when intact and red when neutered") {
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
		{"hollow", "", 1, "checks/hollow.go:0: the class hollow fails its own self-test: it does not say"},
		{"asserts-nothing", "", 1, "the class asserts-nothing survives neutering"},
		{"cries-wolf", "", 1, "in a clean tree it reports"},
		{"blames-another", "", 1, "it blames .coldstart/canary"},
		{"crashes", "", 2, "crashes: child process crashed (exit status 2): panic: boom"},
		{"panics", "", 2, "panics broke in its self-test: panic: boom"},
		{"exits-quietly", "", 2, "exited without an answer"},
		{"sound", "toothless", 2, "the neutering shim does not bite"},
		{"sound", "uncalled", 2, "the neutering shim does not bite"},
	} {
		t.Run(test.class+test.shim, func(t *testing.T) {
			dir, temp := project(t), t.TempDir()
			t.Setenv(shimVar, test.shim)
			t.Setenv("TMPDIR", temp)
			r := verifyWith(t.Context(), t, dir, Options{Strict: true, Only: []string{"self-test-integrity"}}, faulty(test.class), selfTestIntegrity())
			if got := summary(r); r.Exit != test.exit || !strings.Contains(got, test.want) {
				t.Errorf("exit %d, want %d with %q:\n%s", r.Exit, test.exit, test.want, got)
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left behind %v", left)
			}
		})
	}
}

func TestMatrix_GoesOnPastACrash(t *testing.T) {
	r := verifyWith(t.Context(), t, project(t), Options{Strict: true, Only: []string{"self-test-integrity"}}, faulty("crashes"), faulty("hollow"), selfTestIntegrity())
	if got := summary(r); r.Exit != 2 || !strings.Contains(got, "crashed") || !strings.Contains(got, "hollow fails") {
		t.Errorf("exit %d:\n%s", r.Exit, got)
	}
}

func TestSelfTestIntegrity_SeesAnEmptySelfTestWithoutTheMatrix(t *testing.T) {
	r := verifyWith(t.Context(), t, project(t), Options{}, faulty("asserts-nothing"), selfTestIntegrity())
	if got := summary(r); r.Exit != 1 || !strings.Contains(got, "expects nothing") {
		t.Errorf("exit %d:\n%s", r.Exit, got)
	}
}

func BenchmarkMatrix(b *testing.B) {
	dir := project(b)
	for b.Loop() {
		if r := Verify(b.Context(), dir, Options{Strict: true, Only: []string{"self-test-integrity"}}); r.Exit != 0 {
			b.Fatal(summary(r))
		}
	}
}
