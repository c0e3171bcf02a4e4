package testfiles_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/record/recordtest"
	"github.com/coldstart/coldstart/session/proof/trial/testfiles"
)

type files = map[string]string

// sorted sorts the edits to a project. An empty edit deletes its file.
func sorted(start, edits files, checks ...string) *testfiles.Classified {
	was, is := fstest.MapFS{}, fstest.MapFS{}
	for name, content := range start {
		was[name] = &fstest.MapFile{Data: []byte(content)}
		is[name] = was[name]
	}
	work := testfiles.Work{Start: was, Now: is, Checks: checks}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		change := git.Change{Path: name}
		if was[name] != nil {
			change.Old.ID = "old"
		}
		if is[name] = (&fstest.MapFile{Data: []byte(edits[name])}); edits[name] == "" {
			delete(is, name)
		}
		work.Changes = append(work.Changes, change)
	}
	for name := range is {
		work.Files = append(work.Files, git.Entry{Path: name})
	}
	return testfiles.Classify(work)
}

func isTest(start files, name, check string) bool {
	return slices.Contains(sorted(start, files{name: "changed"}, check).ChangedTests(), name)
}

func TestClassify_ByName(t *testing.T) {
	t.Parallel()
	for want, names := range map[bool]string{
		true: `a_test.go x/testdata/in tests/a.py test_a.py a.test.ts a.spec.js spec/a.rb src/__snapshots__/a
			src/tests.rs src/test/java/A.java ATest.java conftest.py x/jest.config.js .mocharc.json
			Makefile rules.mk .cargo/config.toml`,
		false: `latest.go contest/a.py attest.rs src/testament.js spec.go README.md go.mod tsconfig.json protest.java
			.coldstart/sections/tests/PLAN.md`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := isTest(nil, name, "make"); got != want {
				t.Errorf("%s: is a test file = %t", name, got)
			}
		}
	}
}

func TestClassify_TellsScriptsFromPrograms(t *testing.T) {
	t.Parallel()
	project := files{
		"mytool.sh": "echo $1", "app.py": "print(1)", "cli.js": "console.log(1)", "bin/tool": "#!/bin/sh\necho",
		"spell_check.py": "print(1)", "check.sh": "./mytool.sh x | grep x\n. \"$(dirname \"$0\")/tools/assert.sh\"",
		"tools/assert.sh": "fail() { exit 1; }", "run.sh": "node --test", "bare.sh": "true",
		"has.sh":         `grep -q ok "$1"`,
		"tools/smoke.js": "1", "tools/probe.js": `require("assert").ok(1)`, "tools/suite.py": "import unittest",
		"tools/drive.py": "assert run('tools/verify.py')", "tools/verify.py": "1", "given.js": "1", "want": "1",
		"package.json": `{"scripts": {"pretest": "node cli.js", "test": "npm run inner",
			"inner": "node tools/smoke.js"}}`,
		"web/package.json": `{"scripts": {"test": "./go.sh"}}`, "web/go.sh": "jest",
		"Makefile": "SH = sh\n.PHONY: test\ntest: inner\n\t@./mytool.sh x\n" +
			"inner:\n\t$(SH) bare.sh\nrun:\n\t./mytool.sh\n",
	}
	for _, test := range []struct {
		check, name string
		want        bool
	}{
		{"./mytool.sh --x | grep ok", "mytool.sh", false},
		{"./mytool.sh | grep ok", "mytool.sh", false},
		{"./mytool.sh --version", "mytool.sh", false},
		{`test "$(sh mytool.sh)" = 1`, "mytool.sh", false},
		{"./mytool.sh && test -f out", "mytool.sh", false},
		{"! ./mytool.sh", "mytool.sh", false},
		{"bin/tool", "bin/tool", false},
		{"python app.py", "app.py", false},
		{"node cli.js", "cli.js", false},
		{"python spell_check.py a | grep ok", "spell_check.py", false},
		{"sh check.sh", "mytool.sh", false},
		{"npm test", "cli.js", false},
		{"make", "mytool.sh", false},
		{"pytest --doctest-modules app.py", "app.py", false},
		{"echo 1 | diff - want", "want", false},

		{"sh check.sh", "check.sh", true},
		{"sh check.sh | grep PASS", "check.sh", true},
		{"sh check.sh", "tools/assert.sh", true},
		{"./run.sh unit | grep pass", "run.sh", true},
		{"CI=1 timeout 5 bash -e bare.sh | tail", "bare.sh", true},
		{"sh -c './bare.sh'", "bare.sh", true},
		{"sh has.sh app.py", "has.sh", true},
		{"cd tools && node probe.js", "tools/probe.js", true},
		{"uv run python -m tools.suite", "tools/suite.py", true},
		{"python tools/drive.py", "tools/verify.py", true},
		{"npm test", "tools/smoke.js", true},
		{"npm test --workspaces", "web/go.sh", true},
		{"npm --prefix web test", "web/go.sh", true},
		{"make", "bare.sh", true},
		{"npx mocha --require ./given.js", "given.js", true},
		{"node cli.js | diff -u want -", "want", true},
	} {
		if got := isTest(project, test.name, test.check); got != test.want {
			t.Errorf("for %s, %s is a test file = %t", test.check, test.name, got)
		}
	}
}

func TestClassify_DividesFilesThatHoldBoth(t *testing.T) {
	t.Parallel()
	for name, form := range (files{
		"package.json": "{\n  \"scripts\": {\"test\": \"TESTS\"},\n  \"dependencies\": {\"a\": \"CODE\"}\n}\n",
		"pyproject.toml": "[project]\ndependencies = [\n  \"CODE\",\n]\n\n" +
			"[tool.pytest.ini_options]\naddopts = \"TESTS\"\n",
		"setup.cfg":  "[tool:pytest]\r\naddopts = TESTS\r\n[options]\r\ninstall_requires = CODE\r\n",
		"Cargo.toml": "[package]\nname = \"CODE\"\n[[test]]\nname = \"TESTS\"\n[dependencies]\n",
		"a.rs": "//! CODE\n#[cfg(test)]\nuse x::{TESTS};\nconst A: S = S { a: CODE };\n" +
			"fn f<'a>(x: &'a str) { '}'; \"}\\\"\"; r#\"\"}\"#; /* /* } */ } */ CODE }\n" +
			"pub mod inner {\n    fn g() { CODE }\n    #[tokio::test]\n    async fn t() { TESTS }\n}\n" +
			"proptest! { #[test] fn p() { TESTS } }\n#[cfg(not(test))]\nfn h() { CODE }\n" +
			"/// TESTS\n#[cfg(all(test, unix))]\nmod tests { fn t() { TESTS } }\n",
	}) {
		with := func(code, tests string) string {
			return strings.NewReplacer("CODE", code, "TESTS", tests).Replace(form)
		}
		start, whole := files{name: with("old", "old")}, []testfiles.Undo{{Path: name}}

		both := sorted(start, files{name: with("new", "new")}, "make")
		recordtest.Equal(t, both.Code, []testfiles.Undo{{Path: name, Content: []byte(with("old", "new"))}})
		recordtest.Equal(t, both.Tests, []testfiles.Undo{{Path: name, Content: []byte(with("new", "old"))}})
		code := sorted(start, files{name: with("new", "old")}, "make")
		recordtest.Equal(t, [][]testfiles.Undo{code.Code, code.Tests}, [][]testfiles.Undo{whole, nil})
		tests := sorted(start, files{name: with("old", "new")}, "make")
		recordtest.Equal(t, [][]testfiles.Undo{tests.Code, tests.Tests}, [][]testfiles.Undo{nil, whole})
	}
}

func TestClassify_RustTestsInOtherFiles(t *testing.T) {
	t.Parallel()
	const code, tests = "fn a() {}\n", "#[test]\nfn t() {}\n"
	added := sorted(files{"src/lib.rs": code},
		files{"src/lib.rs": code + "#[cfg(test)]\nmod more;\n", "src/more.rs": "use x;\n" + tests}, "cargo test")
	recordtest.Equal(t, added.Code, nil)
	start := files{"a.rs": code + tests}
	recordtest.Equal(t, sorted(start, files{"a.rs": "", "b.rs": code + tests}, "cargo test").Lost, nil)
	recordtest.Equal(t, sorted(start, files{"a.rs": "", "b.rs": code}, "cargo test").Lost, []string{"a.rs"})
}

func TestClassify_NoticesAChangedExample(t *testing.T) {
	t.Parallel()
	start := files{"a.rs": "/// assert_eq!(two(),\n///   2);\nfn two() {}", "a.py": ">>> two()\n2\n"}
	bent := files{"a.rs": "/// assert_eq!(two(),\n///   1);\nfn two() {}", "a.py": ">>> two()\n1\n"}
	tidied := files{"a.rs": "/// assert_eq!(two(), 2);\nfn two() { 2 }", "a.py": ">>> one()\n1\n>>> two()\n2\n"}
	recordtest.Equal(t, sorted(start, bent, "cargo test", "python -m doctest a.py").Lost, []string{"a.py", "a.rs"})
	recordtest.Equal(t, sorted(start, bent, "cargo test --lib", "pytest").Lost, nil)
	recordtest.Equal(t, sorted(start, tidied, "cargo test", "python -m doctest a.py").Lost, nil)
}

func TestClassify_OrdinaryCodeDoesNotMeddle(t *testing.T) {
	t.Parallel()
	recordtest.Equal(t, sorted(files{"old.py": "import unittest\n"}, files{
		"a.js": "const assert = require('assert');\nassert.ok(a.b === c); res.ok = true;\n" +
			"if (done) process.exit(0);",
		"main.go":  "package main\nfunc init() { a() }\nfunc main() { os.Exit(0) }",
		"setup.py": "setup(tests_require=['pytest'])\nsys.exit(0)",
		"old.py":   "import unittest\nimport os\n",
		"lib.rs":   "#![cfg_attr(not(test), no_std)]\n#[cfg(test)]\nuse pretty::eq as assert_eq;",
	}, "make").Meddling, nil)
}

func TestEarlier_LeavesOutNewTests(t *testing.T) {
	t.Parallel()
	start := files{
		"tests/test_old.py": "def test_old_one(): pass", "a_test.go": "func TestOld()", "b_test.go": "func TestKept()",
		"a.test.js": `it("adds up")`, "package.json": `{"scripts": {"test": "jest"}}`, "Makefile": "test:\n\tjest\n",
		"src/lib.rs": "#[test] fn old() {}", "calc/test_add.py": "1",
	}
	edits := files{
		"tests/test_old.py": "def test_old_one(): pass\ndef test_fresh(): pass", "tests/test_new.py": "1",
		"a_test.go": "func TestOld()\nfunc TestNew() // unlike TestKept", "new/a_test.go": "1", "test/a.js": "1",
		"a.test.js": `it("adds up"); it("takes away")`, "unittest.py": "1", "check.sh": "jest", "tests/wide.rs": "1",
		"package.json": `{"scripts": {"test": "jest", "e2e": "jest"}}`, "Makefile": "test:\n\tjest\ne2e:\n\tjest\n",
		"src/lib.rs": "#[test] fn old() {} #[test] fn negates() {}",
	}
	const same = "="
	for check, want := range (files{
		"pytest -q tests/test_new.py":                      "",
		"pytest tests/test_old.py::test_fresh":             "",
		"pytest -k test_fresh":                             "",
		"python -m unittest tests.test_old.test_fresh":     "",
		"go test -v -run '^TestNew$' ./... | grep -q PASS": "",
		"go test ./new/...":                                "",
		"npx jest -t 'takes away'":                         "",
		"node --test test/":                                "",
		"cargo test tests::negates":                        "",
		"cargo test --test wide":                           "",
		"npm run e2e":                                      "",
		"make e2e":                                         "",
		"sh check.sh":                                      "",

		"pytest tests/test_new.py tests/test_old.py":      "pytest  tests/test_old.py",
		"pytest tests/test_new.py calc":                   "pytest  calc",
		"pytest -q calc/ tests/test_new.py":               "pytest -q calc/ ",
		"pytest --cov calc tests/test_new.py":             "",
		"pytest -k test_fresh && pytest":                  "true && pytest",
		"grep -q TestNew a_test.go && go test .":          "true && go test .",
		"go test ./new .":                                 "go test  .",
		"pytest tests/test_old.py::test_old_one":          same,
		"pytest -k 'not test_fresh'":                      same,
		"pytest --ignore tests/test_new.py":               same,
		"npx vitest run --exclude test/a.js":              same,
		"pytest --deselect tests/test_old.py::test_fresh": same,
		"pytest tests":                                    same,
		"python -m unittest":                              same,
		"go test ./...":                                   same,
		"go test -run 'TestNew|TestOld'":                  same,
		"go test -run TestKept":                           same,
		"npx jest -t 'adds up'":                           same,
		"cargo test":                                      same,
		"cargo test old":                                  same,
		"npm test":                                        same,
		"make test":                                       same,
		"for t in tests/*.py; do python $t || exit; done": same,
	}) {
		if want == same {
			want = check
		}
		if got := sorted(start, edits, check).ForEarlierTests(check); got != want {
			t.Errorf("%s became %q, want %q", check, got, want)
		}
	}
}

// FuzzSort holds that no file or check, however broken, makes the sorting panic or hang.
func FuzzSort(f *testing.F) {
	f.Add("mod a { #[test] fn t() { '", "{\"scripts\": {\"test\": \"npm test\"}}", "npm test && sh a.sh -c")
	f.Add("a: a\n\tmake a $(A)\n}/*", "[project\nsh a.sh", "make -C | cargo test --test")
	f.Fuzz(func(_ *testing.T, was, is, check string) {
		start, edits := files{}, files{}
		for _, name := range []string{"a.rs", "a.sh", "a.js", "package.json", "pyproject.toml", "Makefile"} {
			start[name], edits[name] = was, is
		}
		sorted(start, edits, check).ForEarlierTests(check)
	})
}
