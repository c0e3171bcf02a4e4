package session

import (
	"context"
	"errors"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
)

// DecideOptions describe a decision.
type DecideOptions struct {
	Title, Why        string
	Paths, Supersedes []string
}

// Decided is the decision that was filed.
type Decided struct {
	Slug       string   `json:"slug"`
	File       string   `json:"file"`
	Supersedes []string `json:"supersedes"`
}

// Decide files a decision, dated today.
func Decide(ctx context.Context, root *store.Root, options DecideOptions) (Decided, error) {
	paths, err := glob.FromFlag("--path", options.Paths)
	if err != nil {
		return Decided{}, err
	}
	draft := record.DecisionDraft{
		Title: markdown.OneLine(options.Title), Date: record.DateOf(time.Now()),
		Paths: paths, Supersedes: lists.Union(lists.Trimmed(options.Supersedes), nil), Prose: why(options.Why),
	}
	if draft.Title == "" {
		return Decided{}, errors.New("a decision needs a title: `coldstart decide TITLE`")
	}
	elsewhere := existsElsewhere(ctx, root, layout.DecisionFile(layout.Slug(draft.Title)))
	decided := Decided{Supersedes: lists.OrEmpty(draft.Supersedes)}
	err = root.Update(ctx, func(w store.Writer) error {
		tree, err := record.Load(ctx, root)
		if err != nil {
			return err
		}
		slugs := make([]string, len(tree.Decisions))
		for i, decision := range tree.Decisions {
			slugs[i] = decision.Slug
		}
		for _, slug := range draft.Supersedes {
			if tree.Decision(slug) == nil {
				return problem.Unknown(layout.DecisionsDir, "decision", slug, slugs,
					"find its name with `coldstart search WORDS`")
			}
		}
		if header, _ := pointer.Live(root); header.Mode != record.Idle {
			draft.Section = header.Section
		}
		decided.Slug = freeSlug(draft.Title, slugs, elsewhere)
		decided.File = layout.DecisionFile(decided.Slug)
		change := store.Change{Path: decided.File, Content: draft.Bytes()}
		var files batch
		files.add(change, nil)
		tree.Apply(change)
		files.addMaps(tree)
		if files.err == nil {
			files.err = tree.Decision(decided.Slug).Problems.Err()
		}
		return files.write(w)
	})
	return decided, err
}

func why(reason string) frontmatter.Markdown {
	if prose := frontmatter.Paragraphs(reason); prose != "" {
		return "## Why\n\n" + prose
	}
	return ""
}
