package targets_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/coldstart/coldstart/internal/testbin"
	_ "github.com/coldstart/coldstart/magefiles/targets" // so that a change there reruns the tests
)

func TestMain(m *testing.M) { os.Exit(testbin.Main(m)) }

// TestMage has real Mage compile this repository's Magefile once. The scenarios
// find that program on PATH as mage, and Mage itself in $REAL_MAGE.
func TestMage(t *testing.T) {
	bin := t.TempDir()
	mage := filepath.Join(bin, "mage"+testbin.Go(t, ".", "env", "GOEXE"))
	testbin.Go(t, "../..", "tool", "mage", "-compile", mage)
	path := strings.Join([]string{bin, filepath.Dir(testbin.Path(t)), os.Getenv("PATH")},
		string(filepath.ListSeparator))
	shared := slices.Concat(testbin.GitEnv(), testbin.GoEnv(t),
		[]string{"PATH=" + path, "REAL_MAGE=" + testbin.Go(t, ".", "tool", "-n", "mage")})

	t.Run("has every flag", func(t *testing.T) { checkFlags(t, mage) })
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = slices.Concat(env.Vars, shared, []string{"HOME=" + home, "MAGEFILE_CACHE=" + home})
			return os.Mkdir(home, 0o777)
		},
		Cmds: testbin.Commands(),
	})
}

// checkFlags gives each flag in a verb's help to its target, with a root that is
// not there. The verb, and not Mage, must be the one to refuse, and not for the flag.
func checkFlags(t *testing.T, mage string) {
	t.Helper()
	listing, err := exec.Command(mage, "-l").Output()
	if err != nil {
		t.Fatal(err)
	}
	flagless := []string{"verifystrict", "regenerate", "inventory"} // for mg.Deps
	tried := 0
	targetLine := regexp.MustCompile(`(?m)^  (\w+) `)
	for _, target := range targetLine.FindAllStringSubmatch(strings.ToLower(string(listing)), -1) {
		verb := target[1]
		if slices.Contains(flagless, verb) {
			continue
		}
		help, err := exec.Command(testbin.Path(t), verb, "--help").Output()
		if err != nil {
			t.Fatalf("the target %s is no verb: %v", verb, err)
		}
		flagLine := regexp.MustCompile(`(?m)^ {6}--([a-z-]+)( [A-Z]+)?`)
		for _, flag := range flagLine.FindAllStringSubmatch(string(help), -1) {
			typed, given := "-"+strings.ReplaceAll(flag[1], "-", ""), "--"+flag[1]
			if flag[2] != "" {
				typed, given = typed+"=json", given+"=json"
			}
			dir := t.TempDir()
			viaMage := exec.Command(mage, verb, typed, "-root=json")
			direct := exec.Command(testbin.Path(t), verb, given, "--root=json")
			viaMage.Dir, direct.Dir = dir, dir
			got, _ := viaMage.CombinedOutput()
			want, _ := direct.CombinedOutput()
			if tried++; viaMage.ProcessState.ExitCode() != direct.ProcessState.ExitCode() || gist(got) != gist(want) {
				t.Errorf("mage %s %s says:\n%s\nand the binary:\n%s", verb, typed, got, want)
			}
		}
	}
	if tried < 30 {
		t.Errorf("only %d flags were found", tried)
	}
}

// gist leaves out what differs between the two routes: the build, the spelling of commands, and Mage's last word.
func gist(output []byte) string {
	return regexp.MustCompile("devel\\+\\w+|`[^`]*`|Error: \\w+ exited \\d\n").ReplaceAllString(string(output), "")
}
