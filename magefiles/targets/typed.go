package targets

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// A typedTarget is a word of Mage's command line, with the flags that follow it.
type typedTarget struct {
	name  string // in lower case, with any namespace
	flags []string
}

var (
	typedMutex   sync.Mutex // dependencies run in parallel
	typedTargets = split(os.Args[1:])
)

func split(args []string) []typedTarget {
	var targets []typedTarget
	for _, arg := range args {
		if last := len(targets) - 1; !strings.HasPrefix(arg, "-") {
			targets = append(targets, typedTarget{name: strings.ToLower(arg)})
		} else if last >= 0 {
			targets[last].flags = append(targets[last].flags, arg)
		}
	}
	return targets
}

// takeTyped returns what was typed to make a call: under the verb's own name or,
// failing that, under an alias. For a call from Go code it returns nothing.
func takeTyped(c *command) typedTarget {
	typedMutex.Lock()
	defer typedMutex.Unlock()
	i := slices.IndexFunc(typedTargets, func(t typedTarget) bool {
		_, named := t.names(c.verb)
		return named && t.matches(c)
	})
	if i < 0 && len(c.texts) > 0 {
		i = slices.IndexFunc(typedTargets, func(t typedTarget) bool { return t.matches(c) })
	}
	if i < 0 {
		return typedTarget{}
	}
	typed := typedTargets[i]
	// With no values at stake it stays, since a dependency may be calling before the typed target's turn.
	if len(c.texts) > 0 {
		typedTargets = slices.Delete(typedTargets, i, i+1)
	}
	return typed
}

// names reports whether the target is the verb's own, and its namespace, such as "cs:".
func (t typedTarget) names(verb string) (namespace string, ok bool) {
	end := strings.LastIndexByte(t.name, ':') + 1
	return t.name[:end], t.name[end:] == verb || t.name == "go" && verb == "start"
}

// matches reports whether Mage would make the call's values of these flags.
func (t typedTarget) matches(c *command) bool {
	return !slices.ContainsFunc(c.texts, func(text text) bool {
		values := t.values(text.flag)
		return values == nil || values[len(values)-1] != text.passed
	})
}

// values returns each value typed for one of the binary's flags. Mage spells them without hyphens.
func (t typedTarget) values(flag string) []string {
	var values []string
	for _, word := range t.flags {
		if name, value, _ := strings.Cut(word, "="); strings.EqualFold(name, "-"+strings.ReplaceAll(flag, "-", "")) {
			values = append(values, value)
		}
	}
	return values
}
