package store

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// InParallel calls work for each number below count, on every processor, and
// gives each goroutine a buffer of its own. A panic becomes an error, since no
// caller could recover it from another goroutine.
func InParallel(ctx context.Context, count int, work func(i int, buffer *[]byte) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0), count) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("internal error while reading the record: %v", cause)
				}
			}()
			var buffer []byte
			for err == nil {
				i := int(next.Add(1)) - 1
				if i >= count {
					break
				}
				if err = ctx.Err(); err == nil {
					err = work(i, &buffer)
				}
			}
			return err
		})
	}
	return group.Wait()
}
