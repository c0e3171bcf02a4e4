package guard

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/coldstart/coldstart/hosts"
)

// This file follows the programs that show the files below a folder.

// readBelow records that the files are read and, of those that are folders, what the recursion reaches.
func (s *shell) readBelow(r recursion, files []word) {
	first := len(s.trace.reads)
	s.read(files...)
	for i := first; i < len(s.trace.reads); i++ {
		if read := &s.trace.reads[i]; read.below == nil {
			read.below = &r
		}
	}
}

func orWorkingFolder(files []word) []word {
	if len(files) == 0 {
		return []word{literal(".")}
	}
	return files
}

// searchOptions parses the arguments of grep or a program like it. It returns false if no line would be shown.
func searchOptions(args []word, valued string, silent ...string) (o options, files []word, shows bool) {
	o = parseOptions(args, "-e -f -m -d -A -B -C --regexp --file --max-count --context --after-context "+
		"--before-context "+valued, false)
	shows = !o.has(silent...) &&
		!o.has("-q", "-c", "-l", "--quiet", "--count", "--files-with-matches", "--files-without-match")
	return o, o.filesAfterScript("-e", "-f", "--regexp", "--file"), shows
}

func (s *shell) grep(args []word) {
	o, files, shows := searchOptions(args, "--include --exclude --exclude-dir --directories", "-L", "--silent")
	followsLinks := o.has("-R", "--dereference-recursive")
	switch {
	case !shows:
	case followsLinks, o.has("-r", "--recursive"), joined(o.values("-d", "--directories")) == "recurse":
		r := recursion{choose: grepChoice(o), followsLinks: followsLinks, leaveOut: "--exclude='%s'"}
		s.readBelow(r, orWorkingFolder(files))
	default:
		s.read(files...)
	}
}

// grepChoice follows GNU grep: the last pattern that matches decides, and else the opposite of the first.
func grepChoice(o options) func(string, bool) choice {
	forFiles, forFolders := o.each("--include", "--exclude"), o.each("--exclude-dir")
	return func(name string, isDir bool) choice {
		patterns := forFiles
		if isDir {
			patterns = forFolders
		}
		include := len(patterns) == 0 || patterns[0].flag != "--include"
		for _, p := range patterns {
			if wildcardMatch(strings.TrimSuffix(p.value.text, "/"), path.Base(name)) {
				include = p.flag == "--include"
			}
		}
		return skipUnless(include)
	}
}

func (s *shell) ripgrep(args []word) {
	o, files, shows := searchOptions(args, "-g -t -T -j -M -r -E --glob --iglob --type --type-not --color --sort "+
		"--max-depth --max-columns --replace --max-filesize --threads --encoding",
		"--files", "--count-matches", "--type-list", "-V", "--version", "-h", "--help")
	if !shows || len(files) == 0 && s.piped {
		return
	}
	depth, _ := strconv.Atoi(joined(o.values("-d", "--max-depth"))) // without a number, there is no limit
	r := ripgrepRecursion(o.texts("-g", "--glob", "--iglob"), o.texts("-t", "--type"), depth)
	unrestricted := len(o.each("-u", "--unrestricted"))
	r.skipsIgnored = unrestricted < 1 && !o.has("--no-ignore", "--no-ignore-vcs")
	r.skipsHidden = unrestricted < 2 && !o.has("--hidden") && !slices.ContainsFunc(args, endsInDotFlag)
	r.followsLinks, r.leaveOut = o.has("-L", "--follow"), "-g '!%s' after any other glob"
	s.readBelow(r, orWorkingFolder(files))
}

// endsInDotFlag spots rg's -., which parseOptions takes for a suffix.
func endsInDotFlag(arg word) bool {
	return strings.HasPrefix(arg.text, "-") && !strings.HasPrefix(arg.text, "--") && strings.HasSuffix(arg.text, ".")
}

// hostSearch follows a host's own tool. They run rg with --hidden, or act like it.
func (s *shell) hostSearch(search hosts.Action) {
	r := ripgrepRecursion(search.Globs, strings.Fields(search.FileType), 0)
	r.skipsIgnored, r.leaveOut = !search.NoIgnore, "a glob for the files that you want, or the glob !%s"
	s.readBelow(r, []word{literal(search.Text)})
}

// ripgrepRecursion follows rg, in which a glob that matches takes even a hidden or an ignored file.
func ripgrepRecursion(globs, types []string, maxDepth int) recursion {
	var patterns []pathPattern
	for _, text := range globs {
		patterns = append(patterns, parsePathPattern(text))
	}
	selects := slices.ContainsFunc(patterns, func(p pathPattern) bool { return !p.negated })
	return recursion{mayTake: selects, choose: func(name string, isDir bool) choice {
		switch p, ok := lastMatch(patterns, name, isDir); {
		case ok && p.negated, isDir && maxDepth > 0 && depthOf(name) >= maxDepth:
			return skipped
		case ok:
			return taken
		}
		return skipUnless(isDir || !selects && (len(types) == 0 || mayHaveType(name, types)))
	}}
}

// mayHaveType stands in for rg's table of file types. Most are named like their extension, as rust is like .rs.
func mayHaveType(name string, types []string) bool {
	extension := strings.TrimPrefix(path.Ext(path.Base(name)), ".")
	return slices.ContainsFunc(types, func(kind string) bool {
		return kind == "all" || kind == "sh" && extension == "env" ||
			extension != "" && wildcardMatch(strings.Join(strings.Split(extension, ""), "*")+"*", kind)
	})
}

// tar follows an archive that is made on standard output.
func (s *shell) tar(args []word) {
	if len(args) > 0 && !strings.HasPrefix(args[0].text, "-") { // the old style, as in tar czf
		args = slices.Concat([]word{literal("-" + args[0].text)}, args[1:])
	}
	o := parseOptions(args, "-f -C -T -X --file --directory --exclude", false)
	archive := joined(o.values("-f", "--file"))
	if !o.has("-c", "--create") || archive != "" && archive != "-" && !isOutput(archive) {
		return
	}
	s.within(o.values("-C", "--directory")).readBelow(recursion{
		choose: excluding(o.texts("--exclude")), skipsIgnored: o.has("--exclude-vcs-ignores"),
		followsLinks: o.has("-h", "--dereference"), leaveOut: "--exclude='%s'",
	}, o.operands)
}

// compare follows diff, which shows the files of a folder even without -r.
func (s *shell) compare(args []word) {
	o := parseOptions(args, "-x --exclude", false)
	if o.has("-q", "--brief") {
		return
	}
	excluded := o.texts("-x", "--exclude")
	if !o.has("-r", "--recursive") {
		excluded = append(excluded, "*/*")
	}
	r := recursion{choose: excluding(excluded), followsLinks: true, leaveOut: "-x '%s'"}
	for _, operand := range o.operands {
		// Beside a file, a folder stands for the file of that name in it.
		if info, err := os.Stat(s.locate(operand)); err == nil && !info.IsDir() && len(o.operands) == 2 {
			r.choose = func(name string, _ bool) choice { return skipUnless(name == info.Name()) }
		}
	}
	s.readBelow(r, o.operands)
}

// isOutput reports whether writing to a file shows the text.
func isOutput(name string) bool {
	return slices.Contains([]string{"/dev/stdout", "/dev/stderr", "/dev/tty"}, name) ||
		path.Dir(name) == "/dev/fd" || path.Dir(name) == "/proc/self/fd"
}

// excluding skips what one of the patterns matches, by its name or its whole path.
func excluding(patterns []string) func(string, bool) choice {
	return func(name string, _ bool) choice {
		return skipUnless(!slices.ContainsFunc(patterns, func(pattern string) bool {
			return wildcardMatch(pattern, path.Base(name)) || wildcardMatch(path.Clean(pattern), name)
		}))
	}
}

func skipUnless(reached bool) choice {
	if reached {
		return undecided
	}
	return skipped
}

// wildcardMatch matches as find and tar do, where * stands for slashes too.
func wildcardMatch(pattern, name string) bool {
	const plain = "\x01"
	return doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", plain), strings.ReplaceAll(name, "/", plain))
}

// depthOf is 1 for an entry of the folder itself.
func depthOf(name string) int { return 1 + strings.Count(name, "/") }
