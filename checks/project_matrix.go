package checks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/git"
	"github.com/coldstart/coldstart/shell"
)

// plantFault refuses a defect below a link, where the files are the real ones.
func plantFault(own *record.ProjectClass) string {
	for _, name := range slices.Sorted(maps.Keys(own.Plant)) {
		if record.AnyCovers(own.Link, name) {
			return "it plants " + record.Quote(name) + " below a `link`, which leads to the real project; plant it elsewhere"
		}
	}
	return ""
}

// runProjectMatrix tries each of the project's classes in one copy of the
// project. They can share it, since each must first pass in what the last left.
func runProjectMatrix(ctx context.Context, p *pass, classes []class) error {
	if len(classes) == 0 {
		return nil
	}
	var links []string
	for _, c := range classes {
		links = append(links, c.own.Link...)
	}
	copied, err := hermetic.Copy(ctx, p.tree.Root, links)
	if err != nil {
		return fmt.Errorf("copy the project: %w", err)
	}
	var errs []error
	for _, c := range classes {
		if err := tryInCopy(ctx, p, c, copied); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	if err := copied.Close(); err != nil {
		p.notef("the copy of the project is still in %s: %v", copied.Dir, err)
	}
	return errors.Join(errs...)
}

func tryInCopy(ctx context.Context, p *pass, c class, copied *hermetic.Project) (err error) {
	const linkFix = "if it needs ignored files, such as node_modules, list them under the class's `link`"
	cmd := shell.Command{Dir: copied.Dir, Unset: git.HookVariables(), Guards: []shell.Guard{{Root: p.tree.Root.Dir}}}

	p.progressf("running %s in a copy of the project", c.name)
	switch clean, err := runCommand(ctx, c.own, cmd); {
	case errors.Is(err, shell.ErrRecursion):
		return err
	case err != nil:
		return fmt.Errorf("in a copy of the project, %w; %s", err, linkFix)
	case clean.exit != 0:
		p.blame(c, "already fails in an unchanged copy of the project, so a planted defect would prove nothing",
			"clear its findings; "+linkFix, ending(clean.output))
		return nil
	}

	undo, err := copied.Plant(c.own.Plant)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, copied.Write(undo), copied.Stage(ctx)) }()
	if err := copied.Stage(ctx); err != nil {
		return err
	}
	p.progressf("running %s with its defect planted", c.name)
	planted, err := runCommand(ctx, c.own, cmd)
	if err != nil {
		return fmt.Errorf("with its defect planted, %w", err)
	}
	if planted.exit == 0 {
		p.blame(c, "cannot fail: it still passes with its defect planted",
			"make `run` exit 1 on that defect, or `plant` one that it catches", ending(planted.output))
	}
	return nil
}
