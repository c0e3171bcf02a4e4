package guard

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// call follows one simple command.
func (s *shell) call(args []word, stdin string) {
	if len(args) == 0 {
		return
	}
	program := programName(args[0].text)
	if program == "coldstart" {
		s.coldstart(args[1:])
		return
	}
	s.trace.commands = append(s.trace.commands, commandLine(program, args[1:]))
	if rest, ok := s.cutOwnCommand(args); ok {
		s.coldstart(rest)
		return
	}
	if s.nesting >= maxNesting {
		s.trace.limit = errTooDeep
		return
	}
	s.nesting++
	defer func() { s.nesting-- }()
	s.program(program, args[1:], stdin)
}

// programName drops a program's folder, and the ending that it has on Windows.
func programName(typed string) string {
	name := path.Base(strings.ReplaceAll(typed, `\`, "/"))
	if stem, ok := strings.CutSuffix(strings.ToLower(name), ".exe"); ok {
		return stem
	}
	return name
}

// program knows the programs that agents commonly use on files.
// Any other is matched against the shell rules and no more.
func (s *shell) program(program string, args []word, stdin string) {
	switch program {
	case "cd", "pushd", "popd":
		s.changeDir(program, parseOptions(args, "", true).operands)
	case "read", "unset":
		for _, name := range args {
			delete(s.vars, name.text)
		}
		if program == "read" && len(args) > 0 {
			s.set(args[len(args)-1].text, word{found: s.fed})
		}
	case "find":
		s.find(args)
	case "echo":
		s.output = joined(args)
	case "pwd":
		s.output = s.dir
	case "git":
		s.git(args, stdin)
	case "go":
		s.goCommand(args)
	case "mage":
		s.mage(args)
	case "patch":
		s.diff(parseOptions(args, "-p -d -i", false), stdin)
	case "apply_patch", "applypatch":
		s.patch(stdin)
		for _, arg := range args {
			s.patch(arg.text)
		}
	default:
		if program == "cat" && len(args) == 0 {
			s.output = stdin
		}
		if slices.Contains([]string{"sort", "uniq", "head", "tail", "tee"}, program) {
			s.listed = s.fed
		}
		s.runner(program, args, stdin)
		s.reader(program, args)
		s.writer(program, args)
	}
}

func (s *shell) changeDir(program string, operands []word) {
	from, to := s.dir, word{}
	switch {
	case program == "popd" && s.pushed != nil:
		to, s.pushed = literal(s.pushed.dir), s.pushed.below
	case program == "cd" && len(operands) == 0:
		to = s.vars["HOME"]
	case len(operands) == 1 && operands[0].text == "-":
		to = s.vars["OLDPWD"]
	case len(operands) == 1:
		to = operands[0]
	}
	if program == "pushd" {
		s.pushed = &dirStack{from, s.pushed}
	}
	s.dir = s.locate(to)
	s.set("OLDPWD", literal(from))
}

// runner follows a program whose arguments are another command.
func (s *shell) runner(program string, args []word, stdin string) {
	switch program {
	case "command", "builtin", "exec", "nohup", "time", "nice", "stdbuf", "npx":
		if o := parseOptions(args, "-n -a -o", true); program != "command" || !o.has("-v", "-V") {
			s.call(o.operands, stdin)
		}
	case "xargs":
		o := parseOptions(args, "-n -I -P -L -d -a", true)
		if placeholder := o.flags["-I"].text; placeholder != "" {
			s.callOnEach(o.operands, placeholder, s.fed)
			return
		}
		if len(o.operands) > 0 && s.fed != nil {
			o.operands = append(o.operands, word{text: "${UNKNOWN}", found: s.fed})
		}
		s.call(o.operands, "")
	case "timeout":
		s.call(afterFirst(parseOptions(args, "-k -s --signal --kill-after", true).operands), stdin)
	case "sudo", "doas", "env":
		o := parseOptions(args, "-u -g -C --user --unset --chdir", true)
		command := o.operands
		for len(command) > 0 && strings.Contains(command[0].text, "=") {
			command = command[1:]
		}
		s.within(o.values("-C", "--chdir")).call(command, stdin)
	case "sh", "bash", "zsh", "dash", "ksh":
		switch o := parseOptions(args, "-o", true); {
		case o.has("-n"): // only checks the syntax
		case len(o.operands) == 0:
			s.subshell().run(stdin)
		case o.has("-c"):
			sub := s.subshell()
			for i, arg := range o.operands[1:] {
				sub.set(strconv.Itoa(i), arg)
				sub.set("@", arg) // the last stands for all
			}
			sub.run(o.operands[0].text)
		}
	case "pwsh", "powershell", "cmd": // the plain commands of cmd read like PowerShell's
		givesScript := func(arg word) bool {
			return slices.Contains([]string{"-c", "-command", "/c", "//c"}, strings.ToLower(arg.text))
		}
		if i := slices.IndexFunc(args, givesScript); i >= 0 {
			s.subshell().powerShell(joined(args[i+1:]))
		}
	case "eval":
		s.run(joined(args))
	}
}

// within returns the shell of a program that was told to work in a folder.
func (s *shell) within(dirs []word) *shell {
	sub := s.subshell()
	if len(dirs) > 0 {
		sub.changeDir("cd", dirs)
	}
	return sub
}

// reader follows a program that shows what is in a file.
func (s *shell) reader(program string, args []word) {
	switch program {
	case "cat", "tac", "nl", "less", "more", "bat", "od", "xxd", "hexdump", "strings", "base64":
		s.read(parseOptions(args, "", false).operands...)
	case "diff":
		s.compare(args)
	case "tar":
		s.tar(args)
	case "dd":
		if out := ddFiles(args, "of="); len(out) == 0 || isOutput(out[0].text) {
			s.read(ddFiles(args, "if=")...)
		}
	case "head", "tail":
		s.read(parseOptions(args, "-n -c --lines --bytes", false).operands...)
	case "cut", "sort":
		s.read(parseOptions(args, "-o -k -t --output", false).operands...)
	case "awk", "gawk":
		s.read(parseOptions(args, "-F -v -f", false).filesAfterScript("-f")...)
	case "jq", "yq":
		s.read(queriedFiles(args)...)
	case "grep", "egrep", "fgrep":
		s.grep(args)
	case "rgrep":
		s.grep(slices.Insert(args, 0, literal("-r")))
	case "rg":
		s.ripgrep(args)
	case "sed":
		if files, inPlace := sedFiles(args); !inPlace {
			s.read(files...)
		}
	}
}

// writer follows a program that makes, changes or removes a file.
func (s *shell) writer(program string, args []word) {
	switch program {
	case "rm":
		s.change(removing, parseOptions(args, "", false).operands)
	case "tee", "sponge", "unlink":
		s.write(parseOptions(args, "", false).operands...)
	case "touch", "truncate":
		s.write(parseOptions(args, "-d -t -r -s --date --size --reference", false).operands...)
	case "cp", "ln", "install":
		s.transfer(args)
	case "mv":
		s.write(s.transfer(args)...)
	case "awk", "gawk":
		if o := parseOptions(args, "-F -v -f -i", false); o.flags["-i"].text == "inplace" {
			s.write(o.filesAfterScript("-f")...)
		}
	case "sed":
		if files, inPlace := sedFiles(args); inPlace {
			s.write(files...)
		}
	case "perl":
		if o := parseOptions(args, "-e -E -M -m -I", true); o.has("-i") {
			s.write(o.filesAfterScript("-e", "-E")...)
		}
	case "gofmt", "gofumpt", "goimports", "prettier":
		o := parseOptions(args, "-r --config --parser --plugin --log-level --ignore-path", false)
		if o.has("-w", "--write") {
			s.write(o.operands...)
		}
	case "yq":
		if o := parseOptions(args, "", false); o.has("-i", "--inplace") {
			s.write(queriedFiles(args)...)
		}
	case "sort":
		s.write(parseOptions(args, "-o -k -t --output", false).values("-o", "--output")...)
	case "curl":
		s.write(parseOptions(args, "-o -A -b -d -e -F -H -u -w -x -X --output", false).values("-o", "--output")...)
	case "wget":
		s.write(parseOptions(args, "-O --output-document", false).values("-O", "--output-document")...)
	case "dd":
		s.write(ddFiles(args, "of=")...)
	}
}

func ddFiles(args []word, key string) (files []word) {
	for _, arg := range args {
		if file, ok := strings.CutPrefix(arg.text, key); ok {
			files = append(files, word{text: file, known: arg.known})
		}
	}
	return files
}

// queriedFiles returns the files of jq or yq, whose filter, such as .env, can look like one.
func queriedFiles(args []word) []word {
	var given []word
	for i := 0; i < len(args); i++ {
		switch args[i].text {
		case "--arg", "--argjson", "--slurpfile", "--rawfile":
			i += 2
		case "e", "eval", "ea", "eval-all":
		default:
			given = append(given, args[i])
		}
	}
	return parseOptions(given, "-f -o -p -I --indent", false).filesAfterScript("-f")
}

func sedFiles(args []word) (files []word, inPlace bool) {
	var given []word
	for i, arg := range args {
		switch {
		case i > 0 && args[i-1].text == "-i" && arg.text == path.Ext(arg.text) && i < len(args)-1:
			// BSD's -i '' or -i .bak
		case strings.HasPrefix(arg.text, "-i"): // the rest is a backup suffix, not more flags
			inPlace = true
		default:
			given = append(given, arg)
		}
	}
	o := parseOptions(given, "-e -f --expression --file", false)
	return o.filesAfterScript("-e", "-f", "--expression", "--file"), inPlace || o.has("-i", "--in-place")
}

// transfer records what cp or a program like it would make, and returns its sources.
func (s *shell) transfer(args []word) (sources []word) {
	o := parseOptions(args, "-t -m -S --target-directory", false)
	operands := slices.Concat(o.operands, o.values("-t", "--target-directory"))
	if len(operands) < 2 {
		return nil
	}
	sources, dest := operands[:len(operands)-1], operands[len(operands)-1]
	if isOutput(dest.text) {
		s.readBelow(recursion{}, sources)
	}
	if info, err := os.Stat(s.locate(dest)); (err != nil || !info.IsDir()) && !strings.HasSuffix(dest.text, "/") {
		s.write(dest)
		return sources
	}
	for _, from := range sources {
		s.write(word{text: path.Join(dest.text, path.Base(from.text)), known: dest.known && from.known})
	}
	return sources
}
