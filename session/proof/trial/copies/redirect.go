package copies

import (
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hermetic/mirror"
	"github.com/coldstart/coldstart/record/ospath"
	"github.com/coldstart/coldstart/shell"
)

// This file redirects to the copy whatever points at the checkout: links,
// variables, command lines and Python's imports.

// pathInCopy returns the copy's path for an absolute one that leads into the checkout.
func (c *Copy) pathInCopy(name string) (string, bool) {
	if !filepath.IsAbs(name) {
		return "", false
	}
	inner := ospath.Below(c.top, ospath.FollowLinks(name))
	return filepath.Join(c.mirror.Dir, inner), inner != ""
}

// retargeted makes a link into the checkout lead into the copy. A relative link
// that stays inside, as those of an npm workspace do, is right already.
func (c *Copy) retargeted(name string, file mirror.File) mirror.File {
	target := string(file.Content)
	if file.Mode.Type() != fs.ModeSymlink {
		return file
	}
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(path.Dir(name), target)) {
			return file
		}
		target = filepath.Join(ospath.FollowLinks(filepath.Join(c.top, path.Dir(name))), target)
	}
	if inner := ospath.Below(c.top, target); inner != "" {
		target = filepath.Join(c.mirror.Dir, inner)
	} else if inCopy, ok := c.pathInCopy(target); ok {
		target = inCopy
	}
	return mirror.WithContent([]byte(target), fs.ModeSymlink)
}

// Line returns a command line with the copy's path in place of the checkout's.
func (c *Copy) Line(line string) string {
	if !strings.Contains(line, c.top) {
		return line
	}
	return regexp.MustCompile(regexp.QuoteMeta(c.top)+`([/\\\s"';:&|)]|$)`).
		ReplaceAllStringFunc(line, func(found string) string { return c.mirror.Dir + found[len(c.top):] })
}

// Env returns the variables to set for a command in the copy, as of the last Sync.
func (c *Copy) Env(ctx context.Context) []string {
	var env []string
	python := []string{c.slot.path(pythonDir)}
	for _, variable := range shell.Environ(ctx) {
		name, value, _ := strings.Cut(variable, "=")
		paths := filepath.SplitList(value)
		redirected := c.redirectPaths(name, paths)
		switch {
		case name == "PYTHONPATH":
			python = append(python, redirected...)
		case name == "CARGO_TARGET_DIR": // the old code's build must not replace the user's
			env = append(env, name+"="+filepath.Join(c.Root(), "target"))
		case name == "HOME" || name == "PWD" || name == "OLDPWD" || strings.HasPrefix(name, "COLDSTART_"):
		case !slices.Equal(redirected, paths):
			env = append(env, name+"="+strings.Join(redirected, string(filepath.ListSeparator)))
		}
	}
	// If the checkout is itself a run's worktree, an install may lead to the one that it was made from.
	checkouts := c.top
	if shell.Getenv(ctx, "COLDSTART_COPY") == c.top {
		checkouts += string(filepath.ListSeparator) + shell.Getenv(ctx, "COLDSTART_CHECKOUT")
	}
	return append(env, "PYTHONPATH="+strings.Join(python, string(filepath.ListSeparator)),
		"COLDSTART_CHECKOUT="+checkouts, "COLDSTART_COPY="+c.mirror.Dir)
}

// redirectPaths redirects the paths in a variable. Code is never looked for in the checkout;
// other paths stay if the copy lacks them, as it does a download cache.
func (c *Copy) redirectPaths(variable string, paths []string) []string {
	findsCode := strings.HasSuffix(strings.ToUpper(variable), "PATH") && variable != "GOPATH" || variable == "GOBIN"
	redirected := slices.Clone(paths)
	for i, name := range paths {
		if inCopy, ok := c.pathInCopy(name); ok {
			if _, err := os.Lstat(inCopy); err == nil || findsCode {
				redirected[i] = inCopy
			}
		}
	}
	return redirected
}

// LinksIntoCheckout reports whether a program outside the checkout is a link into it, as
// `npm link` makes. No variable can redirect that one.
func (c *Copy) LinksIntoCheckout(program string) bool {
	_, isInside := c.pathInCopy(filepath.Dir(program))
	_, endsInside := c.pathInCopy(program)
	return endsInside && !isInside
}

//go:embed sitecustomize.py
var pythonHook []byte

func (c *Copy) writePythonHook() error {
	dir := c.slot.path(pythonDir)
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "sitecustomize.py"), pythonHook, 0o600))
}
