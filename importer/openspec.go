package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/coldstart/coldstart/record/card"
	"github.com/coldstart/coldstart/record/frontmatter"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
	"github.com/coldstart/coldstart/record/textfile"
)

const openSpecMetadata = ".openspec.yaml"

func openSpec() *tool {
	return &tool{
		kind: "openspec", name: "OpenSpec", read: readOpenSpec,
		places: []string{"openspec"}, expects: "a changes or specs folder",
	}
}

// readOpenSpec reads openspec/, which has a folder for each change in changes/
// and, once it is finished, in changes/archive/.
func readOpenSpec(s *source) model {
	folders, rest := s.groupFiles(func(name string) string {
		parts, depth := strings.Split(name, "/"), 2
		if strings.HasPrefix(name, "changes/archive/") {
			depth++
		}
		if parts[0] != "changes" || len(parts) <= depth {
			return ""
		}
		return path.Join(parts[:depth]...)
	})
	if len(folders) == 0 && !slices.ContainsFunc(rest, func(name string) bool { return strings.HasPrefix(name, "specs/") }) {
		return model{}
	}
	found := model{loose: s.copies("", ".", s.withoutSettings(rest))}
	for _, folder := range folders {
		if change := readChange(s, folder); change != nil {
			found.works = append(found.works, change)
		}
	}
	return found
}

func readChange(s *source, folder workFolder) *work {
	name, archived := path.Base(folder.path), path.Dir(folder.path) == "changes/archive"
	// Archiving puts a date before the id, and the change is still the same change.
	id := name
	if day := len(time.DateOnly); archived && len(name) > day+1 {
		if _, err := time.Parse(time.DateOnly+"-", name[:day+1]); err == nil {
			id = name[day+1:]
		}
	}
	metadata := folder.find(openSpecMetadata)
	text, fields, ok := s.settings(metadata)
	if !ok {
		s.holdBack(metadata, folder.files...)
		return nil
	}
	change := s.folderWork(folder, id, "proposal.md", "design.md")
	if change == nil {
		return nil
	}
	change.fields = strings.TrimSpace(change.fields + "\n" + text)
	change.needs, change.parent = fields.List("dependsOn"), fields.Text("parent")
	if change.name = name; archived {
		change.status = card.StatusDone
	}
	if proposal := s.documents[folder.find("proposal.md")]; proposal != nil {
		change.summary = proposal.opening("Why")
		if title := withoutLabel(proposal.title, "change", "proposal", "change proposal"); title != id && !strings.EqualFold(title, "why") {
			change.title = title
		}
	}
	change.title = cmp.Or(change.title, titleFromName(id))
	return change
}

// settings reads a YAML file, if name is not empty. A malformed one is reported.
func (s *source) settings(name string) (_ string, fields frontmatter.Fields, ok bool) {
	if name == "" {
		return "", fields, true
	}
	raw, ok := s.bytes(name, store.MaxTextBytes)
	text, err := textfile.Decode(name, raw)
	faults := &problem.Source{}
	fields = frontmatter.ParseFields(faults, text, 0)
	if err = cmp.Or(err, faults.Problems.Err()); err != nil {
		s.malformed(name, err)
	}
	return strings.TrimSpace(string(text)), fields, ok && err == nil
}
