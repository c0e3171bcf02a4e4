package guard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/guard"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/store"
)

// project returns a guard with the default rules, over a small tree.
func project(tb testing.TB) guard.Guard {
	tb.Helper()
	return guarding(tb, hermetic.Files{
		".coldstart/MAP.md": "", ".env": "", ".env.example": "", "AGENTS.md": "", "README.md": "",
		"src/a.go": "", "src/b.go": "", "docs/guide.md": "", ".git/coldstart/baseline": "",
		".coldstart/sections/x/closes/1.json": "", ".coldstart/sections/draft/PLAN.md": "",
		".claude/settings.json": "", "api/AGENTS.md": "",
	})
}

// guarding returns a guard with the default rules, over the files.
func guarding(tb testing.TB, files hermetic.Files) guard.Guard {
	tb.Helper()
	tree, err := hermetic.New(files)
	if err != nil {
		tb.Fatal(err)
	}
	root, err := store.Open(tree.Dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = root.Close()
		_ = tree.Close()
	})
	g := guard.Guard{Root: root}
	for _, entry := range library.Rules() {
		g.Rules = append(g.Rules, record.ParseRule(layout.RuleFile(entry.Name), entry.Name, entry.Content))
	}
	return g
}

func judge(g guard.Guard, kind hosts.Kind, text string) string {
	var all []string
	for _, o := range g.Judge(g.Root.Dir, hosts.Action{Kind: kind, Text: text}).Objections {
		all = append(all, string(o.Cause)+" "+o.Subject)
	}
	return strings.Join(all, "; ")
}

var harmless = []string{
	`git push`,
	`git push -u origin feature-fix`,
	`git push --force-with-lease`,
	`git push --force-with-lease=main --force-if-includes origin main`,
	`git push --follow-tags`,
	`git push origin fix-f`,
	`git push -o "title with -f in it" origin`,
	`git push && rm -f /tmp/x`,
	`git push; tail -f /tmp/log`,
	`git push --dry-run --force`,
	`git push -fn`,
	`git fetch -f`,
	`git restore --staged src/a.go`,
	`git restore .coldstart/sections/x/closes`,
	`git checkout main && git checkout -b docs && git reset HEAD~ && git clean -nd`,
	`git show HEAD:.env.example; git log -- .env; git diff --stat .env`,
	`rm -f .git/index.lock`,
	`rm -rf .coldstart/sections/draft`,
	`mv .coldstart/sections/x .coldstart/sections/y`,
	`echo plan > .opencode/plans/a.md`,
	`coldstart start && echo x > src/a.go`,
	`go tool mage pause; touch src/a.go`,
	`pushd /tmp && pushd /var && popd && touch a`,
	`git stash push -f`,
	`git commit -m "never git push -f here"`,
	`git log --grep push -f`,
	`git rm --cached src/a.go`,
	`git checkout --theirs .coldstart/MAP.md`,
	`git add .coldstart/MAP.md`,
	`git check-ignore .env`,
	"git apply --check <<EOF\n--- a/src/a.go\n+++ b/src/a.go\nEOF",
	`echo "git push -f"`,
	`echo git push --force`,
	`echo 'a > src/a.go'`,
	`echo a \> src/a.go`,
	`echo .env`,
	`echo '$(cat .env)'`,
	`# git push -f`,
	"cat <<EOF\ngit push -f\nrm src/a.go\nEOF",
	"cat <<'EOF'\n$(git push -f)\nEOF",
	"git commit -F - <<EOF\n*** Add File: src/c.go\nEOF",
	`bash -n -c 'git push -f'`,
	`bash scripts/release.sh -c`,
	`command -v rm`,
	`cat .env.example`,
	`cat .envrc src/env.go`,
	`cat *`,
	`cat .coldstart/MAP.md`,
	`ls -la .env`,
	`test -f .env && echo yes`,
	`source .env && npm test`,
	`.env/bin/python -m pytest`,
	`docker run --env-file .env app`,
	`grep -rn .env src`,
	`grep -A 3 .env README.md`,
	`grep -r TOKEN . --exclude .env`,
	`grep -q TOKEN .env`,
	`rg -g '!.env' TOKEN`,
	`jq .env package.json`,
	`sed -n 1,20p src/a.go`,
	`sed 's/-i/x/' src/a.go`,
	`awk '$1 > 5' src/a.go`,
	`perl -Mstrict -ne 'print' src/a.go`,
	`gofmt -l src`,
	`go test ./... 2>&1 | tail -n 20`,
	`go vet ./... >/dev/null 2>&1`,
	`echo oops >&2`,
	`exec 3>&-`,
	`[[ a > b ]] && (( 2 > 1 ))`,
	`diff <(sort src/a.go) <(sort src/b.go)`,
	`go test > /tmp/out.txt`,
	`cp src/a.go /tmp/`,
	`cd /tmp && echo a > a.go`,
	`cd "$(mktemp -d)" && touch a.go`,
	`echo a > "$OUT"`,
	`echo a > ~/notes.txt`,
	`f=src/a.go; for f in $(ls /tmp); do rm $f; done`,
	`curl -o - "$URL"`,
	`echo note >> .coldstart/sections/x/PLAN.md`,
	`cd .coldstart && sed -i '' 's/a/b/' PROGRESS.md`,
	`cp README.md .coldstart/`,
	`coldstart plan "Fix src/a.go > now" --change 'src/**'`,
	`ls /tmp/x* | xargs -I{} rm {}`,
	`ls /tmp/x* | xargs -I % sh -c 'mv % %.bak'`,
	`jq --arg k v .env package.json`,
	`yq eval -o json .env.GO ci.yml`,
	`grep --context 2 .env README.md`,
	`grep -L TOKEN .env`,
	`rg --type ts --color never .env src`,
	`cat .env.example.local .env.defaults src/.env.d.ts`,
	`sed -i .bak s/a/b/ .coldstart/PROGRESS.md`,
	`perl -i.save -pe s/a/b/ .coldstart/PROGRESS.md`,
	`perl -mstrict tools/report.pl -i src/a.go`,
	`touch {/tmp/a,/tmp/b} {/tmp,/var}/{a,b}`,
	`f=src/a.go; read f; touch $f`,
	`prettier --parser markdown --write .coldstart/PROGRESS.md`,
	`curl -uroot:pw -dfoo=bar "$URL"`,
	`command -v cat .env`,
	`echo "git push -f" | wc -c; sh`,
	`if then (`,
	``,
}

func planning() guard.Mode { return guard.Mode{Planning: true} }

func TestJudge_LetsHarmlessCommandsPassEvenWhilePlanning(t *testing.T) {
	g := project(t)
	g.Mode = planning
	for _, command := range harmless {
		if got := judge(g, hosts.Shell, command); got != "" {
			t.Errorf("%s\n\tgave %s", command, got)
		}
	}
}

var forbidden = map[string]string{
	`git push -o "it's late" -f`:                          `git push -o 'it"s late' -f`,
	`cd x && git push -f`:                                 "git push -f",
	`true | (FOO=1 /usr/bin/git  "push" '--force')`:       "git push --force",
	`git -C "my repo" -c a=b push origin +main`:           "git -C 'my repo' -c a=b push origin +main",
	`sudo -u me env A=1 timeout 5 git push -f`:            "git push -f",
	`bash -lc 'eval "git push -f"'`:                       "git push -f",
	"sh <<EOF\ngit push \\\n -f\nEOF":                     "git push -f",
	`if x; then echo "$(git push -f $REMOTE)"; fi`:        "git push -f $REMOTE",
	"git push -f\nif then (":                              "git push -f",
	`cd src; head -n 3 ../.env`:                           ".env",
	`git --git-dir .git push --mirror`:                    "git --git-dir .git push --mirror",
	`echo "git push -f" | sh`:                             "git push -f",
	`for f in .env .env.local; do cat "$f"; done`:         ".env",
	`cat .env{,.example}`:                                 ".env",
	`grep --color TOKEN .env`:                             ".env",
	`cat .e*`:                                             ".env",
	`grep -e TOKEN .env`:                                  ".env",
	`while read l; do echo $l; done < .env`:               ".env",
	`echo x | tee -a .coldstart/MAP.md`:                   ".coldstart/MAP.md",
	`rm -r .coldstart/sections/x/closes`:                  ".coldstart/sections/x/closes",
	`git show HEAD:.env`:                                  ".env",
	`cd src; git log -p -- ../.env`:                       ".env",
	`git checkout other -- .coldstart/MAP.md`:             ".coldstart/MAP.md",
	`rm -rf .coldstart/sections/x`:                        ".coldstart/sections/x/closes/1.json",
	`rm -rf .git`:                                         ".git/coldstart/baseline",
	`d=$(git rev-parse --git-dir); echo > $d/coldstart/b`: ".git/coldstart/b",
	`coldstart start; cat .env`:                           ".env",
	`pwsh -Command "Get-Content .env"`:                    ".env",
	`cp /tmp/MAP.md .coldstart`:                           ".coldstart/MAP.md",
}

func TestJudge_SeesRulesBrokenInsideCompoundCommands(t *testing.T) {
	g := project(t)
	for command, subject := range forbidden {
		if got := judge(g, hosts.Shell, command); got != "rule "+subject {
			t.Errorf("%s\n\tgave %q, want %s", command, got, subject)
		}
	}
}

func TestJudge_DeniesWritesOutsideTheRecordWhilePlanning(t *testing.T) {
	g := project(t)
	g.Mode = planning
	for command, files := range map[string]string{
		"cat > src/a.go <<EOF\nx\nEOF":                                  "src/a.go",
		`cd src && echo x >> "größe.go"`:                                "src/größe.go",
		`(cd /tmp); cd /tmp | cat; { make; } &> log`:                    "log",
		`echo x > .coldstart/../src/a.go`:                               "src/a.go",
		`echo x > .coldstart-notes`:                                     ".coldstart-notes",
		`export F=src; touch "${F}/c.go" $PWD/d.go`:                     "src/c.go d.go",
		`sed -i.bak -e s/a/b/ src/*.go`:                                 "src/a.go src/b.go",
		`sed -Ei s/a/b/ src/a.go`:                                       "src/a.go",
		`perl -pi -e s/a/b/ src/a.go`:                                   "src/a.go",
		`mv src/a.go docs`:                                              "docs/a.go src/a.go",
		`for f in src/*.go; do sed -i s/a/b/ "$f"; done`:                "src/a.go src/b.go",
		`mv src/a.go{,.bak}`:                                            "src/a.go.bak src/a.go",
		`npx prettier --write docs`:                                     "docs",
		`sed -i s/a/b/ .npmrc; yq -i .a=1 ci.yml`:                       ".npmrc ci.yml",
		"cat <<E | git apply\n--- a/src/a.go\n+++ b/src/a.go\nE":        "src/a.go",
		`git -C src rm a.go`:                                            "src/a.go",
		`git restore src/a.go; git checkout -- src/b.go`:                "src/a.go src/b.go",
		`git reset --hard`:                                              ".",
		`git -C docs clean -fd`:                                         "docs",
		`cd src && cd - && echo x > docs/b`:                             "docs/b",
		`pushd /tmp; popd; touch a`:                                     "a",
		`echo x > "$CLAUDE_PROJECT_DIR/docs/b"`:                         "docs/b",
		`cd src; cd "$(git rev-parse --show-toplevel)"; touch $(pwd)/a`: "a",
		`touch a; coldstart start`:                                      "a",
		`coldstart close --dry-run; touch a`:                            "a",
		`touch .opencode/plans/run.sh`:                                  ".opencode/plans/run.sh",
		`dd if=/dev/zero of=blob`:                                       "blob",
		"cd src && apply_patch <<'E'\n*** Begin Patch\n*** Add File: c.go\n+x\n*** End Patch\nE": "src/c.go",
		"git apply <<E\n--- a/src/a.go\n+++ /dev/null\nE":                                        "src/a.go",
	} {
		want := "planning " + strings.ReplaceAll(files, " ", "; planning ")
		if got := judge(g, hosts.Shell, command); got != want {
			t.Errorf("%s\n\tgave %q, want %q", command, got, want)
		}
	}

	patch := "*** Begin Patch\r\n*** Add File: .coldstart/a.md\r\n+*** Add File: quoted\r\n" +
		"*** Update File: old\r\n*** Move to: new\r\n" +
		"@@\r\n *** Delete File: context\r\n*** Delete File: gone\r\n*** End Patch\r\n"
	if got, want := judge(g, hosts.Patch, patch), "planning old; planning new; planning gone"; got != want {
		t.Errorf("the patch gave %q, want %q", got, want)
	}
}

func TestJudge_FollowsLinks(t *testing.T) {
	g := project(t)
	g.Mode = planning
	alias := filepath.Join(t.TempDir(), "alias")
	for link, target := range map[string]string{
		g.Root.Abs(".coldstart/code"): "../src", g.Root.Abs("settings"): ".env", alias: g.Root.Dir,
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	got := []string{
		judge(g, hosts.Write, ".coldstart/code/new.go"),
		judge(g, hosts.Read, "settings"),
		judge(g, hosts.Write, filepath.Join(alias, "x/y")),
	}
	if want := []string{"planning src/new.go", "rule .env", "planning x/y"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJudge_ShowsDeparturesFromALiveSession(t *testing.T) {
	g := project(t)
	g.Mode = func() guard.Mode {
		return guard.Mode{
			Building: &card.Session{Changes: []card.PathItem{{Path: "src/**"}}}, Reading: []string{"docs"},
		}
	}
	command := "cat src/a.go docs/guide.md AGENTS.md .coldstart/MAP.md absent README.md\n" +
		"cat .claude/settings.json api/AGENTS.md; touch src/c.go .coldstart/x /tmp/x docs/guide.md"
	if got, want := judge(g, hosts.Shell, command), "write docs/guide.md; read README.md"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	objections := g.Judge(g.Root.Dir, hosts.Action{Kind: hosts.Shell, Text: command}).Objections
	if slices.ContainsFunc(objections, func(o guard.Objection) bool { return o.Effect != record.Warn }) {
		t.Error("a departure from scope was denied")
	}
}

func TestJudge_RefusesWhatIsPastALimit(t *testing.T) {
	g := project(t)
	const multiplying = `x='eval $x; eval $x; eval $x; eval $x'; eval $x`
	var many strings.Builder
	for i := range 2000 {
		fmt.Fprint(&many, " ", i)
	}
	for _, script := range []string{
		multiplying, strings.Repeat("$(", 400_000), strings.Repeat("x", 2<<20),
		strings.Repeat("eval ", 100) + "x\nif (",
		"cat" + many.String() + " .env", "rm" + many.String() + " .coldstart/MAP.md",
	} {
		got := g.Judge(g.Root.Dir, hosts.Action{Kind: hosts.Shell, Text: script}).Objections
		if len(got) != 1 || got[0].Cause != guard.PastLimit || got[0].Effect != record.Deny {
			t.Errorf("%.20s… gave %v", script, got)
		}
	}
}

func TestFaults_FindsNoneInTheDefaultRules(t *testing.T) {
	g := project(t)
	for _, rule := range g.Rules {
		if faults := guard.Faults(g.Root, rule); len(faults) > 0 {
			t.Error(faults)
		}
	}
}

func TestFaults_NamesTheLineAndTheExample(t *testing.T) {
	root := project(t).Root
	for _, c := range []struct{ when, match, fires, passes, want string }{
		{"shell", "^make$", "make all", "ls", `r.md:5: the example "make all" does not fire`},
		{"shell", "make", "make", "echo make", `r.md:6: the example "echo make" fires the rule`},
		{"shell", "^make", "make", "echo (", `r.md:6: the example "echo (" does not parse`},
		{"shell", "(", "a", "b", `r.md:3: "(" is not a regular expression`},
		{"write", "*.sql", "db/a.sql", "b", `r.md:5: the example "db/a.sql" does not fire`},
		{"read", "a[", "a", "b", `r.md:3: "a[" is not a path or glob`},
		{"read", "../a", "a", "b", `r.md:3: "../a" is not a path or glob inside the project`},
	} {
		text := fmt.Appendf(nil, "---\nwhen: %s\nmatch: [%q]\neffect: warn\nfires: [%q]\npasses: [%q]\n---\nWhy.\n",
			c.when, c.match, c.fires, c.passes)
		faults := guard.Faults(root, record.ParseRule("r.md", "r", text))
		if len(faults) != 1 || !strings.HasPrefix(faults.Error(), c.want) {
			t.Errorf("got %v, want %s", faults, c.want)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, command := range harmless {
		f.Add(command)
	}
	for command := range forbidden {
		f.Add(command)
	}
	g := project(f)
	g.Rules, g.Mode = nil, planning
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []hosts.Kind{hosts.Shell, hosts.PowerShell, hosts.Patch, hosts.Write, hosts.Search} {
			for _, o := range g.Judge(g.Root.Dir, hosts.Action{Kind: kind, Text: text}).Objections {
				if o.Effect == record.Deny && (!filepath.IsLocal(o.Subject) || layout.InRecord(o.Subject)) {
					t.Errorf("%s %q was denied over %q", kind, text, o.Subject)
				}
			}
		}
	})
}
