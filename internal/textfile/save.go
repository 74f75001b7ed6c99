package textfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// errNoTwin means that a rename cannot replace a file and keep its identity.
var errNoTwin = errors.New("no identical file can take its place")

// save replaces the content of a regular file, provided that it is still in the
// given state. It does not sync: that would more than double the cost of an edit,
// and guards only against a loss of power.
func save(path string, before State, data []byte) error {
	f, err := openWritable(path)
	if err != nil {
		return err
	}
	err = replace(f, before, data)
	if errors.Is(err, errNoTwin) {
		err = overwrite(f, before, data)
	}
	return errors.Join(err, f.Close())
}

// openWritable asks the system for leave to write, which a rename would not.
func openWritable(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
}

// replace renames a twin over f, so that a crash leaves the old content or the new.
func replace(f *os.File, before State, data []byte) error {
	twin, err := createBeside(f.Name(), 0o600)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return errNoTwin
	} else if err != nil {
		return err
	}
	_, err = twin.Write(data)
	if err == nil && !imitate(twin, f) {
		err = errNoTwin
	}
	err = install(twin, err, f.Name(), before)
	if errors.Is(err, syscall.EBUSY) { // a mount point, as single files in containers are
		return errNoTwin
	}
	return err
}

// overwrite writes through f itself, and puts the old content back if that fails.
func overwrite(f *os.File, before State, data []byte) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	// Writing clears the set-id bits, and only the owner can set them again.
	keepMode := func() error {
		if info.Mode()&(fs.ModeSetuid|fs.ModeSetgid) == 0 {
			return nil
		}
		return f.Chmod(info.Mode())
	}
	if keepMode() != nil {
		return errors.New("would lose its set-id bits, which only its owner can keep")
	}
	return guarded(f.Name(), before, func() error {
		err := fill(f, data)
		if err != nil && fill(f, before.Data) != nil {
			err = fmt.Errorf("may be damaged: %w", err)
		}
		return errors.Join(err, keepMode())
	})
}

func fill(f *os.File, data []byte) error {
	if _, err := f.WriteAt(data, 0); err != nil {
		return err
	}
	return f.Truncate(int64(len(data)))
}

// create makes a file where there is none.
func create(path string, data []byte) error {
	temp, err := createBeside(path, 0o666)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	return install(temp, err, path, State{})
}

// install closes temp and renames it to path, if writing it met no error and path
// still holds before. Otherwise it removes temp.
func install(temp *os.File, writeErr error, path string, before State) error {
	err := errors.Join(writeErr, temp.Close())
	if err == nil {
		err = guarded(path, before, func() error { return os.Rename(temp.Name(), path) })
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
	}
	return err
}

func createBeside(path string, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(nameBeside(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

const tempPrefix, tempSuffix = ".tenon-", ".tmp"

func nameBeside(path string) string {
	return filepath.Join(filepath.Dir(path), tempPrefix+rand.Text()+tempSuffix)
}

// IsTemp reports whether a path is named as the files are that last only while a save does.
func IsTemp(path string) bool {
	const randomLetters = 26
	rest, starts := strings.CutPrefix(filepath.Base(path), tempPrefix)
	random, ends := strings.CutSuffix(rest, tempSuffix)
	return starts && ends && len(random) >= randomLetters && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}
