package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/ospath"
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
	case "show", "diff", "log", "whatchanged", "diff-files", "diff-index", "diff-tree", "format-patch":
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

// gitUncommitted follows the commands that show uncommitted changes only if an option asks for them.
func (s *shell) gitUncommitted(verb string, args []word) {
	o := parseOptions(args, "-m -F -C -c --message --source", false)
	_, paths := s.splitRevisions(args, o.operands)
	if verb == "add" {
		paths = o.operands // an earlier command may make them
	}
	verbose := len(o.each("-v", "--verbose"))
	switch asksForPatch := o.has("-p", "--patch"); {
	case verb == "stash" && asksForPatch && strings.HasPrefix(joined(o.operands), "show"):
		stash := append(afterFirst(o.operands), literal("stash"))[0].text
		if isNumber(stash) {
			stash = "stash@{" + stash + "}"
		}
		if !strings.HasPrefix(stash, "-") {
			s.readListed(listChanges("diff", stash+"^", stash), nil)
		}
	case asksForPatch:
		s.readNamed(paths)
		s.readListed(listChanges("diff"), paths)
	case verbose > 0 && (verb == "status" || verb == "commit" && o.has("--dry-run")):
		s.readPatch(listChanges("diff", "--cached"), paths)
		if verbose > 1 || o.has("-a", "--all") {
			s.readListed(listChanges("diff"), paths)
		}
	case verb == "commit" && o.has("-a", "--all"):
		s.stage(listChanges("diff", "HEAD"), nil)
	case verb == "commit":
		s.stage(listChanges("diff", "--cached"), nil)
	case verb != "add":
	case o.has("-u", "--update"):
		s.stage(listChanges("diff"), paths)
	case o.has("-f", "--force"):
		s.stage(listFiles("--modified", "--others"), paths)
	default:
		s.stage(listFiles("--modified", "--others", "--exclude-standard"), paths)
	}
}

// stage remembers the files that a command adds or commits, which a later patch in the script could show.
func (s *shell) stage(command []string, paths []word) {
	if len(paths) == 0 {
		paths = []word{literal(":/")}
	}
	if q := s.query(command, paths); q != nil && len(s.trace.staged) < maxChoices {
		s.trace.staged = append(s.trace.staged, q)
	}
}

// The options of git log and git diff that choose what is shown. Without one of them, git names too much.
const (
	choosingFlags = "--cached --staged --merge-base --all --branches --remotes --first-parent --merges " +
		"--no-merges --no-walk --follow --cc -m -i"
	choosingValues = "-n -S -G --max-count --skip --since --after --until --before --grep --author --committer " +
		"--diff-filter"
	otherValues = "-I -L -O -o --format --output --diff-algorithm --src-prefix --dst-prefix --date"
)

// gitPatch follows a command that can print a patch.
func (s *shell) gitPatch(verb string, args []word) {
	o := parseOptions(args, choosingValues+" "+otherValues, false)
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
	s.readNamed(slices.Concat(o.operands, s.filesInCommits(revisions)))
	if command, ok := patchQuery(verb, args, o, revisions); ok {
		s.readPatch(command, paths)
	}
}

func printsPatch(verb string, o options) bool {
	switch {
	case o.has("--quiet", "--name-only", "--name-status", "--output", "--check"):
		return false
	case verb == "format-patch":
		return o.has("--stdout")
	}
	return o.has("-p", "-u", "-U", "-c", "--cc", "--patch", "--unified", "--patch-with-stat", "--patch-with-raw") ||
		(verb == "show" || verb == "diff") && !o.has("-s", "--no-patch",
			"--stat", "--numstat", "--shortstat", "--dirstat", "--summary", "--compact-summary", "--raw")
}

// patchQuery returns the command that names the files in a patch, unless too little is known of it.
func patchQuery(verb string, args []word, o options, revisions []word) (command []string, ok bool) {
	chosen := given(o, choosingFlags)
	for _, each := range o.each(strings.Fields(choosingValues)...) {
		if !each.value.known || each.value.text == "" {
			return nil, false
		} else if strings.HasPrefix(each.flag, "--") {
			each.flag += "="
		}
		chosen = append(chosen, each.flag+each.value.text)
	}
	for _, arg := range args {
		if count, isOption := strings.CutPrefix(arg.text, "-"); isOption && isNumber(count) {
			chosen = append(chosen, arg.text)
		}
	}
	if verb == "format-patch" && len(chosen) == 0 && len(revisions) == 1 && !o.has("--root") &&
		!strings.Contains(revisions[0].text, "..") {
		revisions = []word{literal(revisions[0].text + "..")} // it gives the commits since that one
	}
	for _, revision := range revisions {
		switch isRange := strings.Contains(strings.ReplaceAll(revision.text, unknownOutput, ""), ".."); {
		case !revision.known && verb == "diff" && !isRange:
			chosen = append(chosen, "HEAD") // against any commit, it shows what is not committed
		case !revision.known, strings.HasPrefix(revision.text, "-"):
			return nil, false
		default:
			chosen = append(chosen, revision.text)
		}
	}
	switch verb {
	case "diff", "diff-files", "diff-index":
		return listChanges("diff", chosen...), true
	case "show", "diff-tree":
		return listChanges("log", slices.Concat([]string{"--no-walk", "--cc"}, chosen)...), true
	}
	return listChanges("log", chosen...), true
}

// given returns those of the flags, a list with spaces, that a command has.
func given(o options, flags string) []string {
	return slices.DeleteFunc(strings.Fields(flags), func(flag string) bool { return !o.has(flag) })
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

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

// readPatch is readListed for a patch, which can also show what the script itself has staged.
func (s *shell) readPatch(command []string, paths []word) {
	s.readListed(command, paths)
	for _, staged := range s.trace.staged {
		if len(paths) > 0 {
			s.readListed(staged.command, paths)
		} else {
			s.trace.reads = append(s.trace.reads, staged.targets()...)
		}
	}
}

// query returns nil if the checkout is not known, or none of the pathspecs is.
func (s *shell) query(command []string, paths []word) *gitQuery {
	q := &gitQuery{dir: ospath.FollowLinks(s.dir), command: command}
	for _, path := range paths {
		if path.known {
			q.pathspecs = append(q.pathspecs, path.text)
		}
	}
	if q.top, _ = topAbove(q.dir); s.dir == "" || q.top == "" || len(paths) > 0 && q.pathspecs == nil {
		return nil
	}
	return q
}
