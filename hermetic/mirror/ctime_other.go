//go:build !linux && !darwin

package mirror

import "io/fs"

// changeTime is not known here, so a stamp goes by the rest.
func changeTime(fs.FileInfo) int64 { return 0 }
