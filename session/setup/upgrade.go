package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
	"github.com/coldstart/coldstart/session/history"
	"github.com/coldstart/coldstart/session/pointer"
)

// upgrade brings a record to the present format, and refreshes the shipped texts
// that the user has not edited. It rewrites no record. The format is written last,
// and each step sees whether it is done, so that it can be run again after a kill.
func (r *Initialized) upgrade(ctx context.Context, root *store.Root, w *store.Writer) error {
	tree, err := record.Load(ctx, root)
	if err != nil {
		return err
	}
	outdated, files := tree.Config.Format < record.Format, refreshedTexts(tree)
	if outdated {
		files = slices.Concat(files, recordsOfDrops(tree), completedRegistry(tree), completedIgnores(root))
	}
	tracked, err := wronglyTracked(ctx, root, outdated)
	if err != nil {
		return err
	}
	losesPointer := outdated || slices.Contains(tracked, layout.PointerFile)
	if err := tree.Pointer.Problems.Err(); err != nil && losesPointer {
		return err
	}
	if err := r.write(w, files...); err != nil {
		return err
	}
	if losesPointer {
		if err := r.saveHandoff(ctx, tree, w); err != nil {
			return err
		}
	}
	if repo, ok := root.Git(); ok && w != nil && len(tracked) > 0 {
		if err := repo.Untrack(ctx, tracked); err != nil {
			return err
		}
	}
	if r.Untracked = tracked; !outdated {
		return nil
	}
	if w != nil {
		err = record.SetFormat(*w)
	}
	r.Upgraded, r.Written = err == nil, append(r.Written, layout.ConfigFile)
	return err
}

// wronglyTracked returns the files that each checkout should make for itself, and that git tracks.
// After the upgrade, a merge with a branch that was begun before it brings them back.
func wronglyTracked(ctx context.Context, root *store.Root, outdated bool) ([]string, error) {
	repo, ok := root.Git()
	if !ok {
		return nil, nil
	}
	ignores := ignoreLines(root)
	names := slices.DeleteFunc([]string{layout.PointerFile, layout.SectionsMap, layout.DecisionsMap},
		func(name string) bool {
			return !outdated && !slices.Contains(ignores, strings.TrimPrefix(name, layout.Dir))
		})
	tracked, err := repo.Tracked(ctx, names...)
	return slices.Compact(tracked), err // a file in conflict is listed once for each side
}

func ignoreLines(root *store.Root) []string {
	text, _ := root.ReadText(layout.IgnoreFile) // format 1 has none
	return strings.Split(string(text), "\n")
}

// refreshedTexts returns the core, rules and capabilities that are still as a release
// shipped them. A record of an earlier format also gets the rules that are new since.
func refreshedTexts(tree *record.Tree) []store.Change {
	shipped := []store.Change{{Path: layout.CoreFile, Content: library.Core()}}
	for _, rule := range library.Rules() {
		shipped = append(shipped, store.Change{Path: layout.RuleFile(rule.Name), Content: rule.Content})
	}
	for _, capability := range library.Capabilities() {
		shipped = append(shipped, store.Change{Path: layout.SkillFile(capability.Name), Content: capability.Content})
	}
	return slices.DeleteFunc(shipped, func(file store.Change) bool {
		earlier := releasedText(strings.TrimPrefix(file.Path, layout.Dir+"/"))
		if tree.File(file.Path) == nil {
			return earlier != "" || tree.Config.Format == record.Format
		}
		present, err := tree.Root.ReadText(file.Path)
		return err != nil || store.Digest(present) != earlier || bytes.Equal(present, file.Content)
	})
}

// releasedText returns the digest of a text as format 1 shipped it, or nothing if it had none of that name.
func releasedText(name string) string {
	return map[string]string{
		"CORE.md":                        "d0c33cd5cb46c181e4de",
		"dock/coldstart/SKILL.md":        "5391bae9991a9616fd3c",
		"dock/coldstart-close/SKILL.md":  "387bc43a34f45cac7ea0",
		"dock/coldstart-decide/SKILL.md": "10bf69ecab10e57cd427",
		"dock/coldstart-look/SKILL.md":   "e1dee9d40973df286f72",
		"dock/coldstart-plan/SKILL.md":   "b41c3b6acde06e51db41",
		"dock/go/SKILL.md":               "cc5c4d379cbde53bb516",
		"rules/no-close-edits.md":        "39d500a84be7f7ce1490",
		"rules/no-env-reads.md":          "c99a7d2f6a05b1a943f6",
		"rules/no-force-push.md":         "9c39fb4cf99ff34456c0",
		"rules/no-map-edits.md":          "de732a342b3757967795",
	}[name]
}

// recordsOfDrops gives a record to each session that was dropped by hand, as format 1 allowed.
func recordsOfDrops(tree *record.Tree) []store.Change {
	var files []store.Change
	for _, plan := range tree.Cards {
		section := history.In(tree, plan.Slug)
		for _, session := range plan.Sessions {
			if len(plan.Problems) == 0 && session.Status == card.StatusDropped && section.Ending(session) == nil {
				entry := section.NewRecord(record.Dropped, session, "")
				entry.Origin = "format 1, by hand"
				file, _ := entry.File() // so small a record always encodes
				files = append(files, file)
			}
		}
	}
	return files
}

// completedRegistry adds the rows for the files that format 2 brings, unless a row of the user's covers them.
func completedRegistry(tree *record.Tree) []store.Change {
	var rows []string
	for _, row := range projections.Format2Rows() {
		pattern, _, _ := strings.Cut(row, "\t")
		if known := tree.Registry.Classify(strings.ReplaceAll(pattern, "*", "a")); known == nil || known.Line == 0 {
			rows = append(rows, row)
		}
	}
	return withLines(tree.Root, layout.RegistryFile, rows)
}

func completedIgnores(root *store.Root) []store.Change {
	wanted := strings.Split(strings.TrimSpace(projections.Ignores), "\n")
	return withLines(root, layout.IgnoreFile, lists.Missing(ignoreLines(root), wanted))
}

// withLines returns the change that adds lines to the end of a file, if there are any.
func withLines(root *store.Root, name string, lines []string) []store.Change {
	if len(lines) == 0 {
		return nil
	}
	raw, _ := root.Read(name) // one that cannot be read cannot be written either, and the write says why
	editor := textfile.NewEditor(raw)
	editor.InsertAfter(editor.Count(), lines...)
	return []store.Change{{Path: name, Content: editor.Bytes()}}
}

// saveHandoff files all that only the pointer holds, since git is about to forget it.
func (r *Initialized) saveHandoff(ctx context.Context, tree *record.Tree, w *store.Writer) error {
	here, err := pointer.Locate(ctx, tree.Root)
	if err != nil {
		return err
	}
	files := noteOf(tree, tree.Pointer.Text())
	if old := tree.Pointer.Handoff; here.Section == nil {
		words := strings.Join(append([]string{old.Next}, old.Blockers...), "\n\n")
		files = append(files, noteOf(tree, string(frontmatter.Paragraphs(words)))...)
	}
	if here.Section != nil && (here.Chosen && !isFiled(here) || here.Unsaved()) {
		outcome := record.Planned
		if here.Section.LastPause(here.Session) != nil || here.Session != here.Section.FirstOpen() {
			outcome = record.Paused
		}
		entry := here.Section.NewRecord(outcome, here.Session, here.Branch)
		entry.Handoff, entry.Seen = here.Handoff, here.Section.Seen(here.Session)
		file, err := entry.File()
		if err != nil {
			return err
		}
		files, here.Section = append(files, file), here.Section.With(entry)
	}
	if w != nil && here.Fault == nil {
		if tree.Pointer.Checkout == "" && declaredMode(tree.Root) != here.Mode {
			here.Mode = record.Idle
		}
		file, err := here.File(*w)
		if err != nil {
			return err
		}
		files = append(files, record.WithoutText(file))
	}
	return r.write(w, files...)
}

// declaredMode returns the mode of a format 1 checkout. Its header's held only where the two agreed.
func declaredMode(root *store.Root) record.Mode {
	var declared struct {
		Mode record.Mode `json:"mode"`
	}
	content, _ := root.Read(layout.LocalDir + "/checkout.json")
	_ = json.Unmarshal(content, &declared) // a missing or damaged file declares nothing
	return declared.Mode
}

func isFiled(here *pointer.Position) bool {
	isNew := func(head *record.Close) bool { return head.Format > 1 }
	return slices.ContainsFunc(here.Section.Heads(here.Session), isNew)
}

// noteOf returns the note that takes over text from the pointer, unless there is none, or it is filed already.
func noteOf(tree *record.Tree, text string) []store.Change {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	name := layout.NoteFile("progress-" + store.Digest([]byte(text))[:4])
	if tree.File(name) != nil {
		return nil
	}
	// The note lies one folder further down.
	body := markdown.Parse([]byte(text+"\n"), 1).Relink(func(link markdown.Link) (string, bool) {
		to, relative := markdown.ParseAddress(link.Target)
		if !relative || to.Path == "" || path.IsAbs(to.Path) {
			return link.Target, true
		}
		to.Path = "../" + to.Path
		return to.String(), true
	})
	header := "---\ndate: " + string(record.DateOf(time.Now())) + "\n---\n\n"
	return []store.Change{{Path: name, Content: []byte(header + body)}}
}
