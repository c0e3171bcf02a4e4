//go:build unix

package copies

import (
	"io/fs"
	"os"
	"syscall"
)

// isOwn keeps another user from planting a folder under our name in /tmp.
func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
