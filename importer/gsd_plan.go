package importer

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/markdown"
	"github.com/coldstart/coldstart/record/phrase"
)

var (
	firstNumber = pattern(gsdNumber)
	// gsdPlanNumber matches the "03-02" of a plan's name, or the bare number of one in a known phase.
	gsdPlanNumber = pattern(`^(?:(` + gsdNumber + `)-)?(\d+[a-z]?)\b`)
	gsdFileKind   = pattern(`PLAN-|SUMMARY-|-?(?:PLAN|SUMMARY)\.md$`)
	boxLine       = pattern(`(?m)^[ \t]*([-*+] \[[ xX]\] .*)`)

	// A line is a command if it starts with a usual program and has no word of a sentence outside quotes.
	usualProgram = pattern(`^(?:\./|! |\[ |[A-Z_]+=\S|(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|go|cargo|python3?|` +
		`pytest|uv|poetry|ruff|mypy|make|just|mvn|gradle|dotnet|swift|flutter|dart|mix|bundle|php|composer|` +
		`bash|sh|test|grep|rg|ls|cat|cd|git|cmp|diff|true|false)(?: |$))`)
	sentenceWord = pattern(`(?i)(?:^|\s)(?:passes|succeeds|should|must|shows?|returns?|exits|exists?|compiles|` +
		`works|prints|outputs|completes|reports|lists|runs|starts|builds|contains|confirms|has|is|are|and|with|` +
		`without|the|to|—|–|→|->|-)[.,:]?(?:\s|$)|\s\(\w|\w\.$`)
	// unfinishedLine matches, outside quotes, what shows that a command goes on in the next line.
	unfinishedLine = pattern("[\"'`]|<<|[&|]$")
	quoted         = pattern(`"(?:[^"\\]|\\.)*"|'[^']*'`)
	// absoluteCD matches the start of a command that only works on its author's machine.
	absoluteCD = pattern(`^cd\s+(?:"((?:[A-Za-z]:|[/~])[^"]*)"|((?:[A-Za-z]:|[/~])\S*))\s*&&\s*`)
)

func isQuick(name string) bool { return slices.Contains(strings.Split(name, "/"), "quick") }

// readGSDPlan makes a card of a plan's outline. The plan itself, which is XML in part, goes beside it.
func readGSDPlan(s *source, name, scope, folder string, phases map[string]*work) *work {
	text := s.document(name)
	if text == nil {
		return nil
	}
	number := firstNumber().FindString(folder)
	idOf := func(file string) string {
		file = gsdFileKind().ReplaceAllString(path.Base(file), "")
		if isQuick(name) {
			return scope + "quick-" + cmp.Or(file, folder)
		}
		if parts := gsdPlanNumber().FindStringSubmatch(file); parts != nil {
			return scope + cmp.Or(parts[1], number) + "-" + parts[2]
		}
		return strings.TrimSuffix(scope+number+"-"+file, "-")
	}
	id, beside, status := idOf(name), []string{name}, card.StatusOpen
	for _, other := range s.files {
		if path.Dir(other) == text.dir && strings.Contains(path.Base(other), "SUMMARY") && idOf(other) == id {
			beside, status = append(beside, other), card.StatusDone
		}
	}
	phase := phases[unpadded(gsdPhaseID(scope, folder))]
	switch {
	case isQuick(name):
		phase = nil
	case phase != nil && phase.status == card.StatusDone: // GSD trusts its roadmap over its files
		status = card.StatusDone
	case status == card.StatusOpen && strings.HasPrefix(name, "milestones/"):
		status = card.StatusDropped
	}

	objective := element(text.body, "objective")
	var outline prose
	outline.add("", objective)
	outline.add("## Tasks", gsdSteps(text.body, status))
	_, title, _ := strings.Cut(folder, number+"-")
	plan := s.workAtLine(name, 0, id, titleFromName(cmp.Or(title, folder)), outline)
	if plan == nil {
		return nil
	}
	plan.title += " (" + markdown.OneLine(id) + ")"
	plan.plan.dir, plan.status, plan.allChanges = text.dir, status, true
	first, _, _ := strings.Cut(objective, "\n\n")
	plan.goal = markdown.Inline(first).Text()
	plan.beside = s.readCopies(id, text.dir, beside)
	plan.beside[0].primary = true
	if phase != nil {
		plan.parent = phase.id
	}
	for _, other := range looseList(text.head, "depends_on") {
		// A bare number that is no earlier plan's means a phase, which the roadmap orders.
		bare, err := strconv.Atoi(other)
		if own, _ := strconv.Atoi(id[strings.LastIndex(id, "-")+1:]); err != nil || bare < own {
			plan.needs = append(plan.needs, idOf(other))
		}
	}
	plan.changes = looseList(text.head, "files_modified")
	for _, task := range elements(text.body, "task") {
		plan.changes = append(plan.changes, namedPaths(element(task, "files"))...)
		plan.checks = append(plan.checks, s.gsdChecks(task)...)
	}
	return plan
}

// gsdSteps lists a plan's tasks, and then the boxes of its own checklists.
func gsdSteps(body string, status card.Status) string {
	if status == card.StatusDropped {
		status = card.StatusOpen
	}
	var lines []string
	for _, task := range elements(body, "task") {
		name := cmp.Or(element(task, "decision"), element(task, "name"),
			element(task, "what-built"), element(task, "action"))
		lines = append(lines, listItem(status, markdown.Escape(cmp.Or(name, "Untitled task"))))
		if done := element(task, "done"); done != "" {
			lines = append(lines, "  - Done when: "+markdown.EscapeInline(done))
		}
	}
	checklists := element(body, "verification") + "\n" + element(body, "success_criteria")
	for _, box := range boxLine().FindAllStringSubmatch(checklists, -1) {
		lines = append(lines, "-"+box[1][1:])
	}
	return strings.Join(lines, "\n")
}

// gsdChecks reads how a task is verified. Only what is plainly a command becomes one:
// prose may name a command that is meant to fail, or that never ends.
func (s *source) gsdChecks(task string) (checks []card.Check) {
	byHand := func(text string) {
		if text = markdown.OneLine(strings.Join(strings.Fields(text), " ")); text != "" {
			checks = append(checks, card.Check{Kind: card.ManualCheck, Text: "Verify: " + text})
		}
	}
	read := func(text string, automated bool) {
		commands := commandLines(text, automated)
		for _, command := range commands {
			checks = append(checks, card.Check{Kind: card.CommandCheck, Text: s.fromProjectRoot(command)})
		}
		if commands == nil {
			byHand(text)
		}
	}
	rest := element(task, "verify")
	for _, automated := range elements(rest, "automated") {
		read(automated, true)
	}
	read(xmlTag().ReplaceAllString(rest, ""), false)
	byHand(element(task, "how-to-verify"))
	return checks
}

// xmlTag matches a verification's commands, which are read apart, and the tags around its other parts.
var xmlTag = pattern(`(?s)<automated>.*?</automated>|</?(?:manual|human-check|sampling_rate)>`)

// commandLines returns the lines of text if each is a command, and else nil.
func commandLines(text string, automated bool) (commands []string) {
	entities := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "\\\n", " ")
	lines := strings.Split(strings.TrimSpace(entities.Replace(text)), "\n")
	for _, line := range lines {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || strings.HasPrefix(line, "```") {
			continue
		}
		if code := markdown.Inline(strings.TrimPrefix(line, "- ")); len(code) == 1 && code[0].Kind == markdown.Code {
			line = code[0].Text
		}
		bare := quoted().ReplaceAllString(line, "q")
		movesTheRest := len(lines) > 1 && strings.HasPrefix(bare, "cd ") && !strings.Contains(bare, "&&")
		isWhole := !movesTheRest && !unfinishedLine().MatchString(bare)
		isPlain := usualProgram().MatchString(line) && !sentenceWord().MatchString(bare)
		// "MISSING" is how a plan says that the test is still to be written.
		if !isWhole || !isPlain && (!automated || len(lines) > 1 || beginsWith(line, "missing", "manual", "n")) {
			return nil
		}
		commands = append(commands, markdown.OneLine(line))
	}
	return commands
}

// fromProjectRoot replaces a leading `cd /home/ann/shop/web &&` with as much of that path as the project has.
func (s *source) fromProjectRoot(command string) string {
	cd := absoluteCD().FindStringSubmatch(command)
	if cd == nil {
		return command
	}
	rest := command[len(cd[0]):]
	for folder := strings.ReplaceAll(cd[1]+cd[2], `\`, "/"); folder != ""; {
		_, folder, _ = strings.Cut(folder, "/")
		if info, err := s.project.Stat(path.Clean("./" + folder)); err == nil && info.IsDir() && folder != "" {
			return "cd " + phrase.ShellWord(folder) + " && " + rest
		}
	}
	return rest
}

// elements returns the text inside each XML element of that name. A plan is no well-formed XML.
func elements(text, name string) (inner []string) {
	for {
		_, rest, found := strings.Cut(text, "<"+name)
		if text = rest; !found {
			return inner
		}
		if strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, " ") {
			_, rest, _ = strings.Cut(rest, ">")
			if content, below, closed := strings.Cut(rest, "</"+name+">"); closed {
				inner, text = append(inner, strings.TrimSpace(content)), below
			} else {
				return inner
			}
		}
	}
}

func element(text, name string) string { return cmp.Or(elements(text, name)...) }
