package hosts

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// PlanFolders returns the folders of a project in which the hosts' own plan modes save their files:
// the usual ones, and those that the project's settings or the user's name.
func PlanFolders(project string) []string {
	folders := []string{".claude/plans", ".cursor/plans", ".gemini/plans", ".opencode/plans"}
	home, _ := os.UserHomeDir() // without one, there are no user's settings
	for file, keys := range map[string][]string{
		".claude/settings.json":       {"plansDirectory"},
		".claude/settings.local.json": {"plansDirectory"},
		".gemini/settings.json":       {"general", "plan", "directory"},
	} {
		for _, dir := range []string{project, home} {
			folder := setting(filepath.Join(dir, file), keys)
			if inside, err := filepath.Rel(project, folder); err == nil {
				folder = inside
			}
			if folder != "" {
				folders = append(folders, path.Clean(strings.ReplaceAll(folder, `\`, "/")))
			}
		}
	}
	return folders
}

// setting returns the string under the keys of a JSON file, or "" if there is none.
func setting(file string, keys []string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxPayload {
		return ""
	}
	text, _ := os.ReadFile(file) // what is not read does not parse
	doc, err := parseDocument(text)
	if err != nil {
		return ""
	}
	value := doc.top
	for _, key := range keys {
		value = member(value, key)
	}
	return stringOf(value)
}
