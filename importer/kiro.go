package importer

func kiro() *tool {
	return &tool{
		kind: "kiro", name: "Kiro", read: readKiro,
		places: []string{".kiro/specs"}, expects: "folders with a requirements.md, design.md or tasks.md",
	}
}

// readKiro reads .kiro/specs/, which has a folder for each feature or fix.
// Kiro runs one numbered task at a time, so each is a session.
func readKiro(s *source) model {
	primary := []string{"requirements.md", "bugfix.md", "design.md"}
	return s.readFeatures(primary, func(spec *work, folder workFolder) {
		spec.sessions = byNumberedTask
		if requirements := s.documents[folder.find("requirements.md")]; requirements != nil {
			spec.summary = requirements.paragraphBelow("Introduction")
		}
	})
}
