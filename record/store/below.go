package store

import (
	"io/fs"
	"iter"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
)

// Below yields the files outside the record that one of the patterns might cover, and whether one does.
// It passes over what cannot be listed.
func (r *Root) Below(patterns []string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		more := true
		for _, pattern := range patterns {
			base := pattern
			if _, err := r.Lstat(pattern); err != nil {
				base, _ = doublestar.SplitPattern(pattern)
			}
			_ = fs.WalkDir(r.FS(), base, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case !more:
					return fs.SkipAll
				case err == nil && entry.IsDir() && (entry.Name() == ".git" || layout.InRecord(name)):
					return fs.SkipDir
				case err == nil && !entry.IsDir():
					more = yield(name, glob.Covers(pattern, name))
				}
				return nil
			})
		}
	}
}
