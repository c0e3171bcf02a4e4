package classes

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

func anchors() checks.Class {
	return checks.Class{
		Name:    "anchors",
		Summary: "Fragments name a heading that exists",
		Doc: "The part of a link after # must be a fragment that GitHub gives a heading of the target, or an HTML id " +
			"in it. A link to a folder leads to its README.md. `#top` always resolves, and `#L10` does on a source " +
			"file, or on Markdown with `?plain=1`.\n\n" +
			"Fragments of other kinds of file are counted but not checked. A missing file is for `links` to report.",
		Run: runAnchors,
		SelfTest: checks.SelfTest{
			Clean: hermetic.Files{layout.CoreFile: "[a](sections/a/PLAN.md#session-1-one)\n"},
			Defects: []checks.Defect{
				{
					Plant: hermetic.Files{testCard: "# A\n## Session 1: Renamed\n"}, Subject: layout.CoreFile,
					Says: "#session-1-one",
				},
			},
		},
	}
}

// An anchorJudge judges the fragments of links.
type anchorJudge struct {
	*checks.Pass
	site      *site
	targets   map[string]linkTarget // by path from the top level
	unchecked int                   // fragments that could not be checked
}

// A linkTarget is a page's sorted fragments, or why they are unknown.
type linkTarget struct {
	fragments []string
	err       error
}

func runAnchors(_ context.Context, p *checks.Pass) error {
	judge := anchorJudge{Pass: p, site: newSite(p.Tree), targets: make(map[string]linkTarget)}
	defer judge.site.close()
	fragments := 0
	for file := range pages(p) {
		for _, link := range file.Links {
			if !strings.Contains(link.Target, "#") {
				continue
			}
			if to, ok := judge.site.follow(file.Path, link.Target); ok && !to.leaves() {
				fragments++
				if err := judge.link(file, link, to); err != nil {
					return err
				}
			}
		}
	}
	if judge.unchecked > 0 {
		p.Notef("%s not checked: the target is missing, or is not Markdown text",
			phrase.Count(judge.unchecked, "fragment"))
	}
	p.NoteChecked(fragments-judge.unchecked, "fragment")
	return nil
}

var lineRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^L\d+(C\d+)?(-L\d+(C\d+)?)?$`) })

func (j *anchorJudge) link(file *record.File, link markdown.Link, to destination) error {
	fragment := to.Anchor()
	// Most pages have too few headings to be worth sorting.
	const few = 50
	if page := j.site.file(to.file); page != nil && len(page.Anchors) <= few &&
		slices.Contains(page.Anchors, fragment) {
		return nil
	}
	found, err := j.site.find(to.file)
	if found == isFolder {
		if fragment == "readme" {
			fragment = ""
		}
		to.file = path.Join(to.file, "README.md")
		found, err = j.site.find(to.file)
	}
	isLine := strings.HasPrefix(to.Fragment, "L") && lineRange().MatchString(to.Fragment)
	rendered := layout.IsMarkdown(to.file)
	switch {
	case err != nil, fragment == "", found == isFile && isLine && !rendered:
		return err
	case found != isFile || !rendered:
		j.unchecked++
		return nil
	}

	known, err := j.fragments(to.file)
	if _, unreadable := errors.AsType[problem.List](err); unreadable {
		j.unchecked++ // if it is the tree's file, the class has failed on it already
		return nil
	}
	if _, ok := slices.BinarySearch(known, fragment); ok || err != nil {
		return err
	}
	fix := "link to a heading as GitHub spells it: in lower case, without punctuation, and with hyphens for spaces"
	if isLine {
		fix = "to link to a line of Markdown, put ?plain=1 before the #"
	}
	j.Report(problem.Problem{
		Path: file.Path, Line: link.Line, Fix: fix,
		Message: j.site.shown(to.file) + " has no heading " + phrase.Quote("#"+to.Fragment) +
			j.Suggest(fragment, known),
	})
	return nil
}

func (j *anchorJudge) fragments(name string) ([]string, error) {
	target, known := j.targets[name]
	if !known {
		anchors, err := j.site.anchors(name)
		target = linkTarget{slices.Clone(anchors), err}
		slices.Sort(target.fragments)
		j.targets[name] = target
	}
	return target.fragments, target.err
}
