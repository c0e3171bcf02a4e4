package guard

import "os"

// git follows the commands of git that change or show files. Those that move between commits are left alone.
func (s *shell) git(args []word, stdin string) {
	global := parseOptions(args, "-C -c --git-dir --work-tree", true)
	if len(global.operands) == 0 {
		return
	}
	verb, args := global.operands[0].text, global.operands[1:]
	git := s.within(global.values("-C"))
	switch verb {
	case "rev-parse":
		s.output = git.gitFolder(joined(args))
	case "ls-files":
		s.listed = git.gitLsFiles(args)
	default:
		git.gitPrinter(verb, args, stdin)
		git.gitPrepares(verb, args)
	}

	o := parseOptions(args, "-p -s -e --source --exclude", false)
	if o.has("--cached", "--check", "--stat", "--dry-run", "-n") {
		return
	}
	switch verb {
	case "rm", "mv":
		git.writer(verb, args)
	case "apply":
		if !o.has("-p") {
			o.flags["-p"] = literal("1")
		}
		git.diff(o, stdin)
	case "restore":
		if !o.has("-S", "--staged") || o.has("-W", "--worktree") {
			git.restore(o.values("-s", "--source"), o.operands)
		}
	case "checkout":
		git.gitCheckout(o)
	case "reset":
		if o.has("--hard") {
			git.restore(nil, []word{literal(".")})
		}
	case "clean":
		if len(o.operands) == 0 {
			o.operands = []word{literal(".")}
		}
		git.restore(nil, o.operands)
	}
}

// restore records that files are put back as they were or, given a source, replaced by another commit's.
func (s *shell) restore(source, files []word) {
	if len(source) > 0 && source[0].text != "HEAD" {
		s.write(files...)
	} else {
		s.change(undoing, files)
	}
}

// gitCheckout tells files from a branch by whether there is such a file.
func (s *shell) gitCheckout(o options) {
	if len(o.operands) == 0 || o.has("-b", "-B", "--orphan", "--detach") {
		return
	}
	if _, err := os.Lstat(s.locate(o.operands[0])); err == nil || o.operands[0].glob {
		s.restore(nil, o.operands)
	} else {
		s.restore(o.operands[:1], o.operands[1:])
	}
}

// gitFolder returns what git rev-parse prints for a flag that asks for a folder, or "".
func (s *shell) gitFolder(flag string) string {
	c, _ := checkoutOf(s.dir)
	switch flag {
	case "--show-toplevel":
		return c.Top
	case "--git-dir", "--absolute-git-dir":
		return c.Own
	case "--git-common-dir":
		return c.Common
	}
	return ""
}
