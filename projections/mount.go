package projections

import (
	"fmt"
	"strings"

	"github.com/coldstart/coldstart/library"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
)

const freshConfig = `# Coldstart's settings for this project.
format: %d

# The agent hosts that get hooks and commands.
hosts: [%s]

# How a shell in this project calls Coldstart.
# command: go tool coldstart

# A close runs the checks again in a copy, without the work.
# More files that are tests, or with "!" that are code.
# tests: [qa/**, "!src/test_runner.py"]
# The ignored files that the copy needs.
# link: [.env]
# The command that builds the rest.
# setup: npm run build

# The project's own checks. Each must fail once its plant is in place.
# Commands have bash's syntax. A missing folder is an error, even after a !.
# classes:
#   - name: no-todo
#     summary: No TODO is left in the server
#     run: '! grep -rn TODO server'
#     plant: {server/planted.txt: TODO}

# The project's own generated files. Each is what its command prints.
# projections:
#   - file: docs/routes.md
#     run: go run ./cmd/routes
`

const freshRegistry = `# What each file is for. The first row that matches a file classifies it.
# Columns are separated by tabs. A file of the kind "asset" is not read as text.
pattern	kind	purpose
.coldstart/config.yaml	config	Coldstart's settings for this project
.coldstart/registry.tsv	registry	What each file is for
` + ignoresRow + `
.coldstart/PROGRESS.md	pointer	Where work stands
.coldstart/CORE.md	core	What an agent always loads
.coldstart/MAP.md	map	The generated map of the record
.coldstart/sections/MAP.md	map	The generated map of the sections
.coldstart/decisions/MAP.md	map	The generated map of the decisions
.coldstart/sections/*/PLAN.md	card	A section's plan
.coldstart/sections/*/closes/*.json	close	The record of one close or pause
.coldstart/sections/*/**/*.{md,markdown}	note	A document beside a plan
.coldstart/sections/*/**/*	asset	Any other file beside a plan
.coldstart/decisions/*.md	decision	What was decided, and why
` + notesRow + `
.coldstart/rules/*.md	rule	A rule that must fire
.coldstart/dock/*/SKILL.md	capability	A capability in use here
.coldstart/dock/*/**/*.{md,markdown}	note	A document beside a capability
.coldstart/dock/*/**/*	asset	Any other file beside a capability
.coldstart/undocked/**	asset	A capability of yours that was taken out of the dock
.coldstart/imported/**/*.{md,markdown}	imported	An imported document that belongs to no plan
.coldstart/imported/**	asset	Any other file that an import brought or keeps
`

const (
	ignoresRow = layout.IgnoreFile + "\tconfig\tWhat each checkout keeps to itself"
	notesRow   = layout.NotesDir + "/*.md\tnote\tWhat was learned"
)

// Format2Rows returns the registry's rows for the files that format 1 did not have.
func Format2Rows() []string { return []string{ignoresRow, notesRow} }

// Ignores is the record's .gitignore.
const Ignores = `# Each checkout makes these itself, so that branches never conflict on them.
/PROGRESS.md
/sections/MAP.md
/decisions/MAP.md
`

// Mount returns the authored files of a fresh mount wired to the named hosts.
// Its maps and host files follow once these are loaded.
func Mount(hosts []string) []File {
	files := []File{
		{Path: layout.ConfigFile, Content: fmt.Appendf(nil, freshConfig, record.Format, strings.Join(hosts, ", "))},
		{Path: layout.RegistryFile, Content: []byte(freshRegistry)},
		{Path: layout.IgnoreFile, Content: []byte(Ignores)},
		{Path: layout.PointerFile, Content: []byte(record.FreshPointer)},
		{Path: layout.CoreFile, Content: library.Core()},
	}
	for _, rule := range library.Rules() {
		files = append(files, File{Path: layout.RuleFile(rule.Name), Content: rule.Content})
	}
	for _, name := range library.DefaultDock() {
		capability, _ := library.Lookup(name)
		files = append(files, File{Path: layout.SkillFile(name), Content: capability.Content})
	}
	return files
}
