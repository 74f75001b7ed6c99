// Package guard puts back the protected files that a back end cannot keep a command
// from changing.
package guard

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/sandbox/plan"
)

// A Guard remembers protected paths while commands that could write them run. It is
// not safe for concurrent use.
type Guard struct {
	// Saved is the folder for what a restore displaces, which may be the user's work.
	Saved string
	// Git returns the path of a git that may run unconfined.
	Git func() (string, error)

	watched map[string]*watch
}

// A watch is shared by all who watch a path, so that none takes another's change for the original.
type watch struct {
	// base is the writable folder above the path, and name the way from there.
	base, name string
	was        tree
	// keys has, for each watcher, the git settings that it may change in the file.
	keys map[any][]string
}

// Watch remembers a path in the folder base as it is now, unless it is watched already.
// If it is a git config, gitKeys may be changed in it for as long as this watcher watches.
func (g *Guard) Watch(watcher any, base, path string, gitKeys []string) error {
	w := g.watched[path]
	if w == nil {
		name, err := filepath.Rel(base, path)
		if err != nil {
			return err
		}
		w = &watch{base: base, name: name, keys: map[any][]string{}}
		if w.was, err = w.read(); err != nil {
			return fmt.Errorf("cannot protect %s: %w", path, err)
		}
		if g.watched == nil {
			g.watched = map[string]*watch{}
		}
		g.watched[path] = w
	}
	w.keys[watcher] = gitKeys
	return nil
}

// Forget ends a watcher's watches. What then changes in a path that nobody watches stays.
func (g *Guard) Forget(watcher any) {
	maps.DeleteFunc(g.watched, func(_ string, w *watch) bool {
		delete(w.keys, watcher)
		return len(w.keys) == 0
	})
}

// Check restores the watched paths that have changed, and says what it did.
func (g *Guard) Check() (notes []string) {
	for _, path := range slices.Sorted(maps.Keys(g.watched)) {
		w := g.watched[path]
		if now, err := w.read(); err == nil && maps.Equal(now, w.was) {
			continue
		}
		switch note, err := g.restore(w); {
		case err != nil:
			notes = append(notes, fmt.Sprintf("%s is protected, was changed and could not be restored (%v); tell the user", path, err))
		case note != "":
			notes = append(notes, path+" is protected, so its change was undone"+note)
		}
	}
	return notes
}

func (w *watch) read() (tree, error) {
	if _, err := os.Lstat(filepath.Join(w.base, w.name)); os.IsNotExist(err) && len(w.was) == 0 {
		return nil, nil // the usual case, kept cheap
	}
	root, err := w.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readTree(root, w.name)
}

// open returns a root, through which no link that a command makes leads elsewhere.
func (w *watch) open() (*os.Root, error) {
	if !plan.Plain(w.base) {
		return nil, fmt.Errorf("%s is gone or has become a link", w.base)
	}
	return os.OpenRoot(w.base)
}

// restore returns the end of a note, or "" if all of the change may stay.
func (g *Guard) restore(w *watch) (note string, err error) {
	root, err := w.open()
	if err != nil {
		return "", err
	}
	defer root.Close()
	unlock(root, w.name)
	now, err := readTree(root, w.name)
	if err != nil {
		return "", err
	}
	if before, after := w.was[w.name], now[w.name]; strings.HasPrefix(filepath.Base(w.name), "config") && before.isFile() && after.isFile() {
		kept, refused := g.sift(before.data, after.data, slices.Concat(slices.Collect(maps.Values(w.keys))...))
		w.was[w.name] = node{before.mode, kept}
		if maps.Equal(now, w.was) {
			return "", nil
		}
		note = adviseOn(refused)
	}
	if folder, err := g.save(now); err != nil {
		note += fmt.Sprintf("; the changed version could not be saved (%v)", err)
	} else {
		note += "; if the change was the user's, it is saved in " + folder
	}
	return note, replace(root, now, w.was)
}

// save writes a tree's files to a new folder, with no right to execute them.
func (g *Guard) save(t tree) (string, error) {
	folder, err := g.newFolder("displaced-")
	if err != nil {
		return "", err
	}
	for name, n := range t {
		if n.mode.IsDir() {
			continue
		}
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(n.data), 0o600); err != nil {
			return "", err
		}
	}
	return folder, nil
}

func (g *Guard) newFolder(prefix string) (string, error) {
	if g.Saved != "" {
		if err := os.MkdirAll(g.Saved, 0o700); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(g.Saved, prefix)
}
