package session_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/coldstart/coldstart/record/layout"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds each random test plays")

// sessionBlock is a session whose check fails until its work is done.
func sessionBlock(number int, name string) string {
	return fmt.Sprintf("\n## Session %d: %[2]s\n\nGoal: Part %[2]s works.\n\n### Steps\n\n- [ ] Build %[2]s\n\n"+
		"### Changes\n\n- `src/%[2]s.txt`\n\n### Checks\n\n- `test -e src/%[2]s.txt`\n", number, name)
}

func (p *project) work(slug, name string) {
	p.t.Helper()
	p.write("src/"+name+".txt", "done\n")
	p.replace(layout.CardFile(slug), "[ ] Build "+name+"\n", "[x] Build "+name+"\n")
}

func TestTwentyBranchesMergeInAnyOrder(t *testing.T) {
	t.Parallel()
	origin := newRepository(t)
	author := origin.clone()
	var branches []string
	for i := range 20 {
		slug := fmt.Sprint("part", i)
		branches = append(branches, slug)
		author.git("switch", "-qc", slug, "main")
		author.succeed("plan", slug)
		author.write(layout.CardFile(slug), "# "+slug+"\n"+sessionBlock(1, slug+"a")+sessionBlock(2, slug+"b"))
		author.succeed("start", slug)
		author.succeed("decide", "Choice of "+slug)
		author.succeed("note", "Every branch learns this")
		author.succeed("pause", "--next", "Replaced later")
		author.succeed("start")
		author.work(slug, slug+"a")
		author.succeed("close", "--next", "Go on with "+slug+".")
		author.commit()
		author.clone("--depth=1").says("Next: Go on with "+slug+".\n", "start")
	}
	for seed := range *seeds {
		for i, way := range []string{"merge", "squash", "rebase"} {
			server := origin.clone()
			server.git("fetch", "-q", author.dir, "refs/heads/part*:refs/heads/part*")
			for _, next := range rand.New(rand.NewPCG(seed, uint64(i))).Perm(len(branches)) {
				server.land(way, branches[next])
				server.succeed("verifystrict")
			}
			server.says("Next: Go on with part7.\n", "start", "part7")
			if status := server.git("status", "--porcelain"); status != "" {
				t.Errorf("after each %s, the tree is dirty:\n%s", way, status)
			}
		}
	}
}

// land brings a branch into main as a forge's buttons do.
func (p *project) land(way, branch string) {
	p.t.Helper()
	switch way {
	case "merge":
		p.git("merge", "-q", "--no-ff", "--no-edit", branch)
	case "squash":
		p.git("merge", "-q", "--squash", branch)
		p.git("commit", "-qm", branch)
	case "rebase":
		p.git("rebase", "-q", "main", branch)
		p.git("switch", "-qC", "main")
	}
}

func TestAFeatureAddsFewLinesToItsPullRequest(t *testing.T) {
	t.Parallel()
	const mostLines = 250
	p := newRepository(t)
	p.git("switch", "-qc", "feature")
	p.succeed("plan", "Feature")
	blocks := sessionBlock(1, "one") + sessionBlock(2, "two") + sessionBlock(3, "three")
	blocks = strings.ReplaceAll(blocks, "### Steps", "### Read\n\n- `README.md`\n\n### Steps")
	p.write("README.md", "# Project\n")
	p.write(layout.CardFile("feature"), "# Feature\n"+blocks)
	p.succeed("close")
	p.commit()
	for _, name := range []string{"one", "two", "three"} {
		p.succeed("start")
		if p.work("feature", name); name == "two" {
			p.succeed("pause", "--next", "Check the edges")
			p.commit()
			p.succeed("start")
		}
		p.succeed("close")
		p.commit()
	}
	lines := 0
	for row := range strings.Lines(p.git("diff", "--numstat", "main", "--", layout.Dir)) {
		added, err := strconv.Atoi(strings.Fields(row)[0])
		p.check(err)
		lines += added
	}
	if t.Logf("%d lines of records and card", lines); lines > mostLines {
		t.Errorf("that is over %d:\n%s", mostLines, p.git("diff", "main", "--", layout.Dir))
	}
}
