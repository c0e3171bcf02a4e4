package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/internal/dev/corpus"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
)

// A work is one command to time. It begins in a project that is as it was committed.
type work struct {
	name    string
	command string // words, quoted as for a shell
	stdin   string
	before  string // a script that sets the scene
	writes  bool   // the project is reset, and the scene set, before each run
	says    string // what the output must hold, where exit 0 does not show that the work was done
	target  target
}

// A target bounds a work's time by a multiple of a peer's.
type target struct {
	peer   string
	factor float64
}

// The work that other work is measured against.
const (
	empty  = "empty Go program"
	lychee = "lychee"
	verify = "verify"
	strict = "verifystrict"
)

// Scenes.
var (
	started = "coldstart start; "
	built   = started + fmt.Sprintf(`echo '// %s' >>%s; sed 's/^- \[ \]/- [x]/' %[3]s >ticked; mv ticked %[3]s; `,
		corpus.ActiveWork, corpus.ActiveFile, layout.CardFile(corpus.ActiveSection))
	adrs = `mkdir adr; for n in $(seq 10 29); do
		printf '# %s. Use queue %s\n\nDate: 2020-01-%s\n\n## Status\n\nAccepted\n' $n $n $n >adr/00$n-use-queue.md
	done`
)

// Work that is timed in more than one table.
var (
	firstStart = work{name: "start, first", command: "coldstart start", writes: true, says: "Goal:"}
	closing    = work{name: "close", command: "coldstart close", before: built, writes: true, says: "is done"}
)

// A suite is one table of the report: some work, on each of some projects.
type suite struct {
	title    string
	works    []work // peers come before the work that needs them
	projects []project
}

// suites returns all that can be timed. Source is the folder of the Magefile.
func suites(o Options, source string) []suite {
	sizes := slices.Compact(slices.Sorted(slices.Values(o.Sizes)))
	var all []project
	for _, shape := range corpus.Shapes() {
		for _, size := range sizes {
			all = append(all, project{shape: shape, documents: size})
		}
	}
	mature, large := all[:len(sizes)], all[0]
	large.files = o.Files
	list := []suite{
		{"At every turn", turnWork(), mature},
		{"Reading the record", readingWork(), all},
		{"Changing the record", changingWork(), mature},
		{"Upkeep", upkeepWork(), all[:1]},
		{"Through Mage", mageWork(source), all[:1]},
	}
	if o.Files > 0 {
		list = append(list, suite{"In a large repository", largeWork(), []project{large}})
	}
	return list
}

// turnWork is what an agent waits for again and again during a session.
func turnWork() []work {
	hook := func(name, event, fields, says string) work {
		payload := `{"session_id":"s",` + fields + `}`
		return work{name: name, command: "coldstart hook claude " + event, stdin: payload, says: says}
	}
	tool := func(name, input string) string { return `"tool_name":"` + name + `","tool_input":{` + input + `}` }
	works := []work{
		{name: "look", command: "coldstart look", says: "Goal:"},
		{name: "start, repeated", command: "coldstart start", says: "Goal:"},
		hook("hook open", "open", `"source":"startup"`, "Goal:"),
		hook("hook tool, an edit", "tool", tool("Edit", `"file_path":"`+corpus.ActiveFile+`"`), ""),
		hook("hook tool, a command", "tool", tool("Bash", `"command":"go test ./... && git status"`), ""),
		hook("hook tool, a denial", "tool", tool("Bash", `"command":"git push --force"`), "deny"),
		hook("hook tool, git diff", "tool", tool("Bash", `"command":"git diff"`), ""),
		hook("hook stop", "stop", `"stop_hook_active":false`, ""),
	}
	for i := range works {
		works[i].before, works[i].target = started, target{empty, 3}
	}
	return append([]work{{name: empty, command: "empty", before: started}}, works...)
}

func readingWork() []work {
	oneLoad := target{verify, 1}
	view := func(words, says string) work {
		return work{name: words, command: "coldstart " + words, says: says, target: oneLoad}
	}
	proved := closing
	proved.target = target{strict, 1.75}
	return []work{
		{
			name: lychee,
			command: `lychee --offline --include-fragments --hidden --no-progress ` +
				`--exclude-path '/MAP\.md$' ` + layout.Dir,
		},
		{name: verify, command: "coldstart verify", target: target{lychee, 0.4}},
		{name: strict, command: "coldstart verifystrict"},
		view("show", "[done]"),
		view("board", corpus.ActiveSection),
		view("board --format json", corpus.ActiveSection),
		view("board --format html", corpus.ActiveSection),
		{name: "search", command: "coldstart search stale token", target: oneLoad},
		{name: "audit", command: "coldstart audit"},
		{
			name: "look, no pointer", command: "coldstart look",
			before: "rm " + layout.PointerFile, says: "Goal:", target: oneLoad,
		},
		proved,
	}
}

func changingWork() []work {
	return []work{
		firstStart,
		{
			name: "note", command: "coldstart note 'Tokens expire early' --path 'server/**'",
			before: started, writes: true,
		},
		{name: "pause", command: "coldstart pause --next 'Check the expiry'", before: started, writes: true},
		{
			name: "decide", command: "coldstart decide 'Limits are per tenant' --why 'Offices share an address'",
			writes: true,
		},
		{
			name: "plan", writes: true,
			command: "coldstart plan 'Fix login' --goal 'Old tokens get a 401' --step 'Check them' --check true",
		},
		{
			name: "regenerate", command: "coldstart regenerate",
			before: "rm .coldstart/*/MAP.md", writes: true, says: "wrote",
		},
	}
}

func upkeepWork() []work {
	return []work{
		{name: "inventory", command: "coldstart inventory"},
		{name: "search --path", command: "coldstart search --path server/token/expiry.go"},
		{name: "classes", command: "coldstart classes"},
		{name: "dock list", command: "coldstart dock list"},
		{
			name: "audit --since", command: "coldstart audit --since HEAD",
			before: built + "coldstart close", says: "upholds 1",
		},
		{name: "dock remove", command: "coldstart dock remove go", writes: true},
		{
			name: "init, fresh", command: "coldstart init --root fresh --hosts claude",
			before: "mkdir fresh", writes: true,
		},
		{
			name: "import, 20 ADRs", command: "coldstart import adr adr",
			before: adrs, writes: true, says: "20 decisions",
		},
		{name: "uninstall", command: "coldstart uninstall", writes: true},
	}
}

// mageWork runs the Magefile of the folder source on the project.
func mageWork(source string) []work {
	works := []work{
		{command: "look", says: "Goal:"},
		{command: "verify"},
		{command: "show"},
		{command: "audit"},
		{command: "start", writes: true, says: "Goal:"},
		{command: "note -text=Slow", writes: true},
		{command: "pause -next=Test", before: started, writes: true},
		{command: "close", before: built, writes: true, says: closing.says},
	}
	for i, w := range works {
		verb, _, _ := strings.Cut(w.command, " ")
		works[i].name = "mage " + verb
		works[i].command = "go -C " + phrase.ShellWord(source) + " tool mage -w {project} " + w.command
	}
	return works
}

// largeWork is what grows with the application, beside what git alone takes there.
func largeWork() []work {
	return []work{
		{name: "git status", command: "git status --porcelain"},
		{name: verify, command: "coldstart verify"},
		firstStart,
		closing,
	}
}

// selected returns the work whose name begins with one of only, and its peers.
func selected(works []work, only []string) []work {
	if len(only) == 0 {
		return works
	}
	wanted := map[string]bool{}
	for _, w := range works {
		if slices.ContainsFunc(only, func(prefix string) bool { return strings.HasPrefix(w.name, prefix) }) {
			wanted[w.name], wanted[w.target.peer] = true, true
		}
	}
	return slices.DeleteFunc(works, func(w work) bool { return !wanted[w.name] })
}

func checkSelection(o Options) error {
	for _, prefix := range o.Only {
		hasIt := func(s suite) bool { return len(selected(s.works, []string{prefix})) > 0 }
		if !slices.ContainsFunc(suites(o, ""), hasIt) {
			return fmt.Errorf("no work's name begins with %q; name a verb, or mage", prefix)
		}
	}
	return nil
}
