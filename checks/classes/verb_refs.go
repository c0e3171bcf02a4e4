package classes

import (
	"context"
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coldstart/coldstart/checks"
	"github.com/coldstart/coldstart/hermetic"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record/glob"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
)

// mageDir is where a harness root keeps its Magefiles.
const mageDir = "magefiles"

func verbRefs() checks.Class {
	const mageFile = mageDir + "/dev.go"
	return checks.Class{
		Name:    "verb-refs",
		Summary: "Docs name only verbs, flags and Mage targets that exist",
		Doc: "Each call of the `coldstart` command in a code span or block of any Markdown file must name a " +
			"verb, subcommand and flags that the program has. Each call of `mage` must name targets that exist: " +
			"a verb's, under any namespace, or a function in " + mageDir + "/. A word in capitals is a placeholder. " +
			"Plans and decisions are left alone, since they speak of the future and the past.",
		HarnessOnly: true,
		Run:         runVerbRefs,
		SelfTest: checks.SelfTest{
			Options: checks.Options{
				Verbs: []projections.Verb{{Name: "look", Mage: "look", Flags: []projections.Flag{{Name: "format"}}}},
			},
			Clean: hermetic.Files{
				layout.ConfigFile: harnessConfig,
				"README.md":       "`coldstart look --format json`, `mage look dev:bench`\n",
				mageFile:          "package main\nfunc (Dev) Bench() {}\n",
			},
			Defects: []checks.Defect{
				{Plant: hermetic.Files{"README.md": "`coldstart leap`\n"}, Subject: "README.md", Says: `"leap"`},
				{
					Plant: hermetic.Files{"README.md": "`coldstart look --hard`\n"}, Subject: "README.md",
					Says: `"--hard"`,
				},
				{Plant: hermetic.Files{mageFile: hermetic.Gone}, Subject: "README.md", Says: `"dev:bench"`},
			},
		},
	}
}

func runVerbRefs(_ context.Context, p *checks.Pass) error {
	if len(p.Verbs) == 0 {
		return errNoVerbs
	}
	// The command line's library adds these of its own accord.
	program := projections.Verb{
		Name:        "coldstart",
		Subcommands: append(slices.Clone(p.Verbs), projections.Verb{Name: "help"}),
		Flags: append(slices.Clone(p.Flags), projections.Flag{Name: "help", Shorthand: "h"},
			projections.Flag{Name: "version"}),
	}
	targets, err := mageTargets(p)
	if err != nil {
		return err
	}
	count := 0
	for file := range pages(p) {
		if glob.AnyCovers([]string{layout.SectionsDir, layout.DecisionsDir}, file.Path) {
			continue
		}
		for _, snippet := range file.Code {
			for _, args := range calls(program.Name, snippet.Text) {
				count++
				if fault := usageFault(program, args); fault != "" {
					p.Report(problem.Problem{
						Path: file.Path, Line: snippet.Line, Message: fault, Fix: "spell it as `coldstart help` does",
					})
				}
			}
			for _, args := range calls("mage", snippet.Text) {
				count++
				if unknown := unknownTarget(targets, args); unknown != "" {
					p.Report(problem.Problem{
						Path: file.Path, Line: snippet.Line, Message: "mage has no target " + phrase.Quote(unknown),
						Fix: "spell it as `mage -l` does",
					})
				}
			}
		}
	}
	p.NoteChecked(count, "command")
	return nil
}

// Docs hold synopses such as `verify [--only CLASS]…`, which no shell parser takes.
var (
	shellWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s;])+|;`) })
	verbWord  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z|-]*$`) })
)

// calls returns the arguments of each call of the program in a line of code.
func calls(program, line string) [][]string {
	if !strings.Contains(line, program+" ") {
		return nil
	}
	isSeparator := func(word string) bool { return slices.Contains([]string{"|", "||", "&&", ";"}, word) }
	words := shellWord().FindAllString(line, -1)
	if comment := slices.Index(words, "#"); comment >= 0 {
		words = words[:comment]
	}
	var found [][]string
	for i, word := range words {
		if word != program {
			continue
		}
		if before := words[max(i-1, 0)]; i == 0 || isSeparator(before) ||
			slices.Contains([]string{"$", "!", "tool", "run:", "entry:"}, before) {
			args := words[i+1:]
			if end := slices.IndexFunc(args, isSeparator); end >= 0 {
				args = args[:end]
			}
			found = append(found, args)
		}
	}
	return found
}

// usageFault says what a command would not understand of its arguments, or nothing.
func usageFault(command projections.Verb, args []string) string {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		arg := strings.Trim(args[i], "[]….")
		switch spelling, _, hasValue := strings.Cut(arg, "="); {
		case len(arg) > 1 && arg[0] == '-':
			flag := slices.IndexFunc(command.Flags,
				func(f projections.Flag) bool { return spelling == "--"+f.Name || spelling == "-"+f.Shorthand })
			if flag < 0 {
				return command.Name + " has no flag " + phrase.Quote(spelling)
			}
			if command.Flags[flag].Value != "" && !hasValue {
				i++
			}
		case len(command.Subcommands) == 0:
		case !verbWord().MatchString(arg):
			return "" // a placeholder, after which anything may follow
		default:
			return verbFault(command, strings.Split(arg, "|"), args[i+1:])
		}
	}
	return ""
}

// verbFault tries each of the alternatives in `dock list|add|remove`.
func verbFault(command projections.Verb, alternatives, args []string) string {
	for _, name := range alternatives {
		i := slices.IndexFunc(command.Subcommands,
			func(v projections.Verb) bool { return v.Name == name || slices.Contains(v.Aliases, name) })
		if i < 0 {
			return command.Name + " has no verb " + phrase.Quote(name)
		}
		verb := command.Subcommands[i]
		verb.Name, verb.Flags = command.Name+" "+name, slices.Concat(verb.Flags, command.Flags)
		if fault := usageFault(verb, args); fault != "" {
			return fault
		}
	}
	return ""
}

// mageTargets returns, in lower case, the verbs' targets and the Magefiles' own.
func mageTargets(p *checks.Pass) ([]string, error) {
	var targets []string
	for _, verb := range p.Verbs {
		if verb.Mage != "" {
			targets = append(append(targets, verb.Mage), verb.Aliases...)
		}
	}
	_, files, err := parseGo(p, mageDir)
	for _, file := range files {
		for _, declared := range file.Decls {
			if function, ok := declared.(*ast.FuncDecl); ok && function.Name.IsExported() {
				name := function.Name.Name
				if function.Recv.NumFields() > 0 {
					name = fmt.Sprint(function.Recv.List[0].Type) + ":" + name // a namespace is an identifier
				}
				targets = append(targets, strings.ToLower(name))
			}
		}
	}
	return targets, err
}

// unknownTarget returns the first of Mage's arguments that should be a target and is not.
func unknownTarget(targets, args []string) string {
	for _, arg := range args {
		// A user's Magefile may import the verbs under any namespace.
		bare := arg[strings.LastIndexByte(arg, ':')+1:]
		switch {
		case strings.HasPrefix(arg, "-"):
		case !verbWord().MatchString(bare):
			return "" // a placeholder, after which anything may follow
		case !slices.Contains(targets, arg) && !slices.Contains(targets, bare):
			return arg
		}
	}
	return ""
}
