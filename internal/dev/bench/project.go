package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/coldstart/coldstart/internal/dev/corpus"
	"github.com/coldstart/coldstart/record/phrase"
)

// A project is a git repository with a generated record, and so many files of an application.
type project struct {
	shape            corpus.Shape
	documents, files int
}

// String names the project as a table's column does.
func (p project) String() string {
	name := p.shape.Name + ", " + phrase.Number(p.documents)
	if p.files > 0 {
		name += ", among " + phrase.Count(p.files, "file")
	}
	return name
}

const (
	// ignored is an archive of the files that git ignores. It also shows that a
	// folder is a whole project of ours, and so may be reset.
	ignored = ".git/coldstart-bench.tar"

	// commit streams the files into one pack. The wait lets git trust its index,
	// which it does not for files written in the same second.
	commit = `git init -q -b main; git config gc.auto 0; git -c core.bigFileThreshold=1 add -A
		git -c user.name=Bench -c user.email=bench@example.com commit -qm corpus
		sleep 1; git update-index -q --really-refresh --force-write-index
		git ls-files --others | tar -cf ` + ignored + ` -T -`

	// reset undoes whatever a verb wrote. The proof's copy stays, as it does between sessions.
	reset = "git reset -q --hard; git clean -qfdx; rm -rf .git/coldstart; tar -xf " + ignored + "; "
)

// prepare returns a project's folder, and generates the project unless it was kept.
func (b *bench) prepare(ctx context.Context, p project) (dir string, err error) {
	dir = filepath.Join(b.dir, fmt.Sprintf("%s-%d-%d", p.shape.Name, p.documents, p.files))
	if _, err := os.Stat(filepath.Join(dir, ignored)); err == nil {
		return dir, nil
	}
	fmt.Fprintln(b.Progress, "generating", dir)
	if err := os.Mkdir(dir, 0o777); err != nil {
		return "", fmt.Errorf("%w; remove it, or keep the records elsewhere", err)
	}
	if err := corpus.Write(ctx, dir, p.shape, p.documents, 1); err != nil {
		return "", err
	}
	for i := range p.files {
		name := filepath.Join(dir, fmt.Sprintf("app/%d/%d/file%d.go", i/1000, i/25%40, i))
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(name, fmt.Appendf(nil, "package app\n\nconst file%d = true\n", i), 0o666); err != nil {
			return "", err
		}
	}
	_, err = b.shell(ctx, dir, commit)
	return dir, err
}
