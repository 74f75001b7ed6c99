// Package files holds the tools that read and change files: read, write, edit and
// apply_patch.
package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"tenon/internal/suggest"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// Options ties the tools to a session. Every field is required, except Home.
type Options struct {
	// Dir is the resolved working folder, where relative paths start.
	Dir string
	// Home stands for a leading ~/.
	Home string
	// PageBytes is the most text that one result may hold, from 4,000 up.
	PageBytes int
	// Seen returns the id of the content that the model knows whole at a resolved
	// path, or "". It is a fold of Output.Seen.
	Seen func(path string) string
	// Committed reports whether git holds exactly this content for the path, so
	// that replacing it loses nothing.
	Committed func(ctx context.Context, path, id string) bool
	// Keep stores a content from either side of a change, before that is made.
	Keep func(data []byte) error
}

// resolve returns the path that opening the model's path would reach.
func (o Options) resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("the path is empty")
	}
	resolved, err := workspace.Resolve(o.Dir, workspace.ExpandHome(o.Home, path))
	return resolved, about(path, err)
}

// resolveFile is resolve for a path that is to be written.
func (o Options) resolveFile(path string) (string, error) {
	if path != "" && os.IsPathSeparator(path[len(path)-1]) {
		return "", fmt.Errorf("%s names a folder; add the name of a file", path)
	}
	return o.resolve(path)
}

// resolveName is resolveFile, but stops at a link that ends the path.
func (o Options) resolveName(path string) (string, error) {
	dir, name := filepath.Split(path)
	if name == "" {
		return o.resolveFile(path)
	}
	dir, err := o.resolve(dir + ".")
	return filepath.Join(dir, name), err
}

var errRelinked = errors.New("now leads elsewhere through a link; repeat the call")

// load returns the state of a path that was resolved before the call was judged. A
// link that has appeared among its parents since then would lead past that judgement.
func load(path string) (textfile.State, error) {
	dir := filepath.Dir(path)
	if now, err := workspace.Resolve(dir, dir); err != nil {
		return textfile.State{}, err
	} else if now != dir {
		return textfile.State{}, errRelinked
	}
	state, err := textfile.Load(path)
	if errors.Is(err, textfile.ErrLarge) {
		err = fmt.Errorf("%w; use sh to work on a part of it", err)
	}
	return state, err
}

// checkFile returns an error unless s, the state of path, is a regular file.
func (o Options) checkFile(path string, s textfile.State) error {
	switch {
	case s.Link:
		return errRelinked
	case !s.Exists:
		return o.missing(path)
	}
	return nil
}

// missing suggests the working folder's file of that name, or else a name for the first part of path that does not exist.
func (o Options) missing(path string) error {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if _, err := os.Lstat(filepath.Join(o.Dir, name)); err == nil {
		return fmt.Errorf("does not exist; the nearest name is %s", name)
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) && dir != path {
		return o.missing(dir)
	}
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("does not exist; the nearest name is %s", o.display(filepath.Join(dir, nearest)))
	}
	return errors.New("does not exist")
}

func (o Options) display(path string) string { return workspace.Display(o.Dir, path) }

// about puts name before err, in the place of any path that the system put there,
// which would be long and might be that of a temporary file.
func about(name string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Error() == err.Error() {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func countLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}
