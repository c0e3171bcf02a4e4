package projections

import "strings"

// The reference pages, which only a harness root has.
const (
	referenceDir     = "docs/reference"
	classesReference = referenceDir + "/classes.md"
	verbsReference   = referenceDir + "/verbs.md"
)

// A Catalogue is the classes and verbs, as plain data: this package cannot import those that declare them.
type Catalogue struct {
	Classes []Class // in roster order
	Verbs   []Verb  // in the order of the help
	Flags   []Flag  // those that every verb takes
}

// A Class describes one class of the roster.
type Class struct {
	Name        string
	Summary     string // one line of text
	Doc         string // Markdown
	HarnessOnly bool
}

// A Verb describes one command of the command line.
type Verb struct {
	Name        string // one word, also for a subcommand
	Aliases     []string
	Usage       string // the whole line, such as "coldstart dock add NAME"
	Summary     string // one line of text
	Description string // Markdown
	Example     string // shell lines
	Flags       []Flag
	Mage        string // the Mage target, or empty
	Subcommands []Verb
}

// A Flag describes one flag of a verb.
type Flag struct {
	Name      string // without dashes
	Shorthand string // one letter, or empty
	Value     string // what stands for its value, such as "CLASS"; empty for a switch
	Usage     string
}

// Reference returns the reference pages of a harness root.
func Reference(catalogue Catalogue) []File {
	return []File{classesPage(catalogue.Classes), verbsPage(catalogue)}
}

func classesPage(classes []Class) File {
	p := newPage("Classes", "Verification runs these classes, in this order. `coldstart classes NAME` explains "+
		"one in the terminal.")
	add := p.table("", "Class", "Runs on", "Summary")
	for _, class := range classes {
		scope := "both shapes"
		if class.HarnessOnly {
			scope = "a harness root"
		}
		add(headingLink(class.Name, "", class.Name), scope, cell(class.Summary))
	}
	for _, class := range classes {
		p.block("## " + class.Name)
		p.block(class.Doc)
	}
	return p.file(classesReference)
}

func verbsPage(catalogue Catalogue) File {
	p := newPage("Verbs", "A verb exits 0 when it did its job, 1 when the tree is at fault, "+
		"and 2 when Coldstart or its invocation broke.")
	add := p.table("", "Verb", "Mage target", "Summary")
	for _, verb := range catalogue.Verbs {
		target := ""
		if verb.Mage != "" {
			target = code(verb.Mage)
		}
		add(headingLink(verb.Name, "", verb.Name), target, cell(verb.Summary))
	}
	listFlags(p, "## Flags of every verb", catalogue.Flags)
	for _, verb := range catalogue.Verbs {
		describeVerb(p, "##", verb.Name, verb)
	}
	return p.file(verbsReference)
}

func describeVerb(p *page, level, name string, verb Verb) {
	p.block(level + " " + name)
	p.fence("text", verb.Usage)
	if p.block(verb.Description); verb.Description == "" {
		p.block(cell(verb.Summary) + ".")
	}
	if len(verb.Aliases) > 0 {
		p.block("Also spelled " + list(verb.Aliases, code) + ".")
	}
	listFlags(p, "", verb.Flags)
	if verb.Example != "" {
		p.fence("sh", dedent(verb.Example))
	}
	for _, sub := range verb.Subcommands {
		describeVerb(p, level+"#", name+" "+sub.Name, sub)
	}
}

func listFlags(p *page, heading string, flags []Flag) {
	add := p.table(heading, "Flag", "Meaning")
	for _, flag := range flags {
		spelling := code(strings.TrimSpace("--" + flag.Name + " " + flag.Value))
		if flag.Shorthand != "" {
			spelling = code("-"+flag.Shorthand) + ", " + spelling
		}
		add(spelling, cell(flag.Usage))
	}
}

// dedent takes from every line the indent that terminal help gives the first.
func dedent(text string) string {
	indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
	return strings.ReplaceAll(text[len(indent):], "\n"+indent, "\n")
}
