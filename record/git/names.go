package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Names runs a command that lists files with -z, and returns them; after an error, those that it came to.
// Whatever the repository's config says, git then writes nothing, fetches nothing and starts no program,
// as long as the arguments ask for no such thing. Give diff --numstat, or it lists files that were only touched.
func (r Repo) Names(ctx context.Context, args ...string) ([]string, error) {
	settings := []string{
		"diff.relative=false", "diff.autoRefreshIndex=false", "core.hooksPath=" + os.DevNull,
		"log.diffMerges=separate", // remerge would run a merge driver
	}
	if args[0] == "diff" || slices.Contains(args, "--modified") { // only these read working files
		off, err := r.filtersOff(ctx)
		if err != nil {
			return nil, err
		}
		settings = append(settings, off...)
	}
	var output bytes.Buffer
	err := r.runInto(ctx, &output, []string{"GIT_ALLOW_PROTOCOL=none"}, settings, "", args...)
	names := fields(output.String())
	if args[0] == "diff" {
		for i, line := range names {
			columns := strings.SplitN(line, "\t", 3) // lines added, lines deleted, name
			names[i] = columns[len(columns)-1]
		}
	}
	return names, err
}

// filtersOff returns the settings that undo each filter in the config.
func (r Repo) filtersOff(ctx context.Context) (settings []string, _ error) {
	keys, err := r.run(ctx, "", "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	if err != nil && !exitedWithOne(err) {
		return nil, err
	}
	for _, key := range fields(keys) {
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("git cannot be told to leave out the filter %q", key)
		}
		settings = append(settings, key+"=")
	}
	return settings, nil
}
