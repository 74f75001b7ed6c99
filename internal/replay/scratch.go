package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tenon/event"
	"tenon/internal/carry"
	"tenon/internal/checkpoint"
	"tenon/internal/workspace"
)

// maxBytes is the most that is copied.
const maxBytes = 2 << 30

// A Scratch is a copy of a workspace, ignored files included, with a repository of its own.
type Scratch struct {
	// From is the root that the recording's paths start with, and Root the copy's.
	From, Root string

	source *workspace.Workspace
	store  checkpoint.Store
}

// NewScratch copies a workspace into the new folder root. It leaves out the folders in skip.
func NewScratch(ctx context.Context, source *workspace.Workspace, store checkpoint.Store, from, root string, skip []string) (*Scratch, error) {
	s := &Scratch{From: from, Root: root, source: source, store: store}
	if err := source.Mirror(ctx, root); err != nil {
		return nil, err
	}
	var total int64
	return s, filepath.WalkDir(source.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		// A .git file would lead commands to the user's own repository.
		if path == filepath.Join(source.Root, ".git") || entry.Name() == ".git" && !entry.IsDir() || path == root || slices.Contains(skip, path) {
			return map[bool]error{true: fs.SkipDir}[entry.IsDir()]
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if total += info.Size(); total > maxBytes {
			return fmt.Errorf("%s is over %d GiB; replay in a fresh clone, with --cwd", source.Root, maxBytes>>30)
		}
		return copyEntry(path, filepath.Join(root, workspace.Display(source.Root, path)), info.Mode())
	})
}

func copyEntry(from, to string, mode fs.FileMode) error {
	switch mode.Type() {
	case fs.ModeDir:
		return os.MkdirAll(to, mode.Perm()|0o700)
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		in, err := os.Open(from)
		if err != nil {
			return err
		}
		defer in.Close()
		out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(out, in)
		return errors.Join(err, out.Close())
	}
	return nil
}

// Rewind gives each file that the events change the state that it had before them.
func (s *Scratch) Rewind(events []event.Event) error {
	files := map[string]event.File{}
	for _, e := range slices.Backward(events) {
		if changed, ok := e.Body.(event.Changed); ok {
			for _, c := range changed.Files {
				files[c.Path] = c.Before
			}
		}
	}
	return s.Set(files)
}

// Set gives files, by their recorded paths, a state. It passes over those outside the workspace.
func (s *Scratch) Set(files map[string]event.File) error {
	for _, removing := range []bool{true, false} { // a file may take the place of a folder
		for _, path := range slices.Sorted(maps.Keys(files)) {
			f, name := files[path], workspace.Display(s.From, path)
			if removing != (f.ID == "") || !carry.Local(name) {
				continue
			}
			if _, err := s.store.Get(f.ID); err != nil && !removing {
				_ = s.source.Fetch(f.ID, s.store.Keep) // it may not be needed
			}
			if err := s.store.Force(filepath.Join(s.Root, name), f); err != nil {
				return fmt.Errorf("cannot give %s the content that it had: %w; replay where the session ran, or from its bundle in a clone", name, err)
			}
		}
	}
	return nil
}
