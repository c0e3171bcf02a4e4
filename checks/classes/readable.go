package classes

import (
	"iter"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// requireText reports whether a file was read as text. If it should have been and was not, the class fails.
func requireText(p *checks.Pass, file *record.File) bool {
	switch {
	case file.Undecodable != nil:
		p.CannotJudge(*file.Undecodable)
	case file.Irregular != nil && layout.IsMarkdown(file.Path):
		p.CannotJudge(*file.Irregular)
	default:
		return file.IsText
	}
	return false
}

// pages yields the Markdown files, and fails on those that cannot be read as text.
func pages(p *checks.Pass) iter.Seq[*record.File] {
	return func(yield func(*record.File) bool) {
		assets := 0
		for _, file := range p.Tree.Files {
			switch {
			case !layout.IsMarkdown(file.Path):
			case requireText(p, file):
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

// requireRegistry fails the class where text may have gone unread: in a harness
// root, only the registry says which files besides Markdown are text.
func requireRegistry(p *checks.Pass) {
	if p.Tree.Config.Shape == record.Harness {
		p.RequireValid(p.Tree.Registry.Source)
	}
}
