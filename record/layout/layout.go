// Package layout says where each file of the record lives, and how it is named.
package layout

import (
	"path"
	"strings"
)

// The record's fixed paths, relative to the root.
const (
	Dir          = ".coldstart"
	ConfigFile   = Dir + "/config.yaml"
	RegistryFile = Dir + "/registry.tsv"
	PointerFile  = Dir + "/PROGRESS.md"
	CoreFile     = Dir + "/CORE.md"
	SectionsDir  = Dir + "/sections"
	DecisionsDir = Dir + "/decisions"
	NotesDir     = Dir + "/notes"
	IgnoreFile   = Dir + "/.gitignore"
	RulesDir     = Dir + "/rules"
	DockDir      = Dir + "/dock"
	LocalDir     = Dir + "/local"
	RootMap      = Dir + "/MAP.md"
	SectionsMap  = SectionsDir + "/MAP.md"
	DecisionsMap = DecisionsDir + "/MAP.md"
)

// CardFile returns the path of a section's plan card.
func CardFile(slug string) string { return SectionsDir + "/" + slug + "/PLAN.md" }

// ClosesDir returns the folder of a section's close records.
func ClosesDir(slug string) string { return SectionsDir + "/" + slug + "/closes" }

// DecisionFile returns the path of a decision.
func DecisionFile(slug string) string { return DecisionsDir + "/" + slug + ".md" }

// NoteFile returns the path of a note.
func NoteFile(slug string) string { return NotesDir + "/" + slug + ".md" }

// RuleFile returns the path of a rule.
func RuleFile(slug string) string { return RulesDir + "/" + slug + ".md" }

// SkillFile returns the path of a docked capability.
func SkillFile(name string) string { return DockDir + "/" + name + "/SKILL.md" }

// RunLogsDir is among a checkout's private files. It has a folder for each run, with a log for each attempt.
const RunLogsDir = "runs"

// InRecord reports whether a clean path is the record's folder or lies in it.
func InRecord(name string) bool { return name == Dir || strings.HasPrefix(name, Dir+"/") }

// IsMap reports whether name is one of the three generated maps.
func IsMap(name string) bool {
	return name == RootMap || name == SectionsMap || name == DecisionsMap
}

// IsMarkdown reports whether GitHub renders name as Markdown.
func IsMarkdown(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".markdown")
}

// IsEditorJunk reports whether an operating system or an editor left the file.
func IsEditorJunk(base string) bool {
	switch base {
	case ".DS_Store", "Thumbs.db", "desktop.ini", "Desktop.ini", ".directory":
		return true
	}
	return strings.HasPrefix(base, "._") || strings.HasPrefix(base, ".#") || strings.HasSuffix(base, "~") ||
		base[0] == '.' && (strings.HasSuffix(base, ".swp") || strings.HasSuffix(base, ".swo"))
}

// A Role is what a path means to the record, whatever the registry calls it.
type Role int

// The roles.
const (
	NoRole Role = iota
	ConfigRole
	RegistryRole
	PointerRole
	CoreRole
	MapRole
	CardRole
	CloseRole
	DecisionRole
	NoteRole
	RuleRole
	SkillRole
)

// RoleOf also returns the slug of the section, decision, note, rule or capability
// that the file belongs to.
func RoleOf(name string) (Role, string) {
	switch name {
	case ConfigFile:
		return ConfigRole, ""
	case RegistryFile:
		return RegistryRole, ""
	case PointerFile:
		return PointerRole, ""
	case CoreFile:
		return CoreRole, ""
	case RootMap, SectionsMap, DecisionsMap:
		return MapRole, ""
	}
	if slug, rest, ok := cutFolder(name, SectionsDir); ok {
		switch {
		case rest == "PLAN.md":
			return CardRole, slug
		case path.Dir(rest) == "closes" && path.Ext(rest) == ".json":
			return CloseRole, slug
		}
		return NoRole, slug
	}
	if slug, rest, ok := cutFolder(name, DockDir); ok {
		if rest == "SKILL.md" {
			return SkillRole, slug
		}
		return NoRole, slug
	}
	switch folder, base := path.Split(name); {
	case path.Ext(base) != ".md":
	case folder == DecisionsDir+"/":
		return DecisionRole, strings.TrimSuffix(base, ".md")
	case folder == NotesDir+"/":
		return NoteRole, strings.TrimSuffix(base, ".md")
	case folder == RulesDir+"/":
		return RuleRole, strings.TrimSuffix(base, ".md")
	}
	return NoRole, ""
}

// cutFolder splits parent/folder/rest.
func cutFolder(name, parent string) (folder, rest string, ok bool) {
	if name, ok = strings.CutPrefix(name, parent); !ok || !strings.HasPrefix(name, "/") {
		return "", "", false
	}
	return strings.Cut(name[1:], "/")
}
