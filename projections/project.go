package projections

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/shell"
)

// firstShellCode is the lowest exit code with which a shell speaks for itself:
// it could not run the command, or a signal ended it.
const firstShellCode = 126

// Generate runs one of the generators of config.yaml, and returns what it
// printed. It must not be called with the lock held.
//
// A generator that says it failed, or whose output may not be written, is the
// tree's fault, and gives a problem.List. Any other failure is not: it
// was not found, timed out, was killed or called Coldstart back.
func Generate(ctx context.Context, root *store.Root, projection record.ProjectProjection) (File, error) {
	if err := checkDestination(root, projection.File); err != nil {
		return File{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &boundedOutput{content: []byte{}, stop: stop}, &shell.Tail{Limit: 1 << 10}
	generator := problem.Problem{
		Path: layout.ConfigFile, Line: projection.Line, Message: "the generator of " + projection.File,
	}
	refuse := func(what, fix string) (File, error) {
		generator.Message, generator.Fix, generator.Detail = generator.Message+" "+what, fix, stderr.String()
		return File{}, problem.List{generator}
	}
	broke := func(err error) (File, error) {
		return File{}, fmt.Errorf("%s: %s %w", generator.Place(), generator.Message, err)
	}

	before := stampOf(root, projection.File)
	exit, err := shell.Command{
		Line: projection.Run, Dir: root.Dir, Timeout: projection.Timeout,
		Stdout: stdout, Stderr: stderr, Guards: []shell.Guard{{Root: root.Dir}},
	}.Run(ctx)
	switch {
	case stdout.overflowed:
		return refuse(fmt.Sprintf("printed more than the limit of %d MiB", store.MaxGeneratedBytes>>20),
			"make it print less")
	case errors.Is(err, shell.ErrTimeout):
		return broke(fmt.Errorf("%w; make it faster, or give it a longer `timeout`", err))
	case err != nil:
		return broke(err)
	case exit >= firstShellCode:
		return broke(fmt.Errorf("could not run (exit %d); check that its command is installed%s", exit,
			stderrLines(stderr)))
	case exit != 0:
		return refuse(fmt.Sprintf("exited %d", exit),
			"make "+phrase.Quote(projection.Run)+" succeed, then run `coldstart regenerate`")
	case stampOf(root, projection.File) != before && !holds(root, projection.File, stdout.content):
		return refuse("wrote the file itself, and printed nothing or something else",
			"make it print the file's content instead")
	case len(stdout.content) == 0 && before.size > 0:
		return refuse("printed nothing, which would empty the file",
			"make it print the file's content; or, if that is now nothing, delete the file and "+
				"run `coldstart regenerate`")
	}
	return File{Path: projection.File, Content: stdout.content}, nil
}

// A stamp changes when a file is written, even with the bytes that it had.
// A missing file has the zero stamp.
type stamp struct{ size, modified int64 }

func stampOf(root *store.Root, name string) stamp {
	info, err := root.Stat(name)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func holds(root *store.Root, name string, content []byte) bool {
	present, err := root.ReadUpTo(name, store.MaxGeneratedBytes)
	return err == nil && sameContent(present, content)
}

// checkDestination follows the links that reading the config could not.
func checkDestination(root *store.Root, name string) error {
	target, err := root.Resolve(name)
	if err != nil {
		return err
	}
	if top, _, _ := strings.Cut(strings.ToLower(target), "/"); top == layout.Dir || top == ".git" {
		return problem.Refuse(name, 0, "a symbolic link leads into "+top,
			"replace the link with a plain file or folder")
	}
	return nil
}

func stderrLines(stderr *shell.Tail) string {
	if text := stderr.String(); text != "" {
		return "\n" + text
	}
	return ""
}

// A boundedOutput keeps what a command prints, and stops one that prints too much.
type boundedOutput struct {
	content    []byte
	overflowed bool
	stop       func()
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(b.content)+len(p) > store.MaxGeneratedBytes {
		b.overflowed = true
		b.stop()
		return 0, errors.New("too much output")
	}
	b.content = append(b.content, p...)
	return len(p), nil
}
