//go:build mage

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/internal/dev/bench"
)

// Bench times the release binary beside its peers, and prints Markdown tables.
// -sizes=1000,10000 gives the records' documents; add 100000 for a run of half an hour or more.
// -files=50000 gives the large repository's files (0 for none).
// -only=verify,look times just the work whose name begins so, and its peers.
// -keep=DIR leaves the records and the binary there for profiling, and uses the records again.
func (Dev) Bench(ctx context.Context, sizes *string, files *int, only, keep *string) error {
	options := bench.Options{Sizes: []int{1000, 10_000}, Files: 50_000, Progress: os.Stderr}
	if sizes != nil {
		options.Sizes = nil
		for typed := range strings.SplitSeq(*sizes, ",") {
			size, err := strconv.Atoi(typed)
			if err != nil || size < 1 {
				return fmt.Errorf("-sizes: %q is no number of documents; write it like -sizes=10,1000", typed)
			}
			options.Sizes = append(options.Sizes, size)
		}
	}
	if files != nil {
		options.Files = *files
	}
	if only != nil {
		options.Only = strings.Split(*only, ",")
	}
	if keep != nil {
		options.Keep = *keep
	}
	return bench.Run(ctx, os.Stdout, options)
}
