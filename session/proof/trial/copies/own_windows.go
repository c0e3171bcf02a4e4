package copies

import "io/fs"

// isOwn has nothing to ask: each user has a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
