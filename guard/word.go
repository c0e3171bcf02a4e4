package guard

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coldstart/coldstart/shell/quoting"
)

// Limits on the variables that are followed, which a script could otherwise double and double again.
const (
	maxVars    = 64
	maxValue   = 4096
	maxChoices = 32 // that one word becomes
)

// A word is one argument, with its quotes removed.
type word struct {
	text  string // parts that are not known stay as they were written
	known bool
	glob  bool // it has a wildcard outside quotes
	brace bool // it has a { outside quotes

	found []target // the files that find would put in its place, where its text is not known
}

func literal(text string) word { return word{text: text, known: true} }

func (s *shell) expand(w *syntax.Word) word {
	out := literal("")
	if w == nil {
		return out
	}
	var text strings.Builder
	s.expandParts(&out, &text, w.Parts, false)
	out.text = text.String()
	if first, ok := w.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~") {
		home, set := s.vars["HOME"]
		if rest := out.text[1:]; set && (rest == "" || rest[0] == '/') {
			out.text = home.text + rest
		} else {
			out.known = false
		}
	}
	return out
}

// fields returns the one or more arguments that a word becomes. Of several {a,b} it knows none.
func (s *shell) fields(w *syntax.Word) []word {
	whole := s.expand(w)
	if _, isVariable := w.Parts[0].(*syntax.ParamExp); isVariable && len(w.Parts) == 1 && whole.known {
		if texts := strings.Fields(whole.text); len(texts) > 1 && len(texts) <= maxChoices {
			split := make([]word, len(texts))
			for i, text := range texts {
				split[i] = word{text: text, known: true, glob: whole.glob}
			}
			return split
		}
	}
	before, rest, _ := strings.Cut(whole.text, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !whole.brace || !whole.known || !closed || !strings.Contains(list, ",") {
		return []word{whole}
	}
	if strings.Contains(rest, "{") || strings.Count(list, ",") >= maxChoices {
		return []word{{text: whole.text}}
	}
	var all []word
	for choice := range strings.SplitSeq(list, ",") {
		all = append(all, word{text: before + choice + after, known: true, glob: whole.glob})
	}
	return all
}

func (s *shell) expandParts(out *word, text *strings.Builder, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			out.glob = out.glob || !quoted && strings.ContainsAny(p.Value, "*?[")
			out.brace = out.brace || !quoted && strings.Contains(p.Value, "{")
			text.WriteString(quoting.Unescape(p.Value, quoted))
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			s.expandParts(out, text, p.Parts, true)
		case *syntax.ParamExp:
			written := source(p)
			value := s.variable(strings.Trim(written, "${}"))
			if value.found != nil {
				out.found = value.found
			}
			if !value.known || text.Len()+len(value.text) > maxValue {
				value, out.known = word{text: written}, false
			}
			out.glob = out.glob || value.glob
			text.WriteString(value.text)
		default:
			substitution, _ := p.(*syntax.CmdSubst)
			printed := s.trace.printed[substitution]
			if printed.known {
				text.WriteString(printed.text)
				continue
			}
			out.known, out.found = false, printed.found
			text.WriteString("$(...)")
		}
	}
}

func (s *shell) variable(name string) word {
	if name == "PWD" {
		return word{text: s.dir, known: s.dir != ""}
	}
	return s.vars[name]
}

func source(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, node) // it fails only on a node that the parser does not make
	return text.String()
}

// hereDocument returns the literal text of a here-document.
func hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	var text strings.Builder
	for _, part := range r.Hdoc.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text.WriteString(lit.Value)
		} else {
			text.WriteString("$UNKNOWN")
		}
	}
	return text.String()
}

// commandLine returns a simple command as rules see it: the program without
// its folder, one space between words, and quotes only where a word has blanks.
func commandLine(program string, args []word) string {
	var line []string
	for _, arg := range slices.Concat([]word{literal(program)}, args) {
		if arg.text == "" || strings.ContainsAny(arg.text, " \t\r\n") {
			line = append(line, "'"+strings.Join(strings.Fields(strings.ReplaceAll(arg.text, "'", `"`)), " ")+"'")
		} else {
			line = append(line, arg.text)
		}
	}
	return strings.Join(line, " ")
}

// options are a command's arguments, taken apart as getopt would.
type options struct {
	operands []word
	flags    map[string]word // by "-x" or "--name"; the last value given
	given    []option        // all of them, in order
}

type option struct {
	flag  string
	value word
}

// parseOptions knows from valued, a list with spaces, which flags take a value.
// With inOrder, everything from the first operand on is an operand.
func parseOptions(args []word, valued string, inOrder bool) options {
	o := options{flags: map[string]word{}}
	takesValue := func(flag string) bool { return strings.Contains(" "+valued+" ", " "+flag+" ") }
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		// set gives the flag its attached text, or failing that the next argument.
		set := func(flag, attached string) {
			o.flags[flag] = word{text: attached, known: arg.known}
			if attached == "" && takesValue(flag) && len(args) > 0 {
				o.flags[flag], args = args[0], args[1:]
			}
			o.given = append(o.given, option{flag, o.flags[flag]})
		}
		switch {
		case arg.text == "--":
			o.operands, args = append(o.operands, args...), nil
		case strings.HasPrefix(arg.text, "--"):
			flag, attached, _ := strings.Cut(arg.text, "=")
			set(flag, attached)
		case len(arg.text) > 1 && arg.text[0] == '-':
			for i := 1; i < len(arg.text) && arg.text[i] != '.'; i++ { // a dot begins a suffix, as in -pi.bak
				flag := "-" + arg.text[i:i+1]
				if takesValue(flag) {
					set(flag, arg.text[i+1:])
					break
				}
				set(flag, "")
			}
		case inOrder:
			o.operands, args = append([]word{arg}, args...), nil
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// values returns what was given for any of the flags.
func (o options) values(flags ...string) []word {
	var given []word
	for _, flag := range flags {
		if value, ok := o.flags[flag]; ok {
			given = append(given, value)
		}
	}
	return given
}

// each returns every use of any of the flags, in order.
func (o options) each(flags ...string) []option {
	return slices.DeleteFunc(slices.Clone(o.given), func(g option) bool { return !slices.Contains(flags, g.flag) })
}

// texts returns the value of every use of any of the flags, in order.
func (o options) texts(flags ...string) []string {
	var texts []string
	for _, given := range o.each(flags...) {
		texts = append(texts, given.value.text)
	}
	return texts
}

func (o options) has(flags ...string) bool { return len(o.values(flags...)) > 0 }

// filesAfterScript returns the operands of a program such as sed or grep,
// whose first operand is its script unless one of the flags gave that.
func (o options) filesAfterScript(flags ...string) []word {
	if o.has(flags...) {
		return o.operands
	}
	return afterFirst(o.operands)
}

func joined(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func afterFirst(words []word) []word { return words[min(1, len(words)):] }
