package projections

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/shell"
)

// Project runs the generators of config.yaml, in order, and returns the files of
// those that succeeded, whatever became of the others. It needs neither the
// lock nor a loaded tree, and must not be called with the lock held.
//
// A generator that says it failed, or whose file may not be written, is the
// tree's fault. One that gives no answer to trust is not: it was not found,
// timed out, was killed or called Coldstart back. The error is Problems only if
// every failure is of the first kind.
func Project(ctx context.Context, root *record.Root, config record.Config) ([]File, error) {
	var files []File
	var problems record.Problems
	var broken []error
	for _, projection := range config.Projections {
		content, err := generate(ctx, root, projection)
		switch faults := record.AsProblems(err); {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case faults != nil:
			problems = append(problems, faults...)
		case err != nil:
			broken = append(broken, fmt.Errorf("%s:%d: the generator of %s %w", record.ConfigFile, projection.Line, projection.File, err))
		default:
			files = append(files, File{Path: projection.File, Content: content})
		}
	}
	if broken == nil {
		return files, problems.Err()
	}
	for _, problem := range problems {
		broken = append(broken, errors.New(problem.String()))
	}
	return files, errors.Join(broken...)
}

// firstShellCode is the lowest exit code with which a shell speaks for itself:
// it could not run the command, or a signal ended it.
const firstShellCode = 126

func generate(ctx context.Context, root *record.Root, projection record.ProjectProjection) ([]byte, error) {
	if err := checkDestination(root, projection.File); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &boundedOutput{content: []byte{}, stop: stop}, &shell.Tail{Limit: 1 << 10}
	refuse := func(what, fix string) error {
		return record.Problems{{
			Path: record.ConfigFile, Line: projection.Line,
			Message: "the generator of " + projection.File + " " + what, Detail: stderr.String(), Fix: fix,
		}}
	}
	before := root.Fingerprint(projection.File)
	exit, err := shell.Command{
		Line: projection.Run, Dir: root.Dir, Timeout: projection.Timeout,
		Stdout: stdout, Stderr: stderr, Guards: []shell.Guard{{Root: root.Dir}},
	}.Run(ctx)
	switch {
	case stdout.overflowed:
		return nil, refuse(fmt.Sprintf("printed more than the limit of %d MiB", record.MaxGeneratedBytes>>20), "make it print less")
	case errors.Is(err, shell.ErrTimeout):
		return nil, fmt.Errorf("%w; make it faster, or give it a longer `timeout`", err)
	case err != nil:
		return nil, err
	case exit >= firstShellCode:
		return nil, fmt.Errorf("could not run (exit %d); check that its command is installed%s", exit, lastWords(stderr))
	case exit != 0:
		return nil, refuse(fmt.Sprintf("exited %d", exit), "make "+record.Quote(projection.Run)+" succeed, then run `coldstart regenerate`")
	case len(stdout.content) == 0 && root.Fingerprint(projection.File) != before:
		return nil, refuse("wrote the file itself and printed nothing", "make it print the file's content instead")
	}
	return stdout.content, nil
}

// checkDestination follows the links that reading the config could not.
func checkDestination(root *record.Root, name string) error {
	target, err := root.Resolve(name)
	if err != nil {
		return err
	}
	if top, _, _ := strings.Cut(strings.ToLower(target), "/"); top == record.Dir || top == ".git" {
		return record.Refuse(name, 0, "a symbolic link leads into "+top, "replace the link with a plain file or folder")
	}
	return nil
}

func lastWords(stderr *shell.Tail) string {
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
	if len(b.content)+len(p) > record.MaxGeneratedBytes {
		b.overflowed = true
		b.stop()
		return 0, errors.New("too much output")
	}
	b.content = append(b.content, p...)
	return len(p), nil
}
