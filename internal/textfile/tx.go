package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Tx changes files in a way that can be taken back. Each step names the state
// that it expects, and fails with ErrChanged on finding another. End a Tx with
// Commit or Rollback.
type Tx struct {
	undo  []func() error
	trash []string
}

// Write puts data at path, creating the file and its parents if need be.
func (t *Tx) Write(path string, before State, data []byte) error {
	if before.Exists {
		return t.did(save(path, before, data), func() error {
			return save(path, State{Exists: true, Data: data}, before.Data)
		})
	}
	if err := t.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return t.did(create(path, data), func() error { return os.Remove(path) })
}

// Move renames a file or a link to a path that holds nothing.
func (t *Tx) Move(path string, before State, to string) error {
	if !before.Link {
		f, err := openWritable(path)
		if err != nil {
			return err
		}
		f.Close()
	}
	if err := t.makeFolder(filepath.Dir(to)); err != nil {
		return err
	}
	err := guarded(path, before, func() error {
		if err := expect(to, State{}); err != nil {
			return err
		}
		return os.Rename(path, to)
	})
	return t.did(err, func() error { return os.Rename(to, path) })
}

// Remove deletes a file or a link. Until Commit it lives on under another name, so
// that Rollback can bring back the very same file.
func (t *Tx) Remove(path string, before State) error {
	aside := nameBeside(path)
	err := t.Move(path, before, aside)
	if err == nil {
		t.trash = append(t.trash, aside)
	}
	return err
}

// Commit makes the steps final.
func (t *Tx) Commit() (err error) {
	for _, path := range t.trash {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// Rollback takes back the steps that succeeded.
func (t *Tx) Rollback() (err error) {
	for _, undo := range slices.Backward(t.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (t *Tx) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	return t.did(os.Mkdir(dir, 0o777), func() error { return os.Remove(dir) })
}

// did notes how to undo a step, unless it ended in err.
func (t *Tx) did(err error, undo func() error) error {
	if err == nil {
		t.undo = append(t.undo, undo)
	}
	return err
}
