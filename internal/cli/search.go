package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/search"
)

func (a *app) searchVerb() *cobra.Command {
	var query search.Query
	verb := &cobra.Command{
		Use: "search [WORDS...]", Args: cobra.ArbitraryArgs, ValidArgsFunction: cobra.NoFileCompletions,
		Short: "Find cards, decisions, notes and handoffs, best first",
		Long: "Lists the cards, decisions, handoffs and notes that hold every word, whatever its case or\n" +
			"accents. With --path, it lists the sessions that changed that file, and what was decided, noted or\n" +
			"planned about it. It keeps no index and writes nothing.",
		Example: "  coldstart search rate limit\n  coldstart search --path server/router.go",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, args []string) error {
			query.Words = strings.Join(args, " ")
			matches, err := search.Run(ctx, root, query)
			if err != nil {
				return err
			}
			return show(a, matches, printMatches)
		}),
	}
	textFlag(verb, &query.Path, "path", "only what is about this file, folder or glob, as a `PATH` from the root")
	verb.Flags().IntVar(&query.Limit, "limit", 20, "list at most `N` matches")
	a.formatFlag(verb)
	return verb
}

func printMatches(p page, matches search.Matches) {
	const titleWidth, textWidth = 50, 100
	for _, hit := range matches.Hits {
		text := term.Clean(hit.Title)
		if hit.Text != "" && text != "" {
			text = term.Truncate(text, titleWidth) + ": "
		}
		text = term.Truncate(text+term.Clean(hit.Text), textWidth)
		fmt.Fprintln(p, p.Bold(term.Clean(problem.Place(hit.Path, hit.Line)))+":", hitLabel(p, hit), text)
	}
	switch more := matches.Total - len(matches.Hits); {
	case matches.Total == 0:
		p.say("No match.")
	case more > 0:
		p.say("… and ", phrase.Number(more), " more; add a word, or raise --limit.")
	}
	if count := len(matches.Unsearched); count > 0 {
		p.say("Not searched: ", matches.Unsearched[0].Path, moreFiles(count-1), "; run `coldstart verify`")
	}
	if count := len(matches.Unlisted); count > 0 {
		first := matches.Unlisted[0]
		p.say("May be missing: ", first.Message, " (", first.Path, moreFiles(count-1), ").")
	}
}

func moreFiles(count int) string {
	if count == 0 {
		return ""
	}
	return " and " + phrase.Count(count, "other file")
}

// hitLabel gives the kind and, unless it is the usual one, the status.
func hitLabel(p page, hit search.Hit) string {
	switch {
	case hit.Caveats != "" && hit.Status == string(record.Done):
		hit.Status += " " + hit.Caveats
	case hit.Caveats != "":
		hit.Status += ", work done " + hit.Caveats
	case hit.Status == "", hit.Status == string(card.StatusOpen), hit.Status == string(record.Accepted):
		return p.Cyan("[" + string(hit.Kind) + "]")
	case hit.Status == string(record.Superseded) && len(hit.SupersededBy) > 0:
		hit.Status += " by " + term.Clean(phrase.List(hit.SupersededBy, 2))
	}
	return p.Yellow("[" + string(hit.Kind) + ", " + hit.Status + "]")
}
