package projections

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// Hosts returns the wanted bytes of every file that a wired host loads, and of
// every file that still holds wiring which is no longer wanted. Paths are where
// links really lead. A file that cannot be edited safely is left out, and
// reported in the problem.List that comes with the other files.
//
// Of the tree, it uses only the root, the config, the core and the dock.
func Hosts(tree *record.Tree) ([]File, error) {
	return hostFiles(tree, func(f *hostFile) []byte { return f.content })
}

// HostsToVerify is Hosts for verification: a file in an earlier or another style that still works is wanted as it is.
func HostsToVerify(tree *record.Tree) ([]File, error) {
	return hostFiles(tree, func(f *hostFile) []byte {
		if f.stillWorks {
			return f.present
		}
		return f.content
	})
}

func hostFiles(tree *record.Tree, choose func(*hostFile) []byte) ([]File, error) {
	w := wiring{tree: tree, files: map[string]*hostFile{}}
	for _, name := range tree.Config.Hosts {
		host, err := hosts.Lookup(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", layout.ConfigFile, err)
		}
		w.wired = append(w.wired, host)
	}
	if len(w.wired) > 0 && !hosts.IsCommand(tree.Config.Command) {
		return nil, problem.Refuse(layout.ConfigFile, 0,
			"the command "+phrase.Quote(tree.Config.Command)+" is not one program with its arguments, "+
				"so no host file is changed",
			"quote a path that has an apostrophe, or move several commands into a script; "+
				"then run `coldstart regenerate`")
	}
	w.wireInstructions()
	for _, host := range w.wired {
		w.wireSkills(host)
		w.wireHooks(host)
	}
	for _, host := range hosts.All() {
		w.unwire(host)
	}
	if w.err != nil {
		return nil, w.err
	}

	var files []File
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		f := w.files[name]
		changed := !bytes.Equal(f.content, f.present) || (f.content == nil) != (f.present == nil)
		if changed || f.wanted && !f.leftAlone {
			files = append(files, File{Path: name, Content: choose(f)})
		}
	}
	return files, w.problems.Err()
}

// wiring gathers edits by the real file, since two hosts' names may be links to one.
type wiring struct {
	tree     *record.Tree
	wired    []hosts.Host
	files    map[string]*hostFile
	problems problem.List
	err      error
}

type hostFile struct {
	present, content []byte
	wanted           bool // a wired host needs it
	leftAlone        bool // because of a problem
	stillWorks       bool // what is present does the job of what is wanted
}

type edit func(present []byte) ([]byte, error)

func (w *wiring) open(name string) (*hostFile, error) {
	target, err := w.tree.Root.Resolve(name)
	if err != nil {
		return nil, err
	}
	if target == sourceOf(name) {
		return &hostFile{leftAlone: true}, nil // the user linked the host straight to it
	}
	if layout.InRecord(target) || fileType(target) != fileType(name) {
		return nil, problem.Refuse(name, 0, "a symbolic link leads to "+phrase.Quote(target)+
			", which is not a file of this kind, so it is left alone",
			"replace the link with a plain file, then run `coldstart regenerate`")
	}
	if f := w.files[target]; f != nil {
		return f, nil
	}
	present, err := w.tree.Root.Read(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = w.checkFolders(target)
	case err == nil && present == nil:
		present = []byte{}
	}
	if err != nil {
		return nil, err
	}
	w.files[target] = &hostFile{present: present, content: present}
	return w.files[target], nil
}

// sourceOf returns the file of the record that a host's file is a copy of, if there is one.
func sourceOf(name string) string {
	switch {
	case path.Base(name) == "SKILL.md":
		return layout.SkillFile(path.Base(path.Dir(name)))
	case layout.IsMarkdown(name):
		return layout.CoreFile
	}
	return ""
}

// fileType tells which files a link may join, so that one in a clone cannot aim an edit at .env.
func fileType(name string) string {
	extension := path.Ext(name)
	isRules := strings.HasSuffix(extension, "rules") // as in .cursorrules
	if layout.IsMarkdown(name) || extension == ".mdc" || extension == ".txt" || isRules {
		return ".md"
	}
	return strings.Replace(extension, ".jsonc", ".json", 1)
}

// refuseLink keeps a link in a cloned record from copying a private file into one that is committed.
func refuseLink(root *store.Root, source string) error {
	if info, err := root.Lstat(source); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return problem.Refuse(source, 0, "this is a symbolic link, and what it leads to is not copied to the hosts",
			"replace the link with a plain file, then run `coldstart regenerate`")
	}
	return nil
}

// checkFolders refuses a new file whose path needs a folder where there is a file.
func (w *wiring) checkFolders(name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := w.tree.Root.Stat(dir); err == nil && !info.IsDir() {
			return problem.Refuse(dir, 0, "this is a file, where a host looks for a folder",
				"move it away, then run `coldstart regenerate`")
		}
	}
	return nil
}

// want edits a file that a wired host needs. A nil edit keeps it as it is.
func (w *wiring) want(name string, change edit) {
	f, err := w.open(name)
	if err != nil {
		w.fail(err)
		return
	}
	f.wanted, f.leftAlone = true, f.leftAlone || change == nil
	w.apply(name, f, change)
}

// release edits a file that no wired host needs. One that could never
// have been wired, such as a link out of the project, is left to the user.
func (w *wiring) release(name string, change edit) {
	switch f, err := w.open(name); {
	case problem.From(err) != nil:
	case err != nil:
		w.fail(err)
	case !f.wanted && f.content != nil:
		w.apply(name, f, change)
	}
}

func (w *wiring) apply(name string, f *hostFile, change edit) {
	if f.leftAlone {
		return
	}
	content, err := change(f.content)
	if f.leftAlone = err != nil; !f.leftAlone {
		f.content = content
		f.stillWorks = layout.IsMarkdown(name) && content != nil && hosts.SameWords(f.present, content)
		return
	}
	found := problem.Problem{Path: name, Message: err.Error(), Fix: "correct it, then run `coldstart regenerate`"}
	if at, ok := errors.AsType[*hosts.LineError](err); ok {
		found.Line, found.Message = at.Line, at.Message+", so the file is left alone"
	} else if errors.Is(err, hosts.ErrNotOurs) {
		found.Fix = "move it away and run `coldstart regenerate`"
		if path.Base(name) == "SKILL.md" {
			skill := phrase.ShellWord(path.Base(path.Dir(name)))
			found.Fix += ", or keep it and run `coldstart dock remove " + skill + "`"
		}
	}
	w.fail(problem.List{found})
}

func (w *wiring) fail(err error) {
	problems := problem.From(err)
	if problems == nil {
		w.err = errors.Join(w.err, err)
	}
	for _, problem := range problems {
		if !slices.Contains(w.problems, problem) {
			w.problems = append(w.problems, problem)
		}
	}
}

func (w *wiring) isWired(name string) bool {
	return slices.ContainsFunc(w.wired, func(h hosts.Host) bool { return h.Name == name })
}

func (w *wiring) wireInstructions() {
	var instructionFiles []string
	for _, host := range w.wired {
		// Copilot loads every host's file, so it needs its own only when it is alone.
		if host.Name != hosts.Copilot || len(w.wired) == 1 {
			instructionFiles = append(instructionFiles, host.Instructions)
		}
	}
	for _, host := range w.wired {
		if w.isOverridden(host) { // the other file keeps its block, for checkouts that lack this one
			instructionFiles = append(instructionFiles, host.Override)
		}
	}
	core, err := coreText(w.tree)
	// Each text is settled before any file is edited, and holds for all its names.
	texts := map[*hostFile]string{}
	for _, host := range w.wired {
		if f, _ := w.open(host.Instructions); f != nil && w.shadowsFallback(host, f) {
			texts[f] = fallbackLine(host)
			if imported := host.Name == hosts.Claude && slices.Contains(instructionFiles, host.Fallback); !imported {
				_, body := hosts.CutTitle(core)
				texts[f] += "\n\n" + body
			}
		}
	}
	for _, name := range instructionFiles {
		if err != nil {
			w.fail(err)
			w.want(name, nil)
			continue
		}
		f, _ := w.open(name) // want reports the error
		w.want(name, func(present []byte) ([]byte, error) { return w.setBlock(name, present, cmp.Or(texts[f], core)) })
	}
}

// setBlock moves the block to the top of a file that is too long for a wired host to reach it.
func (w *wiring) setBlock(name string, present []byte, text string) ([]byte, error) {
	wired, err := hosts.SetBlock(present, text)
	for _, host := range w.wired {
		if (name == host.Instructions || name == host.Override) && host.PastLimit(wired) {
			return hosts.RaiseBlock(wired, text)
		}
	}
	return wired, err
}

// isOverridden reports whether the user has a file that the host loads in place of its usual one.
func (w *wiring) isOverridden(host hosts.Host) bool {
	if host.Override == "" {
		return false
	}
	present, err := w.tree.Root.Read(host.Override)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // the attempt to edit it will say what is wrong
	}
	theirs, _ := hosts.RemoveBlock(present)
	return len(bytes.TrimSpace(theirs)) > 0
}

// shadowsFallback reports whether the host's own file exists only because of Coldstart,
// and so keeps it from the user's instructions in its fallback. Once the block
// leads to those, it goes on doing so whatever the user adds around it.
func (w *wiring) shadowsFallback(host hosts.Host, own *hostFile) bool {
	if host.Fallback == "" {
		return false
	}
	fallback, err := w.open(host.Fallback)
	if err != nil || fallback == own {
		return false
	}
	theirs, _ := hosts.RemoveBlock(fallback.present) // damaged markers are reported where the file is edited
	return theirs != nil &&
		(own.present == nil || strings.Contains(hosts.BlockIn(own.present), "\n"+fallbackLine(host)+"\n"))
}

func fallbackLine(host hosts.Host) string {
	if host.Name == hosts.Claude {
		return "@" + host.Fallback
	}
	return "Read " + host.Fallback + " first: it holds this project's instructions."
}

func (w *wiring) wireHooks(host hosts.Host) {
	command := w.tree.Config.Command
	w.want(host.HookFile, func(present []byte) ([]byte, error) { return host.Wire(present, command) })
	f, err := w.open(host.HookFile)
	if err != nil {
		return // want has reported it
	}
	f.stillWorks = host.HasFormat1Hooks(f.present, command)
	if host.Name == hosts.Cursor && !host.WiredIn(f.present) { // format 1 gave it no hooks
		instructions, err := w.open(host.Instructions)
		f.stillWorks = err == nil && hosts.HasFormat1Block(instructions.present)
	}
}

func (w *wiring) wireSkills(host hosts.Host) {
	for _, skill := range w.tree.Dock {
		err := refuseLink(w.tree.Root, skill.Path)
		if err == nil {
			err = skill.Problems.Err()
		}
		if err != nil {
			w.fail(err)
			w.want(host.SkillFile(skill.Folder), nil)
			continue
		}
		source := []byte(Respell(string(skill.Content), w.tree.Config))
		w.want(host.SkillFile(skill.Folder), func(present []byte) ([]byte, error) {
			return hosts.Skill(present, skill.Folder, source)
		})
	}
}

func (w *wiring) unwire(host hosts.Host) {
	w.release(host.Instructions, hosts.RemoveBlock)
	if host.Override != "" {
		w.release(host.Override, hosts.RemoveBlock)
	}
	if !w.isWired(host.Name) {
		w.release(host.HookFile, host.Unwire)
	}
	entries, err := w.tree.Root.List(host.Skills)
	if errors.Is(err, fs.ErrPermission) {
		w.fail(err)
	}
	for _, entry := range entries {
		w.release(host.SkillFile(entry.Name()), func(present []byte) ([]byte, error) {
			// Under another name, it is a copy that the user made their own.
			if hosts.IsSkill(present, entry.Name()) {
				return nil, nil
			}
			return present, nil
		})
	}
}

func coreText(tree *record.Tree) (string, error) {
	if err := refuseLink(tree.Root, layout.CoreFile); err != nil {
		return "", err
	}
	if tree.Core == nil {
		return "", problem.Refuse(layout.CoreFile, 0, "the file is missing, or is not UTF-8 text",
			"save it as UTF-8, or delete it and run `coldstart init`")
	}
	return Respell(string(tree.Core), tree.Config), nil
}

// Respell returns text for an agent, with its commands as the project calls them.
func Respell(text string, config record.Config) string {
	return strings.ReplaceAll(text, "`coldstart ", "`"+config.Command+" ")
}
