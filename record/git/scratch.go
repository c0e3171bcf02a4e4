package git

import "context"

// A Scratch is a throwaway repository, whose index may be changed freely.
type Scratch struct{ repo Repo }

// SharedClone makes the empty folder dir a repository with no files, which reads its
// history from r's without copying it. The Repo must be a top level.
func (r Repo) SharedClone(ctx context.Context, dir string) (*Scratch, error) {
	_, err := r.run(ctx, "", "clone", "--quiet", "--shared", "--no-checkout", "--template=",
		"--config", "core.safecrlf=false", "--", ".", dir)
	return &Scratch{Repo(dir)}, err
}

// Stage makes the index match the files, with or without those that are ignored.
func (s *Scratch) Stage(ctx context.Context, evenIgnored bool) error {
	args := []string{"add", "--all"}
	if evenIgnored {
		args = append(args, "--force")
	}
	_, err := s.repo.run(ctx, "", args...)
	return err
}
