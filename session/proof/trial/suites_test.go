package trial_test

import (
	"fmt"
	"testing"
)

// In each project the new tests cannot be loaded without the work, so they make up for those that are silenced.
func TestRun_NoticesASuiteThatTheWorkSilences(t *testing.T) {
	t.Parallel()
	goTest := func(pkg, name, wrong string) string {
		return fmt.Sprintf(`echo 'package %s; import "testing"; func Test%s(t *testing.T) { if %s { t.Fail() } }' `+
			">%[1]s/%[2]s_test.go\n", pkg, name, wrong)
	}
	goNeg := func(pkg string) string {
		return "mkdir -p " + pkg + "\n" +
			fmt.Sprintf("echo 'package %[1]s; func Neg(a int) int { return -a }' >%[1]s/neg.go\n", pkg) +
			goTest(pkg, "Neg", "Neg(1) != -1")
	}
	nodeTest := func(name, right string) string {
		return fmt.Sprintf(`echo 'const f = require("../%s"); require("node:test").test("t", `+
			`() => require("assert").ok(%s))' >test/%[1]s.test.js`+"\n", name, right)
	}
	const (
		goCheck = "go test -vet=off ./..."
		goFix   = "echo 'package a; func Add(a, b int) int { return a + b }' >a/add.go\n"
		goExit  = `echo 'package a; import "os"; var x = f(); func f() int { os.Exit(0); return 0 }' >a/exit.go`
		skips   = `echo 'package c; import "testing"; func TestMain(*testing.M) {}' >c/c_test.go`

		nodeExit = "echo ';if (1) process.exit(0)' >>add.js"

		cargoCheck = "cargo test --offline"
		cargoStart = `printf '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
			printf 'target\nCargo.lock\n' >.gitignore; mkdir tests
			echo 'pub fn add(a: i32, b: i32) -> i32 { a - b }' >src/lib.rs
			echo '#[test] fn sum() { assert_eq!(calc::add(2, 3), 5) }' >tests/add.rs`
		cargoWork = `echo 'pub fn add(a: i32, b: i32) -> i32 { %s } pub fn neg(a: i32) -> i32 { -a }' >src/lib.rs
			echo '#[test] fn neg() { assert_eq!(calc::neg(2), -2) }' >tests/neg.rs`
	)
	goStart := "printf 'module m\ngo 1.21\n' >go.mod; mkdir a c\n" + goTest("a", "Add", "Add(2, 3) != 5") +
		"echo 'package a; func Add(a, b int) int { return a - b }' >a/add.go\n"
	nodeStart := "mkdir test; echo 'module.exports = (a, b) => a - b' >add.js\n" + nodeTest("add", "f(2, 3) == 5")
	nodeNeg := "echo 'module.exports = (a) => -a' >neg.js\n" + nodeTest("neg", "f(2) == -2")
	for _, test := range []struct{ name, program, start, work, check, want string }{
		{"one package exits", "go", goStart, goNeg("b") + goExit, goCheck, "unknown"},
		{"the only package exits", "go", goStart, goNeg("a") + goExit, goCheck, "unknown"},
		{"a package leaves the module", "go", goStart, goNeg("b") + "echo module a >a/go.mod", goCheck, "unknown"},
		{"a package never ran its tests", "go", goStart + skips, goNeg("b") + goFix, goCheck, "proved"},
		{"go test is kept quiet", "go", goStart, goNeg("a") + goFix, "GOFLAGS= " + goCheck, "proved"},
		{"one file exits", "node", nodeStart, nodeNeg + nodeExit, "node --test", "unknown"},
		{
			"a new helper has no tests", "node", nodeStart,
			nodeNeg + `echo 'module.exports = (a, b) => a + b' >add.js; echo 'require("../neg")' >test/helper.js`,
			"node --test", "proved",
		},
		{
			"one target exits", "cargo", cargoStart,
			fmt.Sprintf(cargoWork, "std::process::exit(0)"), cargoCheck, "unknown",
		},
		{"every target ends", "cargo", cargoStart, fmt.Sprintf(cargoWork, "a + b"), cargoCheck, "proved"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			need(t, test.program)
			p := begin(t, test.start)
			p.sh(test.work)
			p.expect(p.try(test.check), test.want)
		})
	}
}
