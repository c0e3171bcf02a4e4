package classes

import (
	"iter"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// legible is sound for a class that needs only a file's text.
func legible(p *checks.Pass, file *record.File) bool {
	switch {
	case file.Undecodable != nil:
		p.Unjudged(*file.Undecodable)
	case file.Irregular != nil && layout.IsMarkdown(file.Path):
		p.Unjudged(*file.Irregular)
	default:
		return file.IsText
	}
	return false
}

// pages yields the Markdown files, and fails on those that are not legible.
func pages(p *checks.Pass) iter.Seq[*record.File] {
	return func(yield func(*record.File) bool) {
		assets := 0
		for _, file := range p.Tree.Files {
			switch {
			case !layout.IsMarkdown(file.Path):
			case legible(p, file):
				if !yield(file) {
					return
				}
			case file.Row != nil && file.Row.Kind == record.AssetKind && !layout.IsMap(file.Path):
				assets++
			}
		}
		if assets > 0 {
			p.Notef("%s of the kind %s not read", phrase.Count(assets, "Markdown file"), record.AssetKind)
		}
	}
}

// needsEveryText fails the class where text may have gone unread: in a harness
// root, only the registry says which files besides Markdown are text.
func needsEveryText(p *checks.Pass) {
	if p.Tree.Config.Shape == record.Harness {
		p.Sound(p.Tree.Registry.Source)
	}
}
