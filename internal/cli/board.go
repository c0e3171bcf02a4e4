package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coldstart/coldstart/internal/boardpage"
	"github.com/coldstart/coldstart/internal/term"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/board"
)

func (a *app) boardVerb() *cobra.Command {
	var options boardOptions
	verb := &cobra.Command{
		Use: "board", Args: arguments(0, 0),
		Short: "Show where every section stands, on one screen",
		Long: "Shows the active section, then those that are taken by another worktree or branch, ready, blocked,\n" +
			"waiting or stubs, with their steps done. Finished work is counted, and named if it has exceptions or\n" +
			"no proof. As HTML it is one page that loads nothing, with the graph and the evidence. It writes nothing.",
		Example: "  coldstart board\n  coldstart board --ready --format json\n" +
			"  coldstart board --format html > board.html",
		RunE: a.onRoot(func(ctx context.Context, root *store.Root, _ []string) error {
			if a.format == "html" && options.ready {
				return errors.New("the page holds every section, and has a filter; leave out --ready")
			} else if a.format == "html" {
				return boardpage.Write(ctx, a.Stdout, root)
			}
			view, err := board.Read(ctx, root, options.ready)
			if err != nil {
				return err
			}
			return show(a, view, options.print)
		}),
	}
	verb.Flags().BoolVar(&options.ready, "ready", false, "list only the sections that can be started now")
	verb.Flags().BoolVar(&options.all, "all", false, "list every unfinished section, however many screens that takes")
	a.formatFlag(verb, "text", "json", "html")
	return verb
}

type boardOptions struct{ ready, all bool }

// The board's measures, in a terminal's columns and lines.
const (
	screenWidth   = 80
	screenHeight  = 24
	barWidth      = 10
	mostSlugWidth = 26 // that rows are aligned to; a longer slug pushes its row along
)

// A boardGroup is the sections of one column, and how many of them are shown.
type boardGroup struct {
	sections []board.Section
	shown    int
}

func (o boardOptions) print(p page, view board.View) {
	var groups []boardGroup
	for rest := view.Sections; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].Column == rest[0].Column {
			count++
		}
		groups, rest = append(groups, boardGroup{sections: rest[:count]}), rest[count:]
	}
	footer := o.footer(view)
	room := len(view.Sections)
	if free := screenHeight - len(groups) - len(footer); !o.all && room > free {
		room = free - 1
		hidden := phrase.Count(len(view.Sections)-room, "section")
		footer = append(footer, hidden+" did not fit; add --all to list them.")
	}
	shareRows(groups, room)

	layout := measureRows(groups)
	for _, group := range groups {
		fmt.Fprintln(p, group.heading(p))
		for _, section := range group.sections[:group.shown] {
			fmt.Fprintln(p, layout.row(p, section))
		}
	}
	for _, line := range footer {
		fmt.Fprintln(p, term.Truncate(term.Clean(p.spell(line)), screenWidth))
	}
}

// shareRows deals out the rows one at a time, so that no column crowds out another.
func shareRows(groups []boardGroup, rows int) {
	for i := 0; rows > 0; i = (i + 1) % len(groups) {
		if group := &groups[i]; group.shown < len(group.sections) {
			group.shown++
			rows--
		}
	}
}

func (g boardGroup) heading(p page) string {
	column := g.sections[0].Column
	name := p.Bold(strings.ToUpper(string(column[:1])) + string(column[1:]))
	switch {
	case column == board.Active:
		return name
	case g.shown < len(g.sections):
		return name + p.Dim(" ("+phrase.Number(g.shown)+" of "+phrase.Number(len(g.sections))+")")
	}
	return name + p.Dim(" ("+phrase.Number(g.shown)+")")
}

func (o boardOptions) footer(view board.View) []string {
	var lines []string
	finished := describeFinished(view.Finished)
	switch {
	case len(view.Sections) > 0:
	case o.ready:
		lines = append(lines, "No section is ready. `coldstart board` shows why.")
	case len(view.Malformed) == 0:
		lines = append(lines, "No section is open. `coldstart plan TITLE` adds one.")
	}
	if finished != "" && !o.ready {
		lines = append(lines, "Finished: "+finished)
	}
	if !o.ready {
		lines = append(lines, o.caveats(view.Caveats)...)
	}
	if len(view.Malformed) > 0 {
		const most = 3
		malformed := phrase.Count(len(view.Malformed), "malformed file")
		lines = append(lines, "Left out: "+malformed+"; run `coldstart verify`")
		for _, problem := range view.Malformed[:min(len(view.Malformed), most)] {
			lines = append(lines, "  "+problem.Place()+": "+problem.Message)
		}
	}
	for _, note := range view.Notes {
		lines = append(lines, "Note: "+note)
	}
	return lines
}

// caveats lists the work that is done with exceptions or without proof.
func (o boardOptions) caveats(caveats []board.Caveat) []string {
	const most = 3
	var lines []string
	for i, caveat := range caveats {
		if i == most && !o.all {
			return append(lines, "  and "+phrase.Number(len(caveats)-most)+" more like these; add --all to list them.")
		}
		if i == 0 {
			lines = append(lines, "To review, with `coldstart show SECTION`:")
		}
		lines = append(lines, "  "+caveat.Slug+"  work done "+caveat.Text)
	}
	return lines
}

func describeFinished(count board.FinishedCount) string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, phrase.Number(n)+" "+what)
		}
	}
	add(count.Done, "done")
	add(count.Imported, "imported (never verified)")
	add(count.Dropped, "dropped")
	return strings.Join(parts, ", ")
}

// A rowLayout holds the widths that align the rows shown.
type rowLayout struct{ steps, slug int }

func measureRows(groups []boardGroup) rowLayout {
	var layout rowLayout
	for _, group := range groups {
		for _, section := range group.sections[:group.shown] {
			layout.steps = max(layout.steps, len(stepsDone(section)))
			layout.slug = max(layout.slug, min(term.Width(term.Clean(section.Slug)), mostSlugWidth))
		}
	}
	return layout
}

// row gives its room to what the reader needs next: the whole slug, which `start`
// takes, and then why the section cannot go ahead. The title gets the rest.
func (l rowLayout) row(p page, section board.Section) string {
	filled := barFill(section)
	bar := p.Green(strings.Repeat("#", filled)) + p.Dim(strings.Repeat("-", barWidth-filled))
	row := fmt.Sprintf("  [%s] %*s", bar, l.steps, stepsDone(section))
	room := screenWidth - len("  [] ") - barWidth - l.steps
	add := func(text string, paint func(string) string) {
		if text != "" && room > len("  …") {
			text = term.Truncate(text, room-len("  "))
			row, room = row+"  "+paint(text), room-len("  ")-term.Width(text)
		}
	}
	slug, why := term.Clean(section.Slug), term.Clean(obstacles(section))
	slug = term.Pad(slug, l.slug)
	row, room = row+"  "+p.Cyan(slug), room-len("  ")-term.Width(slug)
	add(why, p.Yellow)
	add(term.Clean(section.Title), func(title string) string { return title })
	if section.Sessions > 1 {
		if place := fmt.Sprintf("session %d of %d", section.Session, section.Sessions); len("  "+place) <= room {
			add(place, p.Dim)
		}
	}
	return row
}

func stepsDone(section board.Section) string {
	return fmt.Sprintf("%d/%d", section.Ticked, section.Steps)
}

// barFill is empty only when no step is done, and full only when all are.
func barFill(section board.Section) int {
	if section.Ticked == 0 {
		return 0
	}
	return max(barWidth*section.Ticked/section.Steps, 1)
}

func obstacles(section board.Section) string {
	var parts []string
	if len(section.TakenBy) > 0 {
		names := slices.Clone(section.TakenBy)
		for i, dir := range names {
			if filepath.IsAbs(dir) {
				names[i] = filepath.Base(dir)
			}
		}
		parts = append(parts, "taken by "+phrase.List(names, 2))
	}
	if len(section.Blockers) > 0 {
		parts = append(parts, "blocked: "+strings.Join(section.Blockers, "; "))
	}
	if len(section.Lacks) > 0 {
		parts = append(parts, "lacks "+phrase.List(section.Lacks, len(section.Lacks)))
	}
	if len(section.Waits) > 0 {
		parts = append(parts, "needs "+phrase.List(section.Waits, 2))
	}
	return strings.Join(parts, "; ")
}
