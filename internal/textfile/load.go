package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// MaxBytes is the size of the largest file that Load reads.
const MaxBytes = 32 << 20

// Errors of Load and of a Tx. Like ErrBinary, each reads well after a path.
var (
	ErrFolder  = errors.New("is a folder")
	ErrLarge   = errors.New("is over the limit of 32 MiB")
	ErrChanged = errors.New("was changed by someone else just now; read it again")

	errSpecial = errors.New("is a pipe, socket or device, not a file")
)

// A State is what a path holds. The zero State is nothing.
type State struct {
	Exists bool
	Link   bool
	// Data is the content of a file, or the target of a link.
	Data []byte
	Perm fs.FileMode
}

// Same reports whether s and other have the same kind and content.
func (s State) Same(other State) bool {
	return s.Exists == other.Exists && s.Link == other.Link && bytes.Equal(s.Data, other.Data)
}

// Load returns the state of path, without following a link at its end. It does not
// wait for a pipe or a device.
func Load(path string) (State, error) { return load(path, new(bytes.Buffer)) }

// Peek returns what Decode would of a file, and nothing of a link. The text lasts until
// the buffer is used again, so that a search of many files makes no garbage.
func Peek(path string, buffer *bytes.Buffer) ([]byte, error) {
	state, err := load(path, buffer)
	if err != nil || state.Link {
		return nil, err
	}
	return decode(state.Data)
}

func load(path string, buffer *bytes.Buffer) (State, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return State{}, nil
	case err != nil:
		return State{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return State{Exists: true, Link: true, Data: []byte(target)}, err
	}
	// Merely opening a device can act on it.
	if err := checkRegular(info); err != nil {
		return State{}, err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return State{}, err
	}
	defer f.Close()
	return read(f, buffer)
}

// Read returns the text of a file, following links, or "" if there is none.
func Read(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	var state State
	var text string
	if err == nil {
		state, err = Load(path)
	}
	if err == nil {
		text, err = Decode(state.Data)
	}
	return text, err
}

// ReadFile is os.ReadFile for up to MaxBytes. Unlike Load, it takes a pipe.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrLarge}
	}
	return data, err
}

func read(f *os.File, data *bytes.Buffer) (State, error) {
	info, err := f.Stat()
	if err == nil {
		err = checkRegular(info)
	}
	if err != nil {
		return State{}, err
	}
	// Some files of the kernel are regular, have no size, and wait for data. Only
	// those support a deadline.
	_ = f.SetReadDeadline(time.Now().Add(time.Second))
	data.Reset()
	data.Grow(int(info.Size()) + bytes.MinRead)
	if _, err := data.ReadFrom(io.LimitReader(f, MaxBytes+1)); err != nil {
		return State{}, err
	}
	return State{Exists: true, Data: data.Bytes(), Perm: info.Mode().Perm()}, checkSize(int64(data.Len()))
}

func checkRegular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return ErrFolder
	case !info.Mode().IsRegular():
		return errSpecial
	}
	return checkSize(info.Size())
}

func checkSize(size int64) error {
	if size > MaxBytes {
		return ErrLarge
	}
	return nil
}

// expect checks that path still holds s.
func expect(path string, s State) error {
	now, err := Load(path)
	if err == nil && !now.Same(s) {
		return ErrChanged
	}
	return err
}
