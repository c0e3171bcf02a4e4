package importer

import (
	"cmp"
	"path/filepath"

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
	return s.readFeatures([]string{"spec.md", "plan.md"}, func(feature *work, folder workFolder) {
		if plan := s.documents[folder.find("plan.md")]; plan != nil {
			feature.summary = plan.paragraphBelow("Summary")
		}
		spec := s.documents[folder.find("spec.md")]
		if spec == nil {
			return
		}
		title := withoutLabel(spec.title, "feature specification", "specification", "feature spec", "feature", "spec")
		feature.title = cmp.Or(title, feature.title)
		// "Complete" may be said of the specification alone, so only the boxes finish a feature that has them.
		switch status := spec.labelledText("status"); {
		case workStatus(status) == card.StatusDropped:
			feature.status = card.StatusDropped
		case isOnHold(status):
			feature.blockers = []string{s.statusBlocker(status)}
		case workStatus(status) == card.StatusDone && feature.plan.body == "" &&
			beginsWith(status, "implemented", "shipped", "released", "merged"):
			feature.status = card.StatusDone
		}
	})
}

// readFeatures makes a work of each folder that has a tasks.md or one of the
// primary documents, and lets describe add what its tool knows.
func (s *source) readFeatures(primary []string, describe func(*work, workFolder)) model {
	candidates := s.foldersWith(append(primary, "tasks.md")...)
	if len(candidates) > 1 { // the source is itself a feature only if it holds no others
		delete(candidates, ".")
	}
	folders, rest := s.groupFiles(candidates)
	if len(folders) == 0 {
		return model{}
	}
	found := model{loose: s.readCopies("", ".", rest)}
	idOf := func(folder string) string { return filepath.Base(s.root.Abs(folder)) }
	for _, folder := range folders {
		if feature := s.folderWork(folder, idOf, primary...); feature != nil {
			describe(feature, folder)
			found.works = append(found.works, feature)
		}
	}
	return found
}
