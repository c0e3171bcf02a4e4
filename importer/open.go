package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// openSource finds a tool's files at the path that the user named, or else in the project.
func openSource(ctx context.Context, project *store.Root, tool *tool, options Options) (*source, error) {
	s := &source{
		tool: tool, project: project, report: newReport(tool, options.DryRun), now: options.Now,
		documents: make(map[string]*document),
	}
	named := cmp.Or(options.Dir, project.Dir)
	if info, err := os.Stat(named); err != nil {
		return nil, fmt.Errorf("open the source: %w", err)
	} else if !info.IsDir() {
		return s, s.open(ctx, named)
	}
	holder, err := store.Open(named)
	if err != nil {
		return nil, err
	}
	defer holder.Close() //nolint:errcheck // read only
	place, err := tool.findIn(holder, project)
	if err != nil {
		return nil, err
	}
	ignored, err := holder.Ignored(ctx)
	if err == nil {
		err = s.open(ctx, filepath.Join(named, filepath.FromSlash(place)))
	}
	if err == nil {
		s.leaveIgnored(holder, ignored)
	}
	return s, err
}

// findIn returns the tool's place in a folder, or "." if the folder is that place. It
// follows no link out of the folder, since whoever wrote that project chose the link.
func (t *tool) findIn(holder, project *store.Root) (string, error) {
	isNamesake := func(place string) bool { return path.Base(place) == filepath.Base(holder.Dir) }
	if holder.Dir != project.Dir && slices.ContainsFunc(t.places, isNamesake) {
		return ".", nil
	}
	places := t.places
	if t.configured != nil {
		if place := glob.Clean(t.configured(holder)); place != "." {
			places = slices.Concat([]string{place}, places)
		}
	}
	for _, place := range places {
		if holder.Dir != project.Dir { // .kiro leads to .kiro/specs
			place = strings.TrimPrefix(place, filepath.Base(holder.Dir)+"/")
		}
		if _, err := holder.Stat(place); !errors.Is(err, fs.ErrNotExist) {
			return place, err
		}
	}
	if ospath.Holds(holder.Dir, project.Dir) {
		return "", problem.Refuse(places[0], 0,
			"there is nothing of "+t.name+" here; looked for "+phrase.List(places, 4),
			"say where it is, as in `coldstart import "+t.kind+" PATH`")
	}
	return ".", nil
}

// open takes a folder or a file for the source, and lists it.
func (s *source) open(ctx context.Context, dir string) (err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		if !s.tool.takesFile {
			return fmt.Errorf("%s is a file; name the folder that holds %s", dir, s.tool.expects)
		}
		dir, s.only = filepath.Dir(dir), filepath.Base(dir)
	}
	if s.root, err = store.Open(dir); err != nil {
		return err
	}
	relative := ospath.Below(s.project.Dir, s.root.Dir)
	inProject := relative != ""
	s.shown, s.origin = relative, relative
	if !inProject {
		s.shown = filepath.ToSlash(filepath.Clean(dir))
		s.origin = path.Join("...", filepath.Base(filepath.Dir(s.root.Dir)), filepath.Base(s.root.Dir))
	}
	s.report.Source = s.show(s.only)
	switch {
	case inProject && layout.InRecord(s.shown):
		err = fmt.Errorf("%s is part of the record; name a folder outside %s", s.shown, layout.Dir)
	case s.only != "":
		s.files = []string{s.only}
	default:
		err = s.list(ctx, ".")
		slices.Sort(s.files)
	}
	if err != nil {
		return errors.Join(err, s.root.Close())
	}
	return nil
}

func (s *source) list(ctx context.Context, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := s.root.List(dir)
	if err != nil && dir == "." {
		return err
	} else if err != nil {
		s.malformed(dir, err)
	}
	for _, entry := range entries {
		switch name, base := path.Join(dir, entry.Name()), entry.Name(); {
		case strings.HasPrefix(base, ".") && (base != openSpecMetadata || s.tool.kind != "openspec"):
			s.leaveOut(name, 0, "hidden")
		case entry.IsDir():
			if err := s.list(ctx, name); err != nil {
				return err
			}
		// Without its tasks, a work would be imported for good as one that has none.
		case !entry.Type().IsRegular() && !holdsTasks(base):
			s.leaveOut(name, 0, "a symbolic link or special file, which is not followed")
		case slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}, base):
			s.leaveOut(name, 0, "instructions that agents would go on obeying")
		default:
			s.files = append(s.files, name)
		}
		if len(s.files) > store.MaxFiles {
			return problem.Refuse(s.shown, 0,
				"the folder holds more than the limit of "+phrase.Count(store.MaxFiles, "file"), "import a part of it")
		}
	}
	return nil
}

func holdsTasks(name string) bool {
	return slices.Contains([]string{"tasks.md", "tasks.json", "issues.jsonl"}, strings.ToLower(path.Base(name)))
}

// leaveIgnored sets aside what git ignores below the holder, since a copy in the record would be committed.
func (s *source) leaveIgnored(holder *store.Root, ignored store.Ignored) {
	folder := ospath.Below(holder.Dir, s.root.Dir)
	isIgnored := func(name string) bool {
		target, err := s.root.Resolve(name)
		return ignored.Has(path.Join(folder, name)) || err == nil && ignored.Has(path.Join(folder, target))
	}
	// A rule such as `specs/**` leaves nothing of a folder. Whoever names that folder asks for its plans.
	asked := folder == "." && s.only == "" && holder.Dir != s.project.Dir &&
		!slices.ContainsFunc(s.files, func(name string) bool { return !isIgnored(name) })
	var reported string
	s.files = slices.DeleteFunc(s.files, func(name string) bool {
		isPlan := layout.IsMarkdown(name) || holdsTasks(name) || path.Base(name) == openSpecMetadata
		if !isIgnored(name) || asked && isPlan {
			return false
		}
		s.ignored = append(s.ignored, name)
		if outermost := ospath.Below(folder, ignored.Outermost(path.Join(folder, name))); outermost != "" && !asked {
			name = outermost
		}
		if name != reported {
			s.leaveOut(name, 0, "git ignores it")
		}
		reported = name
		return true
	})
}
