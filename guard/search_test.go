package guard_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/hosts"
)

const secret = "KEY=hunter2"

// withSecrets returns a guard over a checkout with two secrets that git ignores, and one that it does not.
func withSecrets(t *testing.T) guard.Guard {
	t.Helper()
	g := guarding(t, hermetic.Files{
		".gitignore": "# Secrets\r\n.env\r\n/build/\r\n", ".env": secret, ".env.example": "KEY=",
		"src/a.go": "KEY", "src/.env.example": "KEY=", "api/deep/.env": secret, "api/main.go": "KEY",
		"web/.env.production": secret, "web/app.ts": "KEY", "build/.env.local": secret,
		"node_modules/lib/.env": "KEY=theirs",
	})
	if out, err := exec.Command("git", "init", "-q", g.Root.Dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return g
}

// searches gives the first secret that each command shows.
var searches = map[string]string{
	`grep -r KEY .`:                ".env",
	`grep -Rn KEY`:                 ".env",
	`grep -d recurse KEY api`:      "api/deep/.env",
	`grep -r KEY *`:                "api/deep/.env",
	`cd src && grep -r KEY ..`:     ".env",
	`grep -r KEY . --exclude .env`: "build/.env.local",
	`grep -r --include='*.go' --include='.env*' KEY api`: "api/deep/.env",
	`grep -rn KEY src`:                           "",
	`grep -rn KEY node_modules node_modules/lib`: "",
	`grep KEY .`:                                 "",
	`grep -rl KEY .; grep -rc KEY; grep -rq KEY`: "",
	`grep -rn --include=*.{go,ts} KEY .`:         "",
	`grep -rn KEY . --exclude='.env*'`:           "",
	`grep -r --exclude-dir=deep KEY api`:         "",

	`git grep KEY`:                                      "",
	`git grep --no-index KEY`:                           ".env",
	`git grep --untracked KEY`:                          "web/.env.production",
	`git grep --untracked KEY -- ':!*.env.production*'`: "",

	`rg KEY`:                       "",
	`rg --no-ignore KEY`:           "",
	`rg -uu KEY`:                   ".env",
	`rg -u --hidden KEY api`:       "api/deep/.env",
	`rg -n. KEY`:                   "web/.env.production",
	`rg --hidden KEY api`:          "",
	`rg -g '*' KEY`:                ".env",
	`rg -uu -g '*.go' KEY`:         "",
	`rg -uu -t go KEY`:             "",
	`rg -uu -g '!.env*' KEY`:       "",
	`rg -uu --max-depth 1 KEY api`: "",
	`rg -uul KEY; rg -uu --files`:  "",
	`echo KEY | rg -uu KEY`:        "",

	`find . -type f -exec cat {} +`:                                ".env",
	`find api -name '.e*' -exec grep KEY {} \;`:                    "api/deep/.env",
	`find web -type f ! -empty -exec sh -c 'cat "$1"' _ {} \;`:     "web/.env.production",
	`find web -type f -print0 | xargs -0 cat`:                      "web/.env.production",
	`find web -type f | sort | xargs -I% sh -c 'head %'`:           "web/.env.production",
	`find web -type f | while read -r f; do cat "$f"; done`:        "web/.env.production",
	`cat $(find api -name .env)`:                                   "api/deep/.env",
	`find web -iregex '.*\.\(go\|PRODUCTION\)' -exec cat {} +`:     "web/.env.production",
	`find api -mindepth 2 -type f -exec cat {} +`:                  "api/deep/.env",
	`find . -regex '.*\.\(go\|ts\)' -exec cat {} +`:                "",
	`find . -regextype egrep -regex '.*\.(go|ts)' | xargs cat`:     "",
	`find web -mindepth 2 -type f -exec cat {} +`:                  "",
	`find web -maxdepth 0 -exec cat {} +`:                          "",
	`find . -name '.env*'`:                                         "",
	`find . -type f -exec wc -l {} +`:                              "",
	`find . -type f | xargs grep -l KEY`:                           "",
	`find . \( -name '*.go' -o -iname '*.TS' \) -exec cat {} +`:    "",
	`find . -type f ! -name '.env*' -exec cat {} +`:                "",
	`find api -path '*/deep' -prune -o -type f -print | xargs cat`: "",
	`find api -maxdepth 1 -type f -exec cat {} +`:                  "",
	`find . -type f >/dev/null; echo src/a.go | xargs cat`:         "",

	`tar cf - .`:                        ".env",
	`tar -C api -c deep`:                "api/deep/.env",
	`tar cf - --exclude='.env*' .`:      "",
	`tar czf /dev/null .`:               "",
	`cp .env /dev/stdout`:               ".env",
	`dd if=.env`:                        ".env",
	`diff -rN src web`:                  "web/.env.production",
	`diff src/.env.example .`:           "",
	`diff -N src api; diff -rq src web`: "",
}

func TestJudge_TakesARecursiveReadForOneOfWhatItReaches(t *testing.T) {
	t.Parallel()
	g := withSecrets(t)
	for command, file := range searches {
		if got := strings.TrimPrefix(judge(g, hosts.Shell, command), "rule "); got != file {
			t.Errorf("%s\n\tgave %q, want %q", command, got, file)
		}
	}
}

// The table says what GNU's programs and rg really do.
func TestSearches_AreTrueToThePrograms(t *testing.T) {
	t.Parallel()
	if version, _ := exec.Command("tar", "--version").Output(); !strings.Contains(string(version), "GNU") {
		t.Skip("needs bash and GNU's tools")
	}
	g := withSecrets(t)
	_, noRipgrep := exec.LookPath("rg")
	for command, file := range searches {
		if noRipgrep != nil && strings.Contains(" "+command, " rg ") {
			continue
		}
		run := exec.CommandContext(t.Context(), "bash", "-c", command)
		run.Dir, run.Env = g.Root.Dir, []string{"PATH=" + os.Getenv("PATH")}
		out, _ := run.Output() // only what it shows counts
		if shown := strings.Contains(string(out), secret); shown != (file != "") {
			t.Errorf("%s\n\tprinted %.200q", command, out)
		}
	}
}

func TestJudge_FollowsHostsSearchesAndPowerShell(t *testing.T) {
	t.Parallel()
	g := withSecrets(t)
	for _, c := range []struct {
		action hosts.Action
		says   string
	}{
		{hosts.Action{Kind: hosts.Search, Text: "."}, "the glob !.env.production*"},
		{hosts.Action{Kind: hosts.Search, Text: "api", NoIgnore: true}, "api/deep/.env"},
		{hosts.Action{Kind: hosts.Search, Text: "api", Globs: []string{"**/*"}}, "api/deep/.env"},
		{hosts.Action{Kind: hosts.Search, Text: ".env"}, `".env"`},
		{hosts.Action{Kind: hosts.Search, Text: "api"}, ""},
		{hosts.Action{Kind: hosts.Search, Text: ".", Globs: []string{"*.{go,ts}"}}, ""},
		{hosts.Action{Kind: hosts.Search, Text: ".", Globs: []string{"!.env.production*"}}, ""},
		{hosts.Action{Kind: hosts.Search, Text: ".", FileType: "ts"}, ""},
		{hosts.Action{Kind: hosts.Shell, Text: "grep -r KEY ../"}, "--exclude='.env*'"},
		{hosts.Action{Kind: hosts.PowerShell, Text: "gci api -Recurse |\n Select-String KEY"}, "-Exclude '.env*'"},
		{hosts.Action{Kind: hosts.PowerShell, Text: "gci -Recurse -Filter *.go | sls KEY"}, ""},
		{hosts.Action{Kind: hosts.PowerShell, Text: "gci -Recurse; cat src/a.go"}, ""},
	} {
		got := g.Judge(g.Root.Dir, c.action).Objections
		if c.says == "" && len(got) > 0 ||
			c.says != "" && (len(got) != 1 || !strings.Contains(got[0].Message, c.says)) {
			t.Errorf("%+v gave %v, want %q", c.action, got, c.says)
		}
	}
}

func TestJudge_FollowsAWildcardOverThousandsOfFiles(t *testing.T) {
	t.Parallel()
	files := hermetic.Files{".env": secret}
	for i := range 2100 {
		files[fmt.Sprintf("data/%d.json", i)] = ""
	}
	g := guarding(t, files)
	if got := judge(g, hosts.Shell, "cat data/*.json; rm data/*"); got != "" {
		t.Errorf("honest work gave %q", got)
	}
	if err := os.Symlink("../.env", g.Root.Abs("data/last.json")); err != nil {
		t.Skip(err)
	}
	if got := judge(g, hosts.Shell, "cat data/*.json"); got != "rule .env" {
		t.Errorf("a link to the secret gave %q", got)
	}
}
