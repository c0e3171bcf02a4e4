package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file follows the commands of git that print what is in files, and says what to ask git about each.

func (s *shell) gitPrinter(verb string, args []word, stdin string) {
	switch verb {
	case "grep":
		s.gitGrep(args)
	case "blame", "annotate":
		o := parseOptions(args, "-L -S --contents --ignore-rev --ignore-revs-file --date --since", false)
		s.read(slices.Concat(o.operands, o.values("--contents"))...)
	case "cat-file":
		o := parseOptions(args, "", false)
		if o.has("--batch", "--batch-command") {
			for name := range strings.FieldsSeq(stdin) {
				o.operands = append(o.operands, literal(name))
			}
		}
		if !o.has("-e", "-s", "-t") {
			s.read(s.filesInCommits(o.operands)...)
		}
	case "archive":
		o := parseOptions(args, "-o --output --format --prefix --remote", false)
		if o.has("-o", "--output", "-l", "--list", "--remote") {
			return
		}
		if s.readNamed(afterFirst(o.operands)); !s.diverted {
			s.readListed(listFiles(), afterFirst(o.operands))
		}
	case "add", "checkout", "commit", "reset", "restore", "stash", "status":
		s.gitUncommitted(verb, args)
	case "show", "diff", "log", "whatchanged", "diff-files", "diff-index", "diff-tree", "format-patch", "reflog":
		s.gitPatch(verb, args)
	}
}

func (s *shell) gitGrep(args []word) {
	o, operands, shows := searchOptions(args, "--max-depth --threads", "-L", "--name-only")
	if !shows {
		return
	}
	revisions, paths := s.splitRevisions(args, operands)
	paths = append(paths, s.filesInCommits(revisions)...)
	s.readNamed(paths)
	switch top, _ := topAbove(s.dir); {
	case o.has("--no-index") && top == "":
		s.readBelow(recursion{}, orWorkingFolder(paths))
	case o.has("--no-index", "--no-exclude-standard") && !o.has("--exclude-standard"):
		s.readListed(listFiles("--cached", "--others"), paths)
	case o.has("--no-index", "--untracked"):
		s.readListed(listFiles("--cached", "--others", "--exclude-standard"), paths)
	default:
		s.readListed(listFiles(given(o, "--recurse-submodules")...), paths)
	}
}

// given returns those of the flags, a list with spaces, that a command has.
func given(o options, flags string) []string {
	return slices.DeleteFunc(strings.Fields(flags), func(flag string) bool { return !o.has(flag) })
}

// gitLsFiles returns the files whose names git ls-files prints.
func (s *shell) gitLsFiles(args []word) []target {
	o := parseOptions(args, "-x -X --exclude --exclude-from", false)
	flags := given(o, "-c --cached -o --others -i --ignored --exclude-standard --recurse-submodules")
	if o.has("-m", "--modified") {
		flags = append(flags, "--modified")
	}
	return s.query(listFiles(flags...), o.operands).targets()
}

// splitRevisions tells a command's revisions from its pathspecs as git does: by a --, or else by what is on disk.
func (s *shell) splitRevisions(args, operands []word) (revisions, paths []word) {
	for i, arg := range slices.Backward(args) {
		if arg.text == "--" {
			first := max(0, len(operands)-len(args[i+1:]))
			return operands[:first:first], operands[first:]
		}
	}
	for _, operand := range operands {
		_, err := os.Lstat(s.locate(operand))
		if err == nil || hasMagic(operand) || operand.found != nil || strings.ContainsAny(operand.text, "*?[") {
			paths = append(paths, operand)
		} else {
			revisions = append(revisions, operand)
		}
	}
	return revisions, paths
}

// hasMagic reports whether a pathspec has what git calls magic, as :!a and :(top)a do.
func hasMagic(pathspec word) bool {
	return len(pathspec.text) > 1 && pathspec.text[0] == ':' && strings.ContainsAny(pathspec.text[1:2], "(/!^")
}

// filesInCommits returns the files that names such as HEAD:a and :2:a stand for.
func (s *shell) filesInCommits(names []word) (files []word) {
	for _, name := range names {
		at := strings.LastIndex(name.text, ":")
		if at < 0 {
			continue
		}
		file := name.text[at+1:] // it is known even if the commit is not
		if c, ok := checkoutOf(s.dir); ok && !strings.HasPrefix(file, "./") && !strings.HasPrefix(file, "../") {
			file = filepath.Join(c.Top, file)
		}
		files = append(files, word{text: file, known: name.known || !strings.Contains(name.text[at:], "$")})
	}
	return files
}

// readNamed records the files that a command names, whatever git then finds.
func (s *shell) readNamed(paths []word) { s.read(slices.DeleteFunc(slices.Clone(paths), hasMagic)...) }

// readListed records the files that git names for a command.
func (s *shell) readListed(command []string, paths []word) {
	s.trace.reads = append(s.trace.reads, s.query(command, paths).targets()...)
}
