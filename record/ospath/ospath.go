// Package ospath relates paths on disk, as the operating system spells them.
package ospath

import "path/filepath"

// Longest is the length of the longest path that a system call takes.
const Longest = 4096

// Below returns a path relative to a folder, with forward slashes, or "" if it lies outside. It follows no link.
func Below(dir, name string) string {
	inside, err := filepath.Rel(dir, name)
	if err != nil || !filepath.IsLocal(inside) {
		return ""
	}
	return filepath.ToSlash(inside)
}

// Holds reports whether a path is the folder, or lies in it.
func Holds(dir, name string) bool { return Below(dir, name) != "" }

// FollowLinks resolves as much of a path as exists.
func FollowLinks(name string) string {
	for head := name; len(name) <= Longest && head != filepath.Dir(head); head = filepath.Dir(head) {
		if resolved, err := filepath.EvalSymlinks(head); err == nil {
			rest, _ := filepath.Rel(head, name) // the one was cut from the other
			return filepath.Join(resolved, rest)
		}
	}
	return name
}
