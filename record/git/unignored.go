package git

import (
	"context"
	"strings"
)

// Unignored is Files, as if git ignored neither the folder itself nor any above it.
// Prefix is the folder's path from the top level. A repository inside this one is listed as a whole.
func (r Repo) Unignored(ctx context.Context, prefix string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for i := range len(prefix) {
		if prefix[i] == '/' { // a pattern on the command line outranks those in files
			args = append(args, "--exclude=!/"+literal.Replace(prefix[:i+1]))
		}
	}
	output, err := r.run(ctx, "", args...)
	return fields(output), err
}
