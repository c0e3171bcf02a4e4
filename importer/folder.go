package importer

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A workFolder is a folder that is one work, as in Spec Kit and OpenSpec.
type workFolder struct {
	path  string
	files []string
}

// groupFiles sorts the source's files into the folders that folderOf names,
// and returns those for which it names none.
func (s *source) groupFiles(folderOf func(name string) string) (folders []workFolder, rest []string) {
	grouped := make(map[string][]string)
	for _, name := range s.files {
		if folder := folderOf(name); folder != "" {
			grouped[folder] = append(grouped[folder], name)
		} else {
			rest = append(rest, name)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(grouped)) {
		folders = append(folders, workFolder{folder, grouped[folder]})
	}
	return folders, rest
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
func (s *source) folderWork(folder workFolder, id string, primary ...string) *work {
	tasks, metadata := folder.find("tasks.md"), folder.find(openSpecMetadata)
	others := slices.DeleteFunc(slices.Clone(folder.files), func(name string) bool { return name == tasks || name == metadata })
	w := &work{name: id, phased: true, folder: folder.path, plan: &document{path: folder.path, dir: folder.path}}
	w.id, w.path = id, folder.path
	if tasks != "" {
		if w.plan = s.document(tasks); w.plan == nil {
			s.holdBack(tasks, folder.files...)
			return nil
		}
		w.fields = w.plan.yaml()
	}
	w.beside = s.copies(id, folder.path, others)
	for _, base := range slices.Backward(primary) {
		name := folder.find(base)
		if i := slices.IndexFunc(w.beside, func(f *file) bool { return f.path == name }); i >= 0 {
			first := w.beside[i]
			first.primary = true
			w.beside = slices.Insert(slices.Delete(w.beside, i, i+1), 0, first)
		}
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
