package guard

import (
	"slices"
	"strings"
)

// This file follows the commands of git that print a patch, and those that change what a later one would print.

// The options of git log and git diff, as lists with spaces.
const (
	// These choose what is shown, and are passed on to git.
	choosingFlags = "--cached --staged --merge-base --all --branches --remotes --first-parent --merges " +
		"--no-merges --no-walk --follow --cc -m -i"
	choosingValues = "-n -S -G --max-count --skip --since --after --until --before --grep --author --committer " +
		"--diff-filter"

	// These only change how it looks. Any other option of git log may show more.
	lookFlags = "-p -u -U -M -C -w -b -s -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --patch --unified --stat --numstat --color " +
		"--no-color --oneline --pretty --graph --reverse --decorate --word-diff --no-ext-diff --stdout --root " +
		"-W --color-words --abbrev-commit --no-decorate --no-notes --ignore-all-space"
	lookValues = "-I -L -O -o --format --output --diff-algorithm --src-prefix --dst-prefix --date"
)

// gitPatch follows git diff, log, show and their like.
func (s *shell) gitPatch(verb string, args []word) {
	o := parseOptions(args, choosingValues+" "+lookValues, false)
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
	command, exact := patchCommand(verb, args, o, revisions)
	if o.has("--full-diff") {
		paths = nil
	}
	if q := s.query(command, paths); q != nil {
		q.unsure = !exact
		s.readPatch(q)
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
		(verb == "show" || verb == "diff") && !o.has("-s", "-q", "--no-patch",
			"--stat", "--numstat", "--shortstat", "--dirstat", "--summary", "--compact-summary", "--raw")
}

// patchCommand returns the command that names the files in a patch, and whether it surely names them all.
func patchCommand(verb string, args []word, o options, revisions []word) (command []string, exact bool) {
	chosen, exact := choosingOptions(args, o)
	for _, revision := range revisions {
		if revision.known && !strings.HasPrefix(revision.text, "-") {
			chosen = append(chosen, revision.text)
		} else {
			chosen, exact = append(chosen, "HEAD"), false
		}
	}
	if strings.HasPrefix(verb, "diff") && (verb != "diff-tree" || len(revisions) > 1) {
		return listDiff(chosen...), exact
	}
	known := strings.Fields(choosingFlags + " " + choosingValues + " " + lookFlags + " " + lookValues)
	exact = exact && len(o.each(known...)) == len(o.given)
	switch {
	case verb == "reflog":
		return listLog("--reflog"), exact
	case verb == "format-patch" && len(chosen) == 1 && len(revisions) == 1 && !o.has("--root") &&
		!strings.Contains(chosen[0], ".."): // a commit alone stands for those since
		return listLog(chosen[0] + ".."), exact
	case verb != "show" && verb != "diff-tree":
		return listLog(chosen...), exact
	case o.has("--first-parent", "-m"):
		return listLog(slices.Concat([]string{"--no-walk", "-m"}, chosen)...), exact
	}
	return listLog(slices.Concat([]string{"--no-walk", "--cc"}, chosen)...), exact
}

// choosingOptions spells out the options that choose what is shown, and reports whether all their values are known.
func choosingOptions(args []word, o options) (chosen []string, known bool) {
	chosen = given(o, choosingFlags)
	for _, each := range o.each(strings.Fields(choosingValues)...) {
		if !each.value.known || each.value.text == "" {
			return append(given(o, choosingFlags), "-1"), false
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
	return chosen, true
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// readPatch records the files in a patch, with any that the script itself has staged or brought.
func (s *shell) readPatch(q *gitQuery) {
	q.unsure = q.unsure || s.trace.gitMoved
	s.trace.reads = append(s.trace.reads, q.targets()...)
	for _, staged := range s.trace.staged {
		if staged.top != q.top {
			continue
		}
		shown := *staged
		if shown.noAdvice = q.noAdvice; q.pathspecs != nil {
			shown.dir, shown.pathspecs, shown.among = q.dir, q.pathspecs, staged
		}
		s.trace.reads = append(s.trace.reads, shown.targets()...)
	}
}

// readWholePatch is readPatch for a command that heeds no pathspec.
func (s *shell) readWholePatch(command []string) {
	if q := s.query(command, nil); q != nil {
		q.noAdvice = true
		s.readPatch(q)
	}
}

// gitUncommitted follows the commands that show uncommitted changes only if an option asks for them.
func (s *shell) gitUncommitted(verb string, args []word) {
	o := parseOptions(args, "-m -F -C -c --message --source", false)
	verbose := len(o.each("-v", "--verbose"))
	switch asksForPatch := o.has("-p", "--patch"); {
	case asksForPatch && verb == "stash" && len(o.operands) > 0 && o.operands[0].text == "list":
		s.readWholePatch(listLog("-m", "--walk-reflogs", "stash"))
	case asksForPatch && verb == "stash" && len(o.operands) > 0 && o.operands[0].text == "show":
		stash := append(afterFirst(o.operands), literal("0"))[0].text
		if isNumber(stash) {
			stash = "stash@{" + stash + "}"
		}
		stash = strings.TrimLeft(stash, "-") // it must not pass for an option
		if s.readWholePatch(listDiff(stash+"^", stash)); o.has("-u", "--include-untracked", "--only-untracked") {
			s.readWholePatch(listLog("--no-walk", stash+"^3"))
		}
	case asksForPatch:
		_, paths := s.splitRevisions(args, o.operands)
		s.readNamed(paths)
		s.readListed(listDiff(), paths)
	case verbose > 0 && (verb == "status" || verb == "commit" && o.has("--dry-run")):
		if s.readWholePatch(listDiff("--cached")); verbose > 1 || o.has("-a", "--all") {
			s.readWholePatch(listDiff())
		}
	}
}

// gitPrepares remembers what a command does that a later patch in the script could show.
func (s *shell) gitPrepares(verb string, args []word) {
	o := parseOptions(args, "-m -F -C -c --message", false)
	switch verb {
	case "am", "apply", "checkout", "cherry-pick", "fetch", "merge", "pull", "rebase", "reset", "revert", "stash",
		"switch":
		s.trace.gitMoved = s.trace.gitMoved || verb != "stash" || !slices.ContainsFunc(o.operands, showsStash)
	case "commit":
		if o.has("-a", "--all") || len(o.operands) > 0 {
			s.stage(listDiff("HEAD"), o.operands)
		}
		s.stage(listDiff("--cached"), nil)
	case "add":
		switch {
		case o.has("-n", "--dry-run"):
		case o.has("-f", "--force"):
			s.stage(listFiles("--modified", "--others"), o.operands)
		case o.has("-u", "--update"):
			s.stage(listDiff(), o.operands)
		default:
			s.stage(listFiles("--modified", "--others", "--exclude-standard"), o.operands)
		}
	}
}

func showsStash(operand word) bool { return operand.text == "show" || operand.text == "list" }

func (s *shell) stage(command []string, paths []word) {
	if len(paths) == 0 {
		paths = []word{literal(":/")}
	}
	if q := s.query(command, paths); q != nil && len(s.trace.staged) < maxChoices {
		s.trace.staged = append(s.trace.staged, q)
	}
}
