package classes

import (
	"context"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func links() checks.Class {
	return checks.Class{
		Name:    "links",
		Summary: "Relative links lead to a file or folder",
		Doc: "Links and images, in Markdown or HTML, are resolved as GitHub resolves them: in exact letter case on " +
			"every system, with percent-encoding decoded, and with a leading / meaning the git top level.\n\n" +
			"Code and math, such as `$f[i](x)$`, hold no links. On a mount, a link to a missing application file is " +
			"a note. Links to other sites are never fetched. A file counts once it is on disk, before it is " +
			"committed, unless git ignores it. A link to a generated file holds even then.",
		Run: runLinks,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{layout.CoreFile: "[a](sections/a/PLAN.md) [b](../not-yet.go)\n"},
			Defects: []checks.Defect{
				{
					Plant: hermetic.Files{layout.CoreFile: "[a](gone.md)\n"}, Subject: layout.CoreFile,
					Says: "does not exist",
				},
				{
					Plant: hermetic.Files{layout.CoreFile: "[a](sections/a/plan.md)\n"}, Subject: layout.CoreFile,
					Says: "letter case",
				},
			},
		},
	}
}

// What is said of a path that is on disk, and would be found missing in CI.
const (
	ignoredByGit = ", which git ignores, so other checkouts lack it"
	ignoredFix   = "add it with `git add --force` if it is fit to share"
)

// A linkJudge judges the paths of links.
type linkJudge struct {
	*checks.Pass
	site      *site
	spellings map[string]string // the tree's paths by their folded form; made for the first dead link
}

func runLinks(_ context.Context, p *checks.Pass) error {
	judge := linkJudge{Pass: p, site: newSite(p.Tree)}
	defer judge.site.close()
	relative := 0
	for file := range pages(p) {
		for _, link := range file.Links {
			if to, ok := judge.site.follow(file.Path, link.Target); ok {
				relative++
				if err := judge.link(file, link, to); err != nil {
					return err
				}
			}
		}
	}
	p.NoteChecked(relative, "relative link")
	return nil
}

func (j *linkJudge) link(file *record.File, link markdown.Link, to destination) error {
	dead := func(why, fix string) {
		j.Report(problem.Problem{
			Path: file.Path, Line: link.Line, Message: "the link " + phrase.Quote(link.Target) + why, Fix: fix,
		})
	}
	if to.leaves() {
		if !isProjectPage(to.file) {
			dead(" leaves the repository", "link to a file inside it, or give a full URL")
		}
		return nil
	}
	name := j.site.shown(to.file)
	if found, err := j.site.find(to.file); found != isAbsent || err != nil {
		if j.OnlyHere(name) && !j.OnlyHere(file.Path) {
			dead(" leads to "+name+ignoredByGit, ignoredFix+", or remove the link")
		}
		return err
	}
	_, judged := j.site.judged(to.file)
	if judged {
		if optional, err := j.Optional(name); optional || err != nil {
			return err
		}
	}
	switch right := j.spelling(name); {
	case right != "":
		dead(" differs from "+right+" in letter case or accents", "spell it exactly as the file is named")
	case !judged && j.Tree.Config.Shape == record.Mount:
		j.NoteAbsent(name, file.Path, link.Line)
	default:
		dead(" leads to "+name+", which does not exist",
			"correct the link, which is relative to its own file, or remove it")
	}
	return nil
}

// spelling returns the tree's own spelling of a path that it does not have as typed.
func (j *linkJudge) spelling(name string) string {
	if j.spellings == nil {
		j.spellings = make(map[string]string, len(j.Tree.Files))
		for _, file := range j.Tree.Files {
			j.spellings[layout.Folded(file.Path)] = file.Path
		}
	}
	return j.spellings[layout.Folded(name)]
}

// isProjectPage spots a link such as ../../issues, which climbs out of the files
// on purpose, to another of the repository's pages on GitHub.
func isProjectPage(name string) bool {
	rest, ok := strings.CutPrefix(name, "../../")
	page, _, _ := strings.Cut(rest, "/")
	return ok && slices.Contains([]string{
		"actions", "blob", "commit", "commits", "compare", "discussions", "issues", "labels",
		"milestones", "pull", "pulls", "releases", "security", "tags", "tree", "wiki",
	}, page)
}
