package importer

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
)

func specKit() *tool {
	return &tool{
		kind: "speckit", name: "Spec Kit", read: readSpecKit,
		places: []string{"specs", ".specify/specs"}, expects: "folders with a spec.md, plan.md or tasks.md",
	}
}

// readSpecKit reads specs/, which has a folder for each feature.
func readSpecKit(s *source) model {
	features := make(map[string]bool)
	for _, name := range s.files {
		if slices.Contains([]string{"spec.md", "plan.md", "tasks.md"}, strings.ToLower(path.Base(name))) {
			features[path.Dir(name)] = true
		}
	}
	// The source is itself a feature only if it holds no others.
	if len(features) > 1 {
		delete(features, ".")
	}
	folders, rest := s.groupFiles(func(name string) (outermost string) {
		for name != "." {
			if name = path.Dir(name); features[name] {
				outermost = name
			}
		}
		return outermost
	})
	if len(folders) == 0 {
		return model{}
	}
	found := model{loose: s.copies("", ".", rest)}
	for _, folder := range folders {
		if feature := readFeature(s, folder); feature != nil {
			found.works = append(found.works, feature)
		}
	}
	return found
}

func readFeature(s *source, folder workFolder) *work {
	id := filepath.Base(s.root.Abs(folder.path))
	feature := s.folderWork(folder, id, "spec.md", "plan.md")
	if feature == nil {
		return nil
	}
	if spec := s.documents[folder.find("spec.md")]; spec != nil {
		feature.title = withoutLabel(spec.title, "feature specification", "specification", "feature spec", "feature", "spec")
		// "Complete" or "Done" may be said of the specification alone, so only the boxes finish a feature that has them.
		switch status := spec.labelledText("status"); {
		case workStatus(status) == card.StatusDropped:
			feature.status = card.StatusDropped
		case beginsWith(status, "implemented", "shipped", "released", "merged") && feature.plan.body == "":
			feature.status = card.StatusDone
		}
	}
	if plan := s.documents[folder.find("plan.md")]; plan != nil {
		feature.summary = plan.opening("Summary")
	}
	feature.title = cmp.Or(feature.title, titleFromName(id))
	return feature
}
