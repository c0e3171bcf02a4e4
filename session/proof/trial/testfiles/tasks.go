package testfiles

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// tasks returns the names that a call gives to npm, make or their like.
func (c call) tasks() []string {
	var names []string
	for i, word := range c.words[1:] {
		if word == "--" {
			break
		}
		if !isFlag(word) && !strings.Contains(word, "=") && !takesValue().MatchString(c.words[i]) {
			names = append(names, word)
		}
	}
	switch {
	case taskRunner().MatchString(c.program()):
		return names
	case !packageManager().MatchString(c.program()) || len(names) == 0:
		return nil
	case names[0] == "run" || names[0] == "run-script":
		return names[1:min(2, len(names))]
	case names[0] == "t":
		return []string{"test"}
	}
	return names[:1]
}

var (
	packageManager = oneOf(`npm pnpm yarn bun`)
	taskRunner     = oneOf(`g?make just`)
	takesValue     = oneOf(`-[Cfw] --(prefix|dir|cwd|directory|file|workspace|filter)`)
	inWorkspaces   = oneOf(`-(w|ws|r) --(workspaces?|filter|recursive)(=.*)? workspaces?`)
)

// A recipe is shell text that a task runs.
type recipe struct{ text, dir string }

// recipes returns what a call of npm, make or their like runs in one version of the project.
func (v version) recipes(c call) []recipe {
	dir := path.Join(c.dir, c.after("-C", "--directory", "--prefix", "--dir", "--cwd"))
	if taskRunner().MatchString(c.program()) {
		names := []string{c.after("-f", "--file"), "GNUmakefile", "makefile", "Makefile", "justfile", "Justfile"}
		for _, name := range names {
			if content := v.read(path.Join(dir, name)); content != nil {
				return parseMakefile(string(content)).recipes(c.tasks(), dir)
			}
		}
		return nil
	}
	var recipes []recipe
	for _, task := range c.tasks() {
		manifests := []string{path.Join(dir, "package.json")}
		if slices.ContainsFunc(c.words, inWorkspaces().MatchString) {
			manifests = v.manifests
		}
		for _, manifest := range manifests {
			var parsed struct{ Scripts map[string]string }
			_ = json.Unmarshal(withoutBOM(v.read(manifest)), &parsed) // npm will say what is wrong with it
			for _, name := range []string{"pre" + task, task, "post" + task} {
				if text := parsed.Scripts[name]; text != "" && !strings.Contains(text, "Error: no test specified") {
					recipes = append(recipes, recipe{text, path.Dir(manifest)})
				}
			}
		}
	}
	return recipes
}

// A makefile is as much of a Makefile or justfile as tells what its targets run.
type makefile struct {
	first     string
	needs     map[string][]string
	lines     map[string][]string
	variables map[string]string
}

var (
	makeVariable  = pattern(`^(?:export +)?(\w+)\s*[:?+]*=\s*(.*)`)
	makeRule      = pattern(`^([^\s:#][^:#]*):+([^;]*);?(.*)`)
	makeReference = pattern(`\$\$|\$[({]\w+[)}]`)
)

func parseMakefile(text string) makefile {
	m := makefile{needs: map[string][]string{}, lines: map[string][]string{}}
	m.variables = map[string]string{"MAKE": "make"}
	var targets []string
	for line := range strings.SplitSeq(strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r", "").Replace(text), "\n") {
		if variable := makeVariable().FindStringSubmatch(line); variable != nil {
			m.variables[variable[1]] = m.expand(variable[2])
			continue
		}
		var needs []string
		if rule := makeRule().FindStringSubmatch(line); rule != nil {
			targets, needs, line = strings.Fields(m.expand(rule[1])), strings.Fields(m.expand(rule[2])), rule[3]
		} else if strings.TrimLeft(line, " \t") == line {
			continue
		}
		for _, target := range targets {
			if m.first == "" && !strings.HasPrefix(target, ".") {
				m.first = target
			}
			m.needs[target] = append(m.needs[target], needs...)
			m.lines[target] = append(m.lines[target], strings.TrimLeft(line, " \t@+-"))
		}
	}
	return m
}

func (m makefile) expand(text string) string {
	const longest = 4 << 10 // variables that double each other must not fill the memory
	return makeReference().ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		} else if value, known := m.variables[strings.Trim(reference, "$(){}")]; known && len(value) < longest {
			return value
		}
		return "${unknown}"
	})
}

func (m makefile) recipes(targets []string, dir string) []recipe {
	if len(targets) == 0 {
		targets = []string{m.first}
	}
	var recipes []recipe
	seen := make(map[string]bool)
	for i := 0; i < len(targets); i++ {
		if target := targets[i]; !seen[target] && m.lines[target] != nil {
			seen[target], targets = true, append(targets, m.needs[target]...)
			recipes = append(recipes, recipe{m.expand(strings.Join(m.lines[target], "\n")), dir})
		}
	}
	return recipes
}
