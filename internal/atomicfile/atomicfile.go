// Package atomicfile changes small files that several processes share.
package atomicfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Update replaces a file with what change makes of its content, which is nil if
// there is no file yet. No other update is lost, and no reader sees half of one.
// A new file can be read by its owner alone.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	return UpdateAs(path, 0o600, change)
}

// UpdateAs is Update with other permissions for a new file, and to match for new folders.
func UpdateAs(path string, perm fs.FileMode, change func(old []byte) ([]byte, error)) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // settings are often a link into a repository of dotfiles
	}
	if err := os.MkdirAll(filepath.Dir(path), perm|perm&0o444>>2); err != nil {
		return err
	}
	lock, err := Lock(path)
	if err != nil {
		return err
	}
	defer lock.Close()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := change(old)
	if err != nil {
		return err
	}
	return Write(path, data, perm)
}

// Write replaces a file's content at once, so that a crash leaves the old or the new.
// The permissions are for a new file.
func Write(path string, data []byte, perm fs.FileMode) error { return write(path, data, perm) }

// Lock waits until nobody else updates a path, whose folder must exist, and keeps them waiting until it is closed.
func Lock(path string) (io.Closer, error) {
	lock := lockFor(path)
	return lock, lock.Lock()
}

// lockFor locks the folder where that is possible, which leaves no file behind.
func lockFor(path string) *flock.Flock {
	if filepath.Separator == '/' {
		return flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	}
	return flock.New(path + ".lock")
}

// A JSON is a file that holds a T, in a format of a given version.
type JSON[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Read returns the zero T if there is no file.
func (f JSON[T]) Read() (value T, err error) {
	data, err := os.ReadFile(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return value, err
	}
	return f.decode(data)
}

// Update saves what change makes of the value.
func (f JSON[T]) Update(change func(*T) error) error {
	return Update(f.Path, func(old []byte) ([]byte, error) {
		value, err := f.decode(old)
		if err == nil {
			err = change(&value)
		}
		if err != nil {
			return nil, err
		}
		data, err := json.MarshalIndent(envelope[T]{f.Version, value}, "", "  ")
		return append(data, '\n'), err
	})
}

func (f JSON[T]) decode(data []byte) (T, error) {
	var e envelope[T]
	if len(data) == 0 {
		return e.Data, nil
	}
	err := json.Unmarshal(data, &e)
	if e.Version > f.Version {
		return e.Data, fmt.Errorf("%s was written by a newer tenon (format %d); upgrade to read it", f.Path, e.Version)
	}
	if err != nil {
		return e.Data, fmt.Errorf("%s is damaged (%w); mend or delete it", f.Path, err)
	}
	return e.Data, nil
}
