package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"tenon/event"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

var (
	errNotKept  = errors.New("its earlier content was too large to keep, or has been pruned")
	errChanged  = errors.New("someone else has changed it since")
	errTooLarge = errors.New("it is too large to keep a copy of")
	errRelinked = errors.New("a link has taken the place of its folder")
)

// plan follows a path's changes backwards from its present state, for as long as
// each one led to the next. It keeps the present content, so that redo can return to it.
func (s Store) plan(path string, chain []event.Change) (event.Change, []Left) {
	state, now, err := present(path)
	if err != nil {
		return event.Change{}, s.left(path, chain[0].Before, err)
	}
	target := now
	for _, c := range slices.Backward(chain) {
		if sameContent(target, c.After) {
			if c.Before.Perm == c.After.Perm {
				c.Before.Perm = target.Perm // a later chmod is someone else's
			}
			target = c.Before
		} else if !sameContent(target, c.Before) {
			err = errChanged
			break
		}
	}
	if sameContent(target, chain[0].Before) {
		err = nil
	}
	if target != now {
		if _, missing := s.Get(target.ID); target.ID != "" && missing != nil {
			return event.Change{}, s.left(path, target, missing)
		}
		if state.Exists {
			if err := s.Keep(now.ID, state.Data); err != nil {
				return event.Change{}, s.left(path, target, err)
			}
		}
	}
	return event.Change{Path: path, Before: now, After: target}, s.left(path, chain[0].Before, err)
}

func sameContent(a, b event.File) bool { return a.ID == b.ID && a.Link == b.Link }

// present returns what is at a path. A folder counts as nothing, and so does a path
// below a file or a link, since another step may clear the way.
func present(path string) (textfile.State, event.File, error) {
	if relinked(path) {
		return textfile.State{}, event.File{}, nil
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() > textfile.MaxBytes {
		return textfile.State{}, event.File{}, errTooLarge
	}
	state, err := textfile.Load(path)
	if errors.Is(err, textfile.ErrFolder) || errors.Is(err, syscall.ENOTDIR) {
		err = nil
	}
	if err != nil || !state.Exists {
		return textfile.State{}, event.File{}, err
	}
	return state, event.File{ID: workspace.BlobID(state.Data), Link: state.Link, Perm: uint32(state.Perm)}, nil
}

func relinked(path string) bool {
	dir := filepath.Dir(path)
	resolved, err := workspace.Resolve(dir, dir)
	return err != nil || resolved != dir
}

func (s Store) left(path string, wanted event.File, why error) []Left {
	if why == nil {
		return nil
	}
	left := Left{Path: path, Why: why.Error()}
	if _, err := s.Get(wanted.ID); err == nil {
		left.Copy = s.Path(wanted.ID)
	}
	return []Left{left}
}

// apply removes before it writes, as a file may take the place of a folder. Folders
// that were made after since go with their last file.
func (s Store) apply(steps []event.Change, since time.Time) (left []Left) {
	for _, removing := range []bool{true, false} {
		for _, st := range steps {
			if removing != (st.After.ID == "") {
				continue
			}
			left = append(left, s.left(st.Path, st.After, s.restore(st))...)
			for dir := filepath.Dir(st.Path); removing && workspace.MadeAfter(dir, since) && syscall.Rmdir(dir) == nil; {
				dir = filepath.Dir(dir)
			}
		}
	}
	return left
}

func (s Store) restore(c event.Change) error {
	state, now, err := present(c.Path)
	switch {
	case err != nil:
		return err
	case relinked(c.Path):
		return errRelinked
	case now != c.Before:
		return errChanged
	case c.After.ID == "":
		return os.Remove(c.Path)
	}
	data, err := s.Get(c.After.ID)
	if err != nil {
		return err
	}
	if !state.Exists || state.Link || c.After.Link {
		if err := makeRoom(c.Path, state.Exists); err != nil {
			return err
		}
		state = textfile.State{}
	}
	if c.After.Link {
		return os.Symlink(string(data), c.Path)
	}
	return writeFile(c.Path, state, data, fs.FileMode(c.After.Perm))
}

// makeRoom prepares a path for a new file. It removes folders only if they hold no file.
func makeRoom(path string, isFile bool) error {
	if isFile {
		return os.Remove(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return os.MkdirAll(filepath.Dir(path), 0o777)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			_ = makeRoom(filepath.Join(path, entry.Name()), false) // the failure shows below
		}
	}
	if syscall.Rmdir(path) != nil {
		return errors.New("a folder with other files has taken its place")
	}
	return nil
}

// writeFile keeps the identity of a file that exists, as an edit does.
func writeFile(path string, before textfile.State, data []byte, perm fs.FileMode) error {
	if before.Exists && before.Perm&0o200 == 0 {
		if err := os.Chmod(path, before.Perm|0o200); err != nil {
			return err
		}
	}
	var tx textfile.Tx
	if err := tx.Write(path, before, data); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm() == perm {
		return err
	}
	return os.Chmod(path, info.Mode()&^fs.ModePerm|perm)
}
