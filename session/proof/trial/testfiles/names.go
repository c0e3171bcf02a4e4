package testfiles

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// pattern compiles on first use, since hooks must start quickly.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// oneOf matches the whole of a text against alternatives that are separated by spaces.
func oneOf(alternatives string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + strings.Join(strings.Fields(alternatives), "|") + `)$`)
	})
}

var (
	testFolder = oneOf(`(?i:tests?|specs?|e2e|cypress|fixtures|goldens?|expected)
		(?i:test[-_]?(data|utils?|helpers?|support))
		__(tests?|fixtures|snapshots|mocks)__ (unit|integration)[-_]?tests? .*\.Tests`)

	testName = oneOf(`tests?([-_.].*)?\.\w+ .*[-_.]tests?\.\w+ .*[_.]spec\.\w+ .*\.(test-d|cy|e2e)\.[cm]?[jt]sx?
		.*Tests?\.(java|kt|cs|php|swift|scala) .*\.(snap|snapshot|ambr|bats|feature|t)
		.*\.(golden|expected|approved|verified)(\..*)? (.*[-_])?expected([-_].*)?\.(txt|json|out|csv|xml|html|ya?ml)`)

	// Among these are the modules that Python would load in place of a runner.
	settingsName = oneOf(`conftest\.py \.?pytest\.(ini|toml) tox\.(ini|toml) noxfile\.py \.coveragerc
		(pytest|unittest|sitecustomize|usercustomize)\.py
		(jest|vitest|playwright|cypress|karma|ava|wdio|eslint)[.-](config|conf|setup|workspace)\..* setupTests\..*
		\.(mocharc|taprc|nycrc|c8rc|npmrc|eslintrc|eslintignore|golangci|rspec|flake8).* mocha\.opts
		(GNUm|M|m)akefile .*\.mk \.?[Jj]ustfile Taskfile\.ya?ml Rakefile magefile\.go phpunit\.xml.*
		\.?(ruff|clippy|nextest)\.toml \.?mypy\.ini`)

	// testLibrary matches the use of a test library, which marks a test's helper wherever it is kept.
	testLibrary = map[string]func() *regexp.Regexp{
		"go": pattern(`(?m)^(import )?\s*"testing"\r?$`),
		"py": pattern(`(?m)^(import|from) pytest\b|^class \w+\(.*TestCase\)`),
		"js": pattern(`(from |require\()["'](node:test|vitest|@jest/globals|mocha|chai)["']|` +
			`(?m)^(expect\.extend\(|jest\.\w+\(|(describe|it|test)\(["'])`),
		"rs": pattern(`(?m)^#!\[cfg\(test\)\]`),
	}
)

// language returns the usual extension for the language of a file.
func language(name string) string {
	switch extension := strings.TrimPrefix(path.Ext(name), "."); extension {
	case "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx":
		return "js"
	case "bash", "zsh":
		return "sh"
	default:
		return extension
	}
}

func hasTestName(name string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if testFolder().MatchString(folder) {
			return true
		}
	}
	return testName().MatchString(path.Base(name))
}

func hasSettingsName(name string) bool {
	dir, base := path.Split(name)
	return settingsName().MatchString(base) || path.Base(dir) == ".cargo" || dir == "pytest/" || dir == "unittest/"
}

var nodeTest = pattern(`(?s)["']node:test["'].*\b(describe|it|test)\(\s*["'\x60]`)

// DeclaresNodeTests reports whether a file has tests for node:test, as a helper or a plain script has not.
func DeclaresNodeTests(content []byte) bool { return nodeTest().Match(content) }

func usesTestLibrary(name string, content []byte) bool {
	kit, known := testLibrary[language(name)]
	return known && kit().Match(content)
}
