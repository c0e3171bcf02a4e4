package importer

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

const openSpecMetadata = ".openspec.yaml"

// archivePrefix matches what archiving puts before the name of a change, which is still the same change.
var archivePrefix = pattern(`(^|/)archive/(?:\d{4}-\d\d-\d\d-)?`)

func openSpec() *tool {
	return &tool{
		kind: "openspec", name: "OpenSpec", read: readOpenSpec,
		places: []string{"openspec"}, expects: "a changes or specs folder",
	}
}

// readOpenSpec reads openspec/, which has a folder for each change in changes/
// and, once it is finished, in changes/archive/.
func readOpenSpec(s *source) model {
	folders, rest := s.groupFiles(changeFolders(s))
	isSpec := func(name string) bool { return strings.HasPrefix(name, "specs/") }
	if len(folders) == 0 && !slices.ContainsFunc(rest, isSpec) {
		return model{}
	}
	found := model{loose: s.readCopies("", ".", s.withoutSettings(rest))}
	for _, folder := range folders {
		if change := readChange(s, folder); change != nil {
			found.works = append(found.works, change)
		}
	}
	return found
}

// changeFolders returns each folder directly in changes/ or its archive or,
// where such a folder only groups changes, those.
func changeFolders(s *source) map[string]bool {
	top := func(name string) string {
		parts, depth := strings.Split(name, "/"), 2
		if strings.HasPrefix(name, "changes/archive/") {
			depth++
		}
		if parts[0] != "changes" || len(parts) <= depth {
			return ""
		}
		return path.Join(parts[:depth]...)
	}
	changes, taken := s.foldersWith("proposal.md", "tasks.md", openSpecMetadata), map[string]bool{"": true}
	maps.DeleteFunc(changes, func(folder string, _ bool) bool { return top(folder+"/") == "" })
	for folder := range changes {
		taken[top(folder+"/")] = true
	}
	for _, name := range s.files {
		if !taken[top(name)] {
			changes[top(name)] = true
		}
	}
	return changes
}

func changeID(folder string) string {
	return archivePrefix().ReplaceAllString(strings.TrimPrefix(folder, "changes/"), "$1")
}

func readChange(s *source, folder workFolder) *work {
	metadata := folder.find(openSpecMetadata)
	text, fields, ok := s.readYAML(metadata)
	if !ok {
		s.holdBack(metadata, folder.files...)
		return nil
	}
	change := s.folderWork(folder, changeID, "proposal.md", "design.md")
	if change == nil {
		return nil
	}
	change.name = strings.Replace(strings.TrimPrefix(folder.path, "changes/"), "archive/", "", 1)
	change.fields = strings.TrimSpace(change.fields + "\n" + text)
	change.needs, change.parent = fields.List("dependsOn"), cmp.Or(fields.Text("parent"), change.parent)
	if archivePrefix().MatchString(folder.path) {
		change.status = card.StatusDone
	}
	if proposal := s.documents[folder.find("proposal.md")]; proposal != nil {
		change.summary = proposal.paragraphBelow("Why")
		title := withoutLabel(proposal.title, "change", "proposal", "change proposal")
		if title != "" && title != change.id && !strings.EqualFold(title, "why") {
			change.title = title
		}
	}
	return change
}

// readYAML reads a YAML file, if name is not empty. A malformed one is reported.
func (s *source) readYAML(name string) (_ string, fields frontmatter.Fields, ok bool) {
	if name == "" {
		return "", fields, true
	}
	raw, ok := s.readFile(name, store.MaxTextBytes)
	text, err := textfile.Decode(name, raw)
	faults := &problem.Source{}
	fields = frontmatter.ParseFields(faults, text, 0)
	if err = cmp.Or(err, faults.Problems.Err()); err != nil {
		s.malformed(name, err)
	}
	return strings.TrimSpace(string(text)), fields, ok && err == nil
}
