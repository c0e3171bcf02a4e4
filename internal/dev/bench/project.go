package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/coldstart/coldstart/internal/dev/corpus"
)

// A project is a git repository with a generated record, and so many files of an application.
type project struct{ documents, files int }

func (p project) String() string {
	if p.files > 0 {
		return fmt.Sprintf("documents-%d-files-%d", p.documents, p.files)
	}
	return fmt.Sprintf("documents-%d", p.documents)
}

const (
	// marker shows that a folder is a whole project of ours, and so may be reset.
	marker = ".git/coldstart-bench"

	// commit streams the files into one pack. The wait lets git trust its index,
	// which it does not for files written in the same second.
	commit = `git init -q; git config gc.auto 0; git -c core.bigFileThreshold=1 add -A
		git -c user.name=Bench -c user.email=bench@example.com commit -qm corpus
		sleep 1; git update-index -q --really-refresh --force-write-index; touch ` + marker

	// reset undoes whatever a verb wrote.
	reset = "git reset -q --hard; git clean -qfdx; "
)

// prepare returns a project's folder, and generates the project unless it was kept.
func (b *bench) prepare(ctx context.Context, p project) (dir string, err error) {
	dir = filepath.Join(b.dir, p.String())
	if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
		return dir, nil
	}
	fmt.Fprintln(b.Progress, "generating", dir)
	if err := os.Mkdir(dir, 0o777); err != nil {
		return "", fmt.Errorf("%w; remove it, or keep the records elsewhere", err)
	}
	if err := corpus.Write(ctx, dir, p.documents, 1); err != nil {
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
