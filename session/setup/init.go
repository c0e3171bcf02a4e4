// Package setup makes a record and keeps its generated files current: init,
// upgrade, dock, regenerate and uninstall.
package setup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/lists"
	"github.com/coldstart/coldstart/record/phrase"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// InitOptions are init's flags.
type InitOptions struct {
	Hosts   []string // nil keeps a record's hosts, or detects those of a project without one
	DryRun  bool
	Upgrade bool
}

// Initialized says what init did, or would do.
type Initialized struct {
	Rewired
	Root     string   `json:"root"`
	Created  bool     `json:"created"`  // there was no record before
	Undocked []string `json:"undocked"` // default capabilities whose names the user's own already have

	Upgraded  bool     `json:"upgraded"`            // it moved to the present format
	Untracked []string `json:"untracked,omitempty"` // taken out of git's index
	Outdated  bool     `json:"outdated"`            // it is still of an earlier format
}

// Init makes a mount, or restores the files that a record cannot do without,
// and wires the hosts. It overwrites nothing authored. A host's file that
// cannot be edited does not stop the rest: the result is good even with an error.
func Init(ctx context.Context, root *store.Root, options InitOptions) (Initialized, error) {
	result := Initialized{Rewired: newRewired(options.DryRun), Root: root.Dir, Undocked: []string{}}
	if info, err := root.Stat(layout.Dir); err == nil && !info.IsDir() {
		return result, problem.Refuse(layout.Dir, 0,
			"this is a file, where the record's folder belongs", "move it away")
	}
	if err := refuseTracked(ctx, root); err != nil {
		return result, err
	}
	err := change(ctx, root, options.DryRun, func(w *store.Writer) error {
		config, err := record.ReadConfig(root)
		hasConfig := err == nil
		if !hasConfig && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		result.Hosts = chooseHosts(root, options.Hosts, config, hasConfig)
		if hasConfig {
			noteUnedited(ctx, w)
		}
		result.Created = !hasConfig && isAbsent(root, layout.RegistryFile)
		authored := result.missingFiles(root)
		if err := result.write(w, authored...); err != nil {
			return err
		}
		if hasConfig {
			if err := result.setHosts(w, config.Hosts); err != nil {
				return err
			}
		}

		if hasConfig && options.Upgrade {
			if err := result.upgrade(ctx, root, w); err != nil {
				return err
			}
		}
		result.Outdated = hasConfig && config.Format < record.Format && !options.Upgrade

		if w == nil && !hasConfig {
			return result.foresee(root, authored)
		}
		tree, err := record.Load(ctx, root)
		if err != nil {
			return err
		}
		if w == nil {
			tree.Apply(slices.DeleteFunc(authored, func(file store.Change) bool {
				return file.Path == layout.RegistryFile
			})...)
		}
		return result.rewire(w, tree, projections.Maps(tree)...)
	})
	return result, err
}

// chooseHosts returns the hosts that were asked for, else those of the record, else those in use here.
func chooseHosts(root *store.Root, asked []string, config record.Config, hasConfig bool) []string {
	switch {
	case asked != nil:
		return asked
	case hasConfig:
		return lists.OrEmpty(config.Hosts)
	case isHome(root):
		return []string{}
	}
	return lists.OrEmpty(hosts.Detect(root.FS()))
}

// refuseTracked keeps init from writing fresh files over those that git tracks and
// this checkout lacks, as a sparse one does: the next commit would replace the team's.
func refuseTracked(ctx context.Context, root *store.Root) error {
	absent := slices.DeleteFunc([]string{layout.ConfigFile, layout.RegistryFile, layout.CoreFile, layout.PointerFile},
		func(name string) bool { return !isAbsent(root, name) })
	repo, ok := root.Git()
	if !ok {
		return nil
	}
	tracked, err := repo.Tracked(ctx, absent...)
	if len(tracked) == 0 {
		return err
	}
	return problem.Refuse(tracked[0], 0, "git tracks this file, and the checkout lacks it",
		"bring it back with `git restore "+phrase.ShellWord(tracked[0])+"` or, in a sparse checkout, "+
			"`git sparse-checkout add "+layout.Dir+"`; to start afresh, `git rm` it first")
}

// isHome reports whether the hosts' folders here hold the user's settings for every project.
func isHome(root *store.Root) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	return err == nil && home == root.Dir
}

func isAbsent(root *store.Root, name string) bool {
	_, err := root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// missingFiles returns what to add of a fresh mount. Rules, capabilities and the
// list of ignored files come only with a new record, so that one which the user removed stays removed.
func (r *Initialized) missingFiles(root *store.Root) []store.Change {
	var files []store.Change
	// Backwards, the config comes last: an init that is cut short starts afresh.
	for _, file := range slices.Backward(projections.Mount(r.Hosts)) {
		folder := path.Dir(file.Path)
		switch name := path.Base(folder); {
		case !isAbsent(root, file.Path), !r.Created && (folder != layout.Dir || file.Path == layout.IgnoreFile):
		case file.Path == layout.SkillFile(name) && r.isTaken(root, name):
			r.Undocked = append(r.Undocked, name)
		default:
			files = append(files, file)
		}
	}
	return files
}

// isTaken reports whether a host already has a skill or command of the user's by that name.
func (r *Initialized) isTaken(root *store.Root, name string) bool {
	for _, host := range hosts.All() {
		if !slices.Contains(r.Hosts, host.Name) {
			continue
		}
		if present, err := root.Read(host.SkillFile(name)); err == nil && !hosts.IsSkill(present, name) {
			return true
		}
		if commands, _ := fs.Glob(root.FS(), "."+host.Name+"/commands/"+name+".*"); len(commands) > 0 {
			return true
		}
	}
	return false
}

// foresee is the dry run of a record that cannot be loaded yet.
func (r *Initialized) foresee(root *store.Root, authored []store.Change) error {
	tree := &record.Tree{Root: root, Config: record.DefaultConfig()}
	tree.Core, _ = root.ReadText(layout.CoreFile) // if it is missing, it is among the authored
	for _, file := range authored {
		switch name := path.Base(path.Dir(file.Path)); file.Path {
		case layout.CoreFile:
			tree.Core = file.Content
		case layout.SkillFile(name):
			tree.Dock = append(tree.Dock, record.ParseSkill(file.Path, name, file.Content))
		}
	}
	r.Written = append(r.Written, layout.RootMap, layout.SectionsMap, layout.DecisionsMap)
	return r.rewire(nil, tree)
}
