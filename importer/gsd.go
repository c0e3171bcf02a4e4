package importer

import (
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/record/card"
)

func gsd() *tool {
	return &tool{
		kind: "gsd", name: "GSD", read: readGSD, partsInherit: true, key: unpadded,
		places: []string{".planning"}, expects: "a ROADMAP.md or a phases folder",
	}
}

const gsdNumber = `\d+[A-Za-z]?(?:\.\d+)*`

var (
	// gsdPlanPath splits a plan's path into its workstream or milestone, its phase's folder and its name.
	gsdPlanPath = pattern(`^(.*?)(?:phases|quick)/([^/]+)/(?:plans/)?((?:[^/]*-)?PLAN(?:-\d[^/]*)?\.md)$`)
	// gsdPhaseHeading splits "Phase 2.1: Fix it" into number and name.
	gsdPhaseHeading = pattern(`(?i)^\W*phase\s+(` + gsdNumber + `)\s*:\s*(.+)`)
	gsdPhaseTicked  = pattern(`(?im)^\s*-\s*\[x\]\W*phase\s+(` + gsdNumber + `)[:\s*]`)
	// gsdPhaseMention matches a number, or else a remark in brackets, whose numbers name no phase.
	gsdPhaseMention = pattern(`\([^)]*\)|\b(` + gsdNumber + `)\b`)
	padding         = pattern(`\b0+(\d)`)
)

// unpadded makes one id of 03-01 and 3-1.
func unpadded(id string) string { return padding().ReplaceAllString(strings.ToLower(id), "$1") }

// readGSD reads .planning/. Each plan is a work, and a part of its phase in the roadmap.
func readGSD(s *source) model {
	var found model
	phases := make(map[string]*work)
	for _, name := range s.files {
		if path.Base(name) == "ROADMAP.md" && !strings.HasPrefix(name, "milestones/") {
			for _, phase := range readRoadmap(s, name) {
				if phases[unpadded(phase.id)] == nil {
					phases[unpadded(phase.id)], found.works = phase, append(found.works, phase)
				}
			}
		}
	}
	used, allDone := make(map[string]bool), make(map[*work]bool)
	for _, name := range s.files {
		parts := gsdPlanPath().FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		used[name] = true
		plan := readGSDPlan(s, name, gsdScope(parts[1]), parts[2], phases)
		if phase := phases[unpadded(gsdPhaseID(gsdScope(parts[1]), parts[2]))]; phase != nil && !isQuick(name) {
			soFar, seen := allDone[phase]
			allDone[phase] = (soFar || !seen) && plan != nil && plan.status == card.StatusDone
		}
		if plan != nil {
			found.works = append(found.works, plan)
			for _, file := range plan.beside {
				used[file.path] = true
			}
		}
	}
	for phase, done := range allDone {
		if done {
			phase.status = card.StatusDone
		}
	}
	if len(found.works) > 0 {
		rest := slices.DeleteFunc(s.files, func(name string) bool { return used[name] })
		found.loose = s.readCopies("", ".", s.withoutSettings(rest))
	}
	return found
}

// gsdScope returns what sets the ids of a workstream or an archived milestone apart, such as "v1.0-".
func gsdScope(folders string) string {
	return strings.NewReplacer("milestones/", "", "workstreams/", "", "/", "-").Replace(folders)
}

func gsdPhaseID(scope, folder string) string {
	return scope + "phase-" + firstNumber().FindString(folder)
}

// readRoadmap makes a work of each phase, which is done if the roadmap's list ticks it.
func readRoadmap(s *source, name string) (phases []*work) {
	roadmap := s.document(name)
	if roadmap == nil {
		return nil
	}
	scope, ticked := gsdScope(strings.TrimSuffix(name, "ROADMAP.md")), make(map[string]bool)
	for _, box := range gsdPhaseTicked().FindAllStringSubmatch(roadmap.body, -1) {
		ticked[unpadded(box[1])] = true
	}
	for level := 2; level <= 4; level++ {
		for _, part := range newOutline(roadmap.body).split(level) {
			heading := gsdPhaseHeading().FindStringSubmatch(part.heading())
			if heading == nil || part.blocks[0].Level != level {
				continue
			}
			body := strings.Join(part.lines[part.blocks[0].LastLine()+1:part.end], "\n")
			phase := s.workAtLine(name, part.start+1, gsdPhaseID(scope, heading[1]), heading[2], prose{body})
			if phase == nil {
				continue
			}
			if phase.status = card.StatusOpen; ticked[unpadded(heading[1])] {
				phase.status = card.StatusDone
			}
			phase.plan.dir, phase.goal, phase.allChanges = roadmap.dir, phase.plan.labelledText("goal"), true
			phase.checks = []card.Check{confirm("the phase meets its goal and its success criteria")}
			if after := phase.plan.labelledText("depends on"); !beginsWith(after, "nothing", "none") {
				for _, mention := range gsdPhaseMention().FindAllStringSubmatch(after, -1) {
					if mention[1] != "" {
						phase.needs = append(phase.needs, gsdPhaseID(scope, mention[1]))
					}
				}
			}
			phases = append(phases, phase)
		}
	}
	return phases
}
