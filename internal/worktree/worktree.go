// Package worktree lets sessions work in copies of a repository, and brings their work
// back: as patches that are merged into the user's files, or as a branch.
package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/atomicfile"
	"tenon/internal/workspace"
)

// A Maker makes the worktrees of one session.
type Maker struct {
	Store   Store
	Session string
	Origin  *workspace.Workspace
	// Copy has globs of the ignored files that each worktree gets.
	Copy []string
	// Setup, if set, makes the worktree around a working folder fit for work.
	Setup func(ctx context.Context, dir string) error
}

// A Tree is an open worktree.
type Tree struct {
	// Dir is the folder that stands for the origin's working folder.
	Dir string

	*lease
	origin, files *workspace.Workspace
}

// Check says why no worktree can be made of a workspace, if that is so.
func Check(w *workspace.Workspace) error {
	switch {
	case !w.Repo:
		return fmt.Errorf("worktrees need a git repository with a commit, and %s is in none; run git init and commit", w.Dir)
	case w.Head() == "":
		return errors.New("worktrees need a commit to start from, and this repository has none; commit first")
	}
	return nil
}

// snapshot returns a commit of the origin's files as they are, which no branch holds.
func (m *Maker) snapshot(ctx context.Context) (string, error) {
	if err := Check(m.Origin); err != nil {
		return "", err
	}
	tree, err := m.Origin.Snapshot(ctx, nil)
	if err != nil {
		return "", err
	}
	return m.Origin.Commit(ctx, tree, m.Origin.Head(), "Uncommitted work\n")
}

// open makes a worktree of a commit. Its work goes to branch, or to a patch if that is "".
func (m *Maker) open(ctx context.Context, name, commit, branch string) (_ *Tree, err error) {
	unique := name + "-" + strings.ToLower(rand.Text()[:8])
	folder := unique
	if branch != "" {
		folder = m.Session // the conversation holds the path, so each resumption needs the same
	}
	t := &Tree{origin: m.Origin}
	t.lease, err = m.Store.take(folder, record{
		Origin: m.Origin.Root, Base: commit, Branch: branch, Patch: filepath.Join(m.Store.PatchesOf(m.Session), unique+".patch"),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make a worktree: %w", err)
	}
	if err := m.fill(ctx, t, name); err != nil {
		return nil, errors.Join(err, t.remove())
	}
	return t, nil
}

func (m *Maker) fill(ctx context.Context, t *Tree, name string) (err error) {
	if err := m.Origin.Checkout(ctx, t.root(), branchPrefix+name, t.Base); err != nil {
		return fmt.Errorf("cannot make a worktree: %w", err)
	}
	if t.files, err = m.Origin.At(t.root()); err != nil {
		return err
	}
	if t.Copied, err = bring(ctx, m.Origin, t.root(), m.Copy); err != nil {
		return fmt.Errorf("worktree.copy: %w", err)
	}
	t.Dir = filepath.Join(t.root(), workspace.Display(m.Origin.Root, m.Origin.Dir))
	if err := errors.Join(t.files.Exclude(t.Copied), os.MkdirAll(t.Dir, 0o777)); err != nil {
		return err
	}
	if err := m.setUp(ctx, t); err != nil {
		return err
	}
	if m.Setup != nil || len(t.Copied) > 0 {
		if t.Prepared, err = t.files.SubmoduleWork(ctx, t.origin); err != nil {
			return err
		}
	}
	t.InUse = true
	return t.write()
}

// setUp keeps what the setup command writes out of the worktree's patch.
func (m *Maker) setUp(ctx context.Context, t *Tree) (err error) {
	if m.Setup == nil {
		return nil
	}
	if err = m.Setup(ctx, t.Dir); err == nil && t.Branch == "" {
		t.Base, err = t.files.Snapshot(ctx, t.Copied)
	}
	return err
}

// commit moves the worktree's branch on to the files as they are.
func (t *Tree) commit(ctx context.Context, message string) error {
	tip, err := t.files.CommitAll(ctx, t.Base, t.Copied, message)
	if err != nil || tip == t.Base {
		return err
	}
	if err := t.origin.Advance(ctx, t.files, t.Branch, t.Base, tip); err != nil {
		return err
	}
	t.Base = tip
	return t.write()
}

// savePatch returns the path of a patch of all that changed, or "" if nothing did.
func (t *Tree) savePatch(ctx context.Context) (string, error) {
	tree, err := t.files.Snapshot(ctx, t.Copied)
	if err != nil {
		return "", err
	}
	patch, err := t.files.Patch(ctx, t.Base, tree)
	if err != nil || patch == "" {
		return "", err
	}
	return t.Patch, atomicfile.Update(t.Patch, func([]byte) ([]byte, error) { return []byte(patch), nil })
}

// checkSubmodules fails if they hold work, since a patch or a commit has no more of one than a commit's id.
func (t *Tree) checkSubmodules(ctx context.Context) error {
	work, err := t.files.SubmoduleWork(ctx, t.origin)
	maps.DeleteFunc(work, func(path, id string) bool { return t.Prepared[path] == id })
	if len(work) > 0 {
		return fmt.Errorf("no patch or branch can hold the work in the submodule %s", strings.Join(slices.Sorted(maps.Keys(work)), ", "))
	}
	return err
}

// close saves the work and then removes the worktree. It returns the path of a patch, if
// it took one. A worktree that cannot be saved whole stays, and each later run tries again.
func (t *Tree) close(ctx context.Context) (patch string, err error) {
	ctx = context.WithoutCancel(ctx)
	if t.Branch == "" || t.commit(ctx, "Save unfinished work\n") != nil {
		if patch, err = t.savePatch(ctx); err != nil {
			return "", errors.Join(t.unsaved(err), t.lock.Close())
		}
	}
	if err := t.checkSubmodules(ctx); err != nil {
		return patch, errors.Join(t.unsaved(err), t.lock.Close())
	}
	return patch, t.remove()
}
