package setup

import (
	"context"
	"slices"

	"github.com/coldstart/coldstart/hosts"
	"github.com/coldstart/coldstart/projections"
	"github.com/coldstart/coldstart/projections/edits"
	"github.com/coldstart/coldstart/record"
	"github.com/coldstart/coldstart/record/layout"
	"github.com/coldstart/coldstart/record/problem"
	"github.com/coldstart/coldstart/record/store"
)

// Rewired names the files that a change to the wiring touched, or would touch.
type Rewired struct {
	DryRun  bool     `json:"dry_run"`
	Hosts   []string `json:"hosts"` // those wired afterwards
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	Command string   `json:"command,omitempty"` // what the hooks just written run, unless it is the default
}

func newRewired(dryRun bool) Rewired {
	return Rewired{DryRun: dryRun, Hosts: []string{}, Written: []string{}, Removed: []string{}}
}

// change calls do under the lock or, in a dry run, with no writer at all.
func change(ctx context.Context, root *store.Root, dryRun bool, do func(*store.Writer) error) error {
	if dryRun {
		return do(nil)
	}
	return root.Update(ctx, func(w store.Writer) error { return do(&w) })
}

// noteUnedited comes before a change to what is wired, so that files which then differ are not taken for edited.
func noteUnedited(ctx context.Context, w *store.Writer) {
	if w == nil {
		return
	}
	if tree, err := record.Load(ctx, w.Root); err == nil { // a broken record vouches for nothing
		edits.NoteUnedited(*w, tree)
	}
}

func (r *Rewired) write(w *store.Writer, files ...store.Change) error {
	if w != nil {
		if err := w.WriteAll(files...); err != nil {
			return err
		}
	}
	for _, file := range files {
		if file.Content == nil {
			r.Removed = append(r.Removed, file.Path)
		} else {
			r.Written = append(r.Written, file.Path)
		}
	}
	return nil
}

// setHosts puts r.Hosts in the config, unless it lists them already.
func (r *Rewired) setHosts(w *store.Writer, listed []string) error {
	if slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(r.Hosts))) {
		return nil
	}
	if w != nil {
		if err := record.SetHosts(*w, r.Hosts); err != nil {
			return err
		}
	}
	r.Written = append(r.Written, layout.ConfigFile)
	return nil
}

// rewire brings the hosts' files in line with r.Hosts, and any others with them.
func (r *Rewired) rewire(w *store.Writer, tree *record.Tree, others ...projections.File) error {
	tree.Config.Hosts = r.Hosts
	wanted, hostsErr := projections.Hosts(tree)
	stale, err := projections.Stale(tree, append(others, wanted...))
	failures := []error{hostsErr, err}
	for _, file := range stale {
		if w != nil {
			if err := edits.Keep(*w, file); err != nil {
				failures = append(failures, err)
				continue
			}
		}
		failures = append(failures, r.write(w, file.File))
		if tree.Config.Command != record.DefaultConfig().Command && hasHooks(file.Content) {
			r.Command = tree.Config.Command
		}
	}
	return problem.Join(failures)
}

func hasHooks(content []byte) bool {
	return slices.ContainsFunc(hosts.All(), func(h hosts.Host) bool { return h.WiredIn(content) })
}
