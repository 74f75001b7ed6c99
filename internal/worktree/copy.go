package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/workspace"
)

// bring copies the ignored files and folders that match the globs into the worktree at
// root, and returns their names.
func bring(ctx context.Context, origin *workspace.Workspace, root string, globs []string) (names []string, err error) {
	to, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	c := copier{from: origin.Root, to: to}
	for _, glob := range globs {
		matches, err := doublestar.Glob(os.DirFS(origin.Root), strings.TrimPrefix(path.Clean(glob), "/"), doublestar.WithNoFollow())
		if err != nil {
			return nil, fmt.Errorf("%q is no glob: %w", glob, err)
		}
		slices.Sort(matches) // a folder before what it holds
		for _, name := range matches {
			source := filepath.Join(origin.Root, name)
			if _, err := to.Lstat(name); err == nil || workspace.Within(source, root) || !origin.Ignored(source) {
				continue
			}
			if err := c.copy(ctx, name); err != nil {
				return nil, err
			}
			names = append(names, name)
		}
	}
	return names, nil
}

type copier struct {
	from string
	to   *os.Root
}

// copy takes a name that is a link for what it leads to, so that writing the copy changes nothing else.
func (c copier) copy(ctx context.Context, name string) error {
	source, err := filepath.EvalSymlinks(filepath.Join(c.from, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := cmp.Or(err, c.to.MkdirAll(path.Dir(name), 0o777)); err != nil {
		return err
	}
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		copied := filepath.Join(name, strings.TrimPrefix(path, source))
		switch err := cmp.Or(err, ctx.Err()); {
		case err != nil:
			return err
		case entry.IsDir():
			return c.to.Mkdir(copied, 0o777)
		case entry.Type() == fs.ModeSymlink:
			return c.link(path, copied, source, name)
		case entry.Type().IsRegular():
			return c.file(path, copied)
		}
		return nil // a socket or a pipe
	})
}

// link copies a link in the folder source, whose copy is name. If it leads into that folder
// or into the origin, the copy leads to the same place in the worktree.
func (c copier) link(path, copied, source, name string) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	switch resolved, err := workspace.Resolve(filepath.Dir(path), target); {
	case err != nil: // a loop leads nowhere
	case workspace.Within(source, resolved):
		target = filepath.Join(c.to.Name(), name, strings.TrimPrefix(resolved, source))
	case workspace.Within(c.from, resolved):
		target = filepath.Join(c.to.Name(), strings.TrimPrefix(resolved, c.from))
	default:
		target = resolved
	}
	return c.to.Symlink(target, copied)
}

func (c copier) file(path, copied string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := c.to.OpenFile(copied, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
