package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/ospath"
)

// gitReader follows a command of git that prints what is in files.
func (s *shell) gitReader(verb string, args []word, stdin string) {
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
	case "add", "checkout", "restore":
		if o := parseOptions(args, "-s --source", false); o.has("-p", "--patch") {
			_, paths := s.splitRevisions(args, o.operands)
			s.gitRead(gitFiles{shows: edited}, paths, ":/")
		}
	case "archive":
		o := parseOptions(args, "-o --output --format --prefix --remote", false)
		if !o.has("-o", "--output", "-l", "--list", "--remote") && !s.diverted {
			s.gitRead(gitFiles{shows: tracked}, afterFirst(o.operands), ".")
		}
	case "show", "diff", "log", "whatchanged", "diff-files", "diff-index", "diff-tree", "format-patch":
		s.gitDiff(verb, args)
	}
}

func (s *shell) gitGrep(args []word) {
	o, operands, shows := searchOptions(args, "--max-depth --threads", "-L", "--name-only")
	if !shows {
		return
	}
	revisions, paths := s.splitRevisions(args, operands)
	paths = append(paths, s.filesInCommits(revisions)...)
	if !o.has("--no-index") {
		s.gitRead(gitFiles{shows: tracked, submodules: o.has("--recurse-submodules")}, paths, ".")
	}
	if o.has("--no-index", "--untracked") {
		withIgnored := !o.has("--exclude-standard") && o.has("--no-index", "--no-exclude-standard")
		s.gitRead(gitFiles{shows: onDisk, withIgnored: withIgnored}, paths, ".")
	}
}

// gitDiff follows a command that can print a patch.
func (s *shell) gitDiff(verb string, args []word) {
	o := parseOptions(args, "-n -S -G -L -O -o --grep --author --format --since --until --output", false)
	revisions, paths := s.splitRevisions(args, o.operands)
	if verb == "show" { // it prints a file whatever its options say
		s.read(s.filesInCommits(revisions)...)
	}
	for _, lines := range o.texts("-L") {
		s.read(literal(lines[strings.LastIndex(lines, ":")+1:]))
	}
	if !printsPatch(verb, o) {
		return
	}
	if o.has("--no-index") {
		s.readBelow(recursion{}, o.operands)
		return
	}
	s.read(revisions...) // a file that is gone looks like one
	isRange := strings.Contains(joined(revisions), "..")
	var files gitFiles
	switch verb {
	case "diff", "diff-files", "diff-index":
		paths = append(paths, s.filesInCommits(revisions)...)
		if len(revisions) < 2 && !isRange && !o.has("--cached", "--staged") {
			files.shows = edited
		}
	case "log", "whatchanged":
		mayExclude := func(revision word) bool { return !revision.known || strings.HasPrefix(revision.text, "^") }
		if !isRange && !slices.ContainsFunc(revisions, mayExclude) && !slices.ContainsFunc(o.given, selectsCommits) {
			files.shows = tracked // some commit added each file
		}
	}
	if files.shows != singledOut || len(paths) > 0 {
		s.gitRead(files, paths, ":/")
	}
}

func printsPatch(verb string, o options) bool {
	switch {
	case o.has("--quiet", "-s", "--no-patch", "--name-only", "--name-status", "--output"):
		return false
	case verb == "format-patch":
		return o.has("--stdout")
	}
	return o.has("-p", "-u", "-U", "-c", "--cc", "--patch", "--unified", "--patch-with-stat", "--patch-with-raw") ||
		(verb == "show" || verb == "diff") &&
			!o.has("--stat", "--numstat", "--shortstat", "--dirstat", "--summary", "--compact-summary", "--raw")
}

// selectsCommits reports whether an option of git log leaves some commits out.
func selectsCommits(given option) bool {
	return strings.Trim(given.flag, "-0123456789") == "" || slices.Contains([]string{
		"-n", "-S", "-G", "--max-count", "--since", "--after", "--until", "--before", "--grep", "--author",
		"--committer", "--diff-filter", "--merges", "--no-walk", "--not",
	}, given.flag)
}

// gitListed returns the files whose names git ls-files prints.
func (s *shell) gitListed(args []word) []target {
	o := parseOptions(args, "-x -X --exclude --exclude-from", false)
	others, modified := o.has("-o", "--others"), o.has("-m", "--modified")
	var listed []target
	if o.has("-c", "--cached") || !others && !modified {
		listed = s.gitTargets(gitFiles{shows: tracked, submodules: o.has("--recurse-submodules")}, o.operands, ".")
	} else if modified {
		listed = s.gitTargets(gitFiles{shows: edited}, o.operands, ".")
	}
	if others {
		withIgnored := !o.has("--exclude-standard") || o.has("-i", "--ignored")
		listed = append(listed, s.gitTargets(gitFiles{shows: onDisk, withIgnored: withIgnored}, o.operands, ".")...)
	}
	return listed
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
		isMagic := len(operand.text) > 1 && operand.text[0] == ':' && strings.ContainsAny(operand.text[1:2], "(/!^")
		if err == nil || isMagic || operand.found != nil || strings.ContainsAny(operand.text, "*?[") {
			paths = append(paths, operand)
		} else {
			revisions = append(revisions, operand)
		}
	}
	return revisions, paths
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

// gitRead records the files that are named, and what the pathspecs take.
func (s *shell) gitRead(files gitFiles, paths []word, byDefault string) {
	s.read(paths...)
	s.trace.reads = append(s.trace.reads, s.gitTargets(files, paths, byDefault)...)
}

// gitTargets returns the checkout, if it is known, with the files in it that the pathspecs take.
func (s *shell) gitTargets(files gitFiles, paths []word, byDefault string) []target {
	if s.dir == "" {
		return nil
	}
	dir := ospath.FollowLinks(s.dir)
	if files.top, _ = topAbove(dir); files.top == "" {
		files.top = dir
	}
	for _, arg := range paths {
		files.pathspecs = append(files.pathspecs, parsePathspec(arg, files.top, dir))
	}
	if !slices.ContainsFunc(files.pathspecs, func(p pathspec) bool { return !p.excludes }) {
		files.pathspecs = append(files.pathspecs, parsePathspec(literal(byDefault), files.top, dir))
	}
	r := &recursion{git: &files, skipsIgnored: !files.withIgnored, leaveOut: "':/!*%s'"}
	return []target{{path: files.top, rulesOnly: true, below: r}}
}
