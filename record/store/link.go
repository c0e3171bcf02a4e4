package store

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

const replaceLinkFix = "replace the link with a plain file or folder"

// Resolve returns where name really is once links are followed; it need not
// exist. A path or link that leaves the root or loops gives Problems.
func (r *Root) Resolve(name string) (string, error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", problem.Refuse(name, 0, "the path leaves the project",
			"use a path inside the project, relative to its root")
	}
	const mostLinks = 40
	resolved, rest := ".", strings.Split(filepath.ToSlash(name), "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if !filepath.IsLocal(filepath.FromSlash(next)) {
			return "", problem.Refuse(name, 0, "a symbolic link leads out of the project", replaceLinkFix)
		}
		target, err := os.Readlink(r.Abs(next))
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > mostLinks {
			return "", problem.Refuse(name, 0, "symbolic links form a loop", replaceLinkFix)
		}
		if filepath.IsAbs(target) {
			if resolved = "."; !strings.HasPrefix(target, r.Dir+string(filepath.Separator)) {
				target = ".."
			}
			target = strings.TrimPrefix(target, r.Dir)
		}
		rest = append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	return resolved, nil
}

// follow is Resolve for a file to be read or replaced. Links come with a clone,
// so one in the record may not pass off a secret, or code, as a document.
func (r *Root) follow(name string) (string, error) {
	target, err := r.Resolve(name)
	switch {
	case err != nil:
		return "", err
	case strings.Contains(strings.ToLower("/"+target+"/"), "/.git/"):
		return "", problem.Refuse(name, 0, "the path leads into git's own folder", "use a plain file in the project")
	case layout.InRecord(name) && !strings.EqualFold(path.Ext(name), path.Ext(target)):
		return "", problem.Refuse(name, 0, "the symbolic link leads to another kind of file, "+phrase.Quote(target),
			replaceLinkFix)
	}
	return target, nil
}

// destination is follow for a write. The maps and the local files are replaced
// whatever they hold, so through a link they would destroy another file.
func (r *Root) destination(name string) (string, error) {
	target, err := r.follow(name)
	if err == nil && target != name && (layout.IsMap(name) || strings.HasPrefix(name+"/", layout.LocalDir+"/")) {
		for part := name; part != layout.Dir; part = path.Dir(part) {
			if info, err := r.confined.Lstat(part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				return "", problem.Refuse(part, 0,
					"this is a symbolic link, and Coldstart would overwrite what it leads to", "delete the link")
			}
		}
	}
	return target, err
}

// isLink does not confine name, so the caller must know that it stays in the root.
func (r *Root) isLink(name string) bool {
	_, err := os.Readlink(r.Abs(name))
	return err == nil
}
