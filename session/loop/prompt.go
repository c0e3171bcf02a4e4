package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/session"
	"github.com/coldstart/coldstart/shell"
)

// The bytes that parts of a prompt may take.
const (
	notesBytes   = 2000
	refusalBytes = 6000
)

// instructions end every prompt. The way to give up is spelled out, since a model that has one cheats far less.
const instructions = "Do this one session, then stop. Nobody is watching, so ask nothing.\n" +
	"- Read the card and the files after `Read:`. Change only what the card's Changes cover.\n" +
	"- Tick each step as you finish it, and try your work with `coldstart close SECTION`. You need not commit.\n" +
	"- Afterwards your files are judged in a new checkout, by the card and the config as they were before you\n" +
	"  began. Waivers, eased terms and files that git ignores count for nothing there.\n" +
	"- File each trap with `coldstart note \"...\"`, and other work with `coldstart plan \"Title\" --later`.\n" +
	"- If you cannot finish honestly, or a check seems wrong, give up. That is a good end, and a person will\n" +
	"  take over: `coldstart pause SECTION --blocker \"what stops you\" --next \"what to try\"`"

// prompt returns the agent's standard input, from the prepared worktree.
func (j *job) prompt(ctx context.Context) (string, error) {
	spell := func(text string) string { return projections.Respell(text, j.config) }
	announcement, err := session.Look(ctx, j.worktree)
	if err != nil {
		return "", err
	}
	announcement.Next, announcement.TakenBy = cmp.Or(j.state.Handoff.Next, announcement.Next), nil
	if announcement.Next == "" && j.state.Refusal != "" { // every step is ticked, but the session is not done
		announcement.Next = "Fix the problems that are listed below"
	}
	announcement.Reading = lists.Union(j.state.Handoff.Reading, announcement.Reading)
	parts := []string{strings.Join(announcement.Lines(spell), "\n"), j.notes(announcement.Reading)}
	if j.state.AgentTrouble != "" {
		parts = append(parts, "In the last attempt, the agent "+j.state.AgentTrouble)
	}
	if len(j.state.Undone) > 0 {
		undone := phrase.List(j.state.Undone, mostNamed)
		parts = append(parts, "Your changes to these files were undone, since they belong to the plan: "+undone)
	}
	if j.state.Refusal != "" {
		parts = append(parts, "The work so far is in place, and was refused:\n"+spell(j.state.Refusal))
	}
	parts = append(parts, strings.ReplaceAll(spell(instructions), "SECTION", phrase.ShellWord(j.slug)))
	return strings.Join(lists.Trimmed(parts), "\n\n") + "\n", nil
}

// notes quotes the notes of a reading list, as far as there is room. The list names the rest.
func (j *job) notes(reading []string) string {
	var quoted strings.Builder
	for _, name := range reading {
		if role, _ := layout.RoleOf(name); role != layout.NoteRole {
			continue
		}
		text, _ := j.worktree.ReadText(name) // verification reports one that is damaged
		_, body, _ := strings.Cut("\n"+string(text), "\n# ")
		if title, prose, _ := strings.Cut(body, "\n\n"); strings.HasPrefix(prose, title) { // its first words
			body = prose
		}
		line := "\n- " + strings.Join(strings.Fields(body), " ")
		if body != "" && quoted.Len()+len(line) <= notesBytes {
			quoted.WriteString(line)
		}
	}
	if quoted.Len() == 0 {
		return ""
	}
	return "Earlier sessions noted:" + quoted.String()
}

// formatRefusals lists refusals for the agent. A remedy's waiver is left out, since that is not the agent's to give.
func formatRefusals(refusals problem.List) string {
	var text strings.Builder
	for i, refusal := range refusals {
		if text.Len() > refusalBytes {
			fmt.Fprintf(&text, "- and %d more\n", len(refusals)-i)
			break
		}
		fmt.Fprintf(&text, "- %s: %s\n", refusal.Place(), refusal.Message)
		for line := range strings.Lines(refusal.Detail) {
			fmt.Fprintf(&text, "    %s\n", strings.TrimSuffix(line, "\n"))
		}
		if fix := withoutWaiver(refusal.Fix); fix != "" {
			fmt.Fprintf(&text, "  fix: %s\n", fix)
		}
	}
	return text.String()
}

func withoutWaiver(fix string) string {
	if !strings.Contains(fix, " WHY`") {
		return fix
	}
	fix, _, _ = strings.Cut(fix, "; if ")
	fix, _, _ = strings.Cut(fix, ", or say why")
	return fix
}

// allowedCommands returns the commands that an agent may run for a session: its checks, and Coldstart's everyday verbs.
func (r *runner) allowedCommands(planned *card.Session) []string {
	var commands []string
	for _, check := range planned.Checks {
		if check.Kind != card.CommandCheck {
			continue
		}
		// A host judges each command of a line by itself.
		parts, _ := shell.Words(check.Text) // one that does not parse can only fail
		if len(parts) == 1 {
			commands = append(commands, check.Text)
		}
		for _, words := range parts {
			for i, word := range words {
				words[i] = phrase.ShellWord(word)
			}
			commands = append(commands, strings.Join(words, " "))
		}
	}
	for _, verb := range []string{
		"look", "start", "note", "decide", "plan", "pause", "close",
		"board", "show", "search", "verify", "verifystrict", "regenerate",
	} {
		commands = append(commands, r.config.Command+" "+verb)
	}
	return lists.Union(commands, nil)
}
