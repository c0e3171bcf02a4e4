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
	beyond string // if set, only the time beyond this work's counts
	sizes  []int  // the sizes at which it applies; nil for all
}

// The work that other work is measured against.
const (
	empty  = "empty Go program"
	lychee = "lychee"
	verify = "verify"
)

// Scenes.
const (
	started = "coldstart start; "
	adrs    = `mkdir adr; for n in $(seq 10 29); do
		printf '# %s. Use queue %s\n\nDate: 2020-01-%s\n\n## Status\n\nAccepted\n' $n $n $n >adr/00$n-use-queue.md; done`
)

// recordWork is what is timed at every size. Peers come before the work that needs them.
func recordWork() []work {
	instant, oneLoad := target{peer: empty, factor: 3}, target{peer: verify, factor: 1}
	hook := func(name, event, fields, says string, target target) work {
		return work{
			name: name, command: "coldstart hook claude " + event, stdin: `{"session_id":"s"` + fields + `}`,
			before: started, says: says, target: target,
		}
	}
	return []work{
		{name: empty, command: "empty"},
		{name: "look", command: "coldstart look", says: "Goal:", target: instant},
		{name: "start, repeated", command: "coldstart start", before: started, says: "Goal:", target: instant},
		hook("hook open", "open", `,"source":"startup"`, "Goal:", instant),
		hook("hook tool, an edit", "tool", `,"tool_name":"Edit","tool_input":{"file_path":"`+corpus.ActiveFile+`"}`, "", instant),
		hook("hook tool, a command", "tool", `,"tool_name":"Bash","tool_input":{"command":"go test ./... && git status"}`, "", instant),
		hook("hook tool, a denial", "tool", `,"tool_name":"Bash","tool_input":{"command":"git push --force"}`, "deny", instant),

		{name: lychee, command: `lychee --offline --include-fragments --hidden --no-progress --exclude-path '/MAP\.md$' ` + layout.Dir},
		{name: verify, command: "coldstart verify", target: target{peer: lychee, factor: 0.5, sizes: []int{1000, 10_000}}},
		{name: "verifystrict", command: "coldstart verifystrict", target: target{peer: empty, factor: 200, beyond: verify}},
		{name: "regenerate", command: "coldstart regenerate", says: "up to date", target: oneLoad},
		{name: "regenerate, no maps", command: "coldstart regenerate", before: "rm .coldstart/MAP.md .coldstart/*/MAP.md", writes: true, says: "wrote", target: oneLoad},
		{name: "inventory", command: "coldstart inventory", target: oneLoad},
		{name: "decide", command: "coldstart decide 'Limits are per tenant' --why 'Offices share an address' --path 'server/**'", writes: true, target: oneLoad},
		{name: "plan", command: "coldstart plan 'Fix login' --goal 'Old tokens get a 401' --step 'Check the expiry' --check true", writes: true, target: oneLoad},
		{name: "board", command: "coldstart board", target: oneLoad},
		{name: "search", command: "coldstart search stale token", target: oneLoad},
		{name: "search --path", command: "coldstart search --path server/token/expiry.go", target: oneLoad},

		firstStart(),
		{name: "pause", command: "coldstart pause --next 'Check the expiry'", before: started, writes: true},
		closing(),
		hook("hook stop", "stop", "", "", target{}),
		{name: "classes", command: "coldstart classes"},
		{name: "dock list", command: "coldstart dock list"},
		{name: "dock add", command: "coldstart dock add go", before: "coldstart dock remove go", writes: true},
		{name: "dock remove", command: "coldstart dock remove go", writes: true},
		{name: "init, fresh", command: "coldstart init --root fresh --hosts claude", before: "mkdir fresh", writes: true},
		{name: "init, repeated", command: "coldstart init"},
		{name: "import, 20 ADRs", command: "coldstart import adr adr", before: adrs, writes: true, says: "20 decisions"},
		{name: "uninstall", command: "coldstart uninstall", writes: true},
	}
}

func firstStart() work {
	return work{name: "start, first", command: "coldstart start", writes: true, says: "Goal:"}
}

func closing() work {
	build := fmt.Sprintf(`echo '// edited' >>%s; sed 's/^- \[ \]/- [x]/' %[2]s >ticked; mv ticked %[2]s`, corpus.ActiveFile, layout.CardFile(corpus.ActiveSection))
	return work{name: "close", command: "coldstart close", before: started + build, writes: true, says: "is done"}
}

// mageWork runs the Magefile of the folder source on the project.
func mageWork(source string) []work {
	var works []work
	for _, verb := range []string{"look", "start", "inventory", "verify", "verifystrict", "regenerate"} {
		works = append(works, work{name: "mage " + verb, command: "go -C " + phrase.ShellWord(source) + " tool mage -w {project} " + verb})
	}
	return works
}

// largeWork is what grows with the application, beside what git alone takes there.
func largeWork() []work {
	return []work{
		{name: "git status", command: "git status --porcelain"},
		firstStart(),
		{name: "start, repeated", command: "coldstart start", before: started, says: "Goal:"},
		{name: verify, command: "coldstart verify"},
		closing(),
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
			wanted[w.name], wanted[w.target.peer], wanted[w.target.beyond] = true, true, true
		}
	}
	return slices.DeleteFunc(works, func(w work) bool { return !wanted[w.name] })
}

func checkSelection(only []string) error {
	for _, prefix := range only {
		if len(selected(slices.Concat(recordWork(), mageWork(""), largeWork()), []string{prefix})) == 0 {
			return fmt.Errorf("no work's name begins with %q; name a verb, or mage", prefix)
		}
	}
	return nil
}
