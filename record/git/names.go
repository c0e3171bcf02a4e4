package git

import "context"

// Names runs a command that prints paths with -z, and returns them. It fetches nothing that a partial clone lacks.
func (r Repo) Names(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.runWith(ctx, []string{"GIT_ALLOW_PROTOCOL=none"}, []string{"diff.relative=false"}, "", args...)
	return fields(output), err
}
