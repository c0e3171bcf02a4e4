package session

import (
	"context"
	"errors"
	"time"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/session/pointer"
)

// Noted is the note that was filed.
type Noted struct {
	Slug    string   `json:"slug"`
	File    string   `json:"file"`
	Section string   `json:"section"`
	Paths   []string `json:"paths"`
}

// Note files something that was learned, for later sessions of this section and for work on the paths.
func Note(ctx context.Context, root *store.Root, text string, paths []string) (Noted, error) {
	paths, err := glob.FromFlag("--path", paths)
	if err != nil {
		return Noted{}, err
	}
	draft := record.NewNote(text, time.Now())
	if draft.Paths = paths; draft.Title == "" {
		return Noted{}, errors.New("a note needs words: `coldstart note TEXT`")
	}
	var noted Noted
	err = root.Update(ctx, func(w store.Writer) error {
		draft.Section = noteSection(ctx, root)
		file, err := draft.File()
		if err == nil {
			err = w.WriteAll(file)
		}
		_, slug := layout.RoleOf(file.Path)
		noted = Noted{slug, file.Path, draft.Section, lists.OrEmpty(paths)}
		return err
	})
	return noted, err
}

// noteSection returns the section that a new note belongs to, if any: the active one,
// unless no work was begun on it. A note is worth filing even while the pointer is broken.
func noteSection(ctx context.Context, root *store.Root) string {
	here, err := pointer.Locate(ctx, root)
	if err != nil || here.Section == nil {
		return ""
	} else if here.Mode == record.Idle && (!here.Chosen || len(here.Section.Records) == 0) {
		return ""
	}
	return here.Slug()
}
