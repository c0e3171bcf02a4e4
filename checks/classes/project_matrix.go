package classes

import (
	"context"
	"errors"
	"fmt"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/shell"
)

// runProjectMatrix tries each of the project's classes, however many break.
func runProjectMatrix(ctx context.Context, p *checks.Pass, classes []checks.Class) error {
	var errs []error
	for _, c := range classes {
		if err := tryInCopy(ctx, p, c); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.Name, err))
		}
	}
	return errors.Join(errs...)
}

// tryInCopy gives a class a copy of its own, because what a command makes of a
// planted defect, such as generated code, would outlast the defect.
func tryInCopy(ctx context.Context, p *checks.Pass, c checks.Class) error {
	copied, err := hermetic.Copy(ctx, p.Tree.Root, c.Own.Link)
	if err != nil {
		return fmt.Errorf("copy the project: %w", err)
	}
	defer func() {
		if err := copied.Close(); err != nil {
			p.Notef("a copy of the project is still in %s: %v", copied.Dir, err)
		}
	}()
	const linkFix = "if it needs ignored files, such as node_modules, list them under the class's `link`"
	cmd := shell.Command{Dir: copied.Dir, Guards: []shell.Guard{{Root: p.Tree.Root.Dir}}}

	p.Progressf("running %s in a copy of the project", c.Name)
	switch clean, err := runCommand(ctx, c.Own, cmd); {
	case errors.Is(err, shell.ErrRecursion), ctx.Err() != nil:
		return err
	case err != nil:
		return fmt.Errorf("in a copy of the project, %w; %s", err, linkFix)
	case clean.exit != 0:
		reportClass(p, c, "already fails in an unchanged copy of the project, so a planted defect would prove nothing",
			"clear its findings; "+linkFix, outputTail(clean.output))
		return nil
	}

	if err := copied.Write(c.Own.Plant); err != nil {
		return fmt.Errorf("%w; under `plant`, name files that are inside the project", err)
	}
	if err := copied.Stage(ctx); err != nil {
		return err
	}
	p.Progressf("running %s with its defect planted", c.Name)
	planted, err := runCommand(ctx, c.Own, cmd)
	if err != nil {
		return fmt.Errorf("with its defect planted, %w", err)
	}
	if planted.exit == 0 {
		reportClass(p, c, "cannot fail: it still passes with its defect planted",
			"make `run` exit 1 on that defect, or `plant` one that it catches", outputTail(planted.output))
	}
	return nil
}
