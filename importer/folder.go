package importer

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A workFolder is a folder that is one work, as in Spec Kit, Kiro and OpenSpec.
type workFolder struct {
	path  string
	outer string // the work folder that holds this one, if any
	files []string
}

// foldersWith returns the folders that hold a file with one of the names.
func (s *source) foldersWith(bases ...string) map[string]bool {
	folders := make(map[string]bool)
	for _, name := range s.files {
		if slices.Contains(bases, strings.ToLower(path.Base(name))) {
			folders[path.Dir(name)] = true
		}
	}
	return folders
}

// nearest returns the closest of the folders above a path, or "".
func nearest(folders map[string]bool, name string) string {
	for name != "." {
		if name = path.Dir(name); folders[name] {
			return name
		}
	}
	return ""
}

// groupFiles sorts the source's files into work folders, and returns those that are in none.
// A candidate inside another is a work only if it has tasks of its own.
func (s *source) groupFiles(candidates map[string]bool) (folders []workFolder, rest []string) {
	withTasks, works := s.foldersWith("tasks.md"), make(map[string]bool)
	for folder := range candidates {
		works[folder] = withTasks[folder] || nearest(candidates, folder) == ""
	}
	grouped := make(map[string][]string)
	for _, name := range s.files {
		folder := nearest(works, name)
		grouped[folder] = append(grouped[folder], name)
	}
	for _, folder := range slices.Sorted(maps.Keys(grouped)) {
		if folder != "" {
			folders = append(folders, workFolder{folder, nearest(works, folder), grouped[folder]})
		}
	}
	return folders, grouped[""]
}

// find returns the folder's file of that name, in any letter case, or "".
func (f workFolder) find(base string) string {
	name := path.Join(f.path, base)
	if slices.Contains(f.files, name) {
		return name
	}
	if i := slices.IndexFunc(f.files, func(file string) bool { return strings.EqualFold(file, name) }); i >= 0 {
		return f.files[i]
	}
	return ""
}

// folderWork makes a work of a folder: its tasks.md is the card, and the rest
// goes beside that. It returns nil if the tasks are malformed, so that a later run
// can import the work whole.
func (s *source) folderWork(folder workFolder, idOf func(folder string) string, primary ...string) *work {
	id, tasks, metadata := idOf(folder.path), folder.find("tasks.md"), folder.find(openSpecMetadata)
	w := &work{name: id, title: titleFromName(id), sessions: byHeading, folder: folder.path}
	w.id, w.path, w.plan = id, folder.path, &document{path: folder.path, dir: folder.path}
	if folder.outer != "" {
		w.parent = idOf(folder.outer)
	}
	if tasks != "" {
		if w.plan = s.document(tasks); w.plan == nil {
			s.holdBack(tasks, folder.files...)
			return nil
		}
		w.fields = w.plan.yaml()
	}
	var first, others []string
	for _, base := range primary {
		first = append(first, folder.find(base))
	}
	first = slices.DeleteFunc(first, func(name string) bool { return name == "" })
	for _, name := range folder.files {
		if name != tasks && name != metadata && !slices.Contains(first, name) {
			others = append(others, name)
		}
	}
	w.beside = s.readCopies(id, folder.path, slices.Concat(first, others))
	for _, file := range w.beside {
		file.primary = slices.Contains(first, file.path)
	}
	return w
}

// holdBack leaves out the files that belong with a malformed one.
func (s *source) holdBack(malformed string, names ...string) {
	for _, name := range names {
		if name != malformed {
			s.leaveOut(name, 0, "waits for "+s.show(malformed)+" to be repaired")
		}
	}
}

// withoutLabel drops a lead such as "Feature Specification:" from a title.
func withoutLabel(title string, labels ...string) string {
	label, rest, _ := strings.Cut(title, ":")
	if slices.Contains(labels, strings.ToLower(strings.TrimSpace(label))) {
		return strings.TrimSpace(rest)
	}
	return title
}
