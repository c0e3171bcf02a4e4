package main_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/coldstart/coldstart/internal/testbin"
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// TestInstallation runs the ways of installing and calling the binary that need no network.
func TestInstallation(t *testing.T) {
	goEnv := testbin.GoEnv(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = slices.Concat(env.Vars, testbin.Env(t, t.TempDir()), goEnv)
			return nil
		},
		Cmds: testbin.Commands(),
		Condition: func(name string) (bool, error) {
			file, ok := strings.CutPrefix(name, "exists:")
			if !ok {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := os.Stat(file)
			return err == nil, nil
		},
	})
}
