package guard

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// largestFile is the most that is read of one file.
const largestFile = 256 << 20

// A tree is a file or a folder with all that it holds, by name. It is empty if there is none.
type tree map[string]node

// A node's data is a file's content or a link's target.
type node struct {
	mode fs.FileMode
	data string
}

func (n node) isFile() bool { return n != node{} && n.mode.IsRegular() }

// readTree reads name without following links. If something other than a folder is
// on the way there, that is the tree.
func readTree(root *os.Root, name string) (tree, error) {
	for _, dir := range parents(name) {
		if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
			name = dir
			break
		}
	}
	t := tree{}
	return t, t.add(root, name, name)
}

// add reads the entry of a folder, which has the name in the tree.
func (t tree) add(folder *os.Root, entry, name string) error {
	info, err := folder.Lstat(entry)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	n := node{mode: info.Mode()}
	switch n.mode.Type() {
	case fs.ModeSymlink:
		n.data, err = folder.Readlink(entry)
	case 0:
		n.data, err = readFile(folder, entry)
	case fs.ModeDir:
		err = t.addEntries(folder, entry, name)
	}
	t[name] = n
	return err
}

func (t tree) addEntries(parent *os.Root, entry, name string) error {
	folder, err := parent.OpenRoot(entry)
	if err != nil {
		return err
	}
	defer folder.Close()
	entries, err := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		err = errors.Join(err, t.add(folder, entry.Name(), filepath.Join(name, entry.Name())))
	}
	return err
}

// readFile does not wait if the file has just become a pipe.
func readFile(root *os.Root, name string) (string, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	data := make([]byte, min(info.Size(), largestFile))
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // it is being rewritten
	}
	return string(data[:n]), err
}

// parents returns the folders on the way to name, the outermost first.
func parents(name string) []string {
	if dir := filepath.Dir(name); dir != "." {
		return append(parents(dir), dir)
	}
	return nil
}

// unlock gives the owner back the rights that a restore needs, which a command may have taken.
func unlock(root *os.Root, name string) {
	for _, dir := range append([]string{"."}, parents(name)...) {
		if !unlockOne(root, dir) {
			return
		}
	}
	if unlockOne(root, name) {
		entries, _ := fs.ReadDir(root.FS(), name)
		for _, entry := range entries {
			unlock(root, filepath.Join(name, entry.Name()))
		}
	}
}

func unlockOne(root *os.Root, name string) (isDir bool) {
	info, err := root.Lstat(name)
	if err != nil {
		return false
	}
	needed := fs.FileMode(0o400)
	if info.IsDir() {
		needed = 0o700
	}
	if info.Mode()&needed != needed {
		_ = root.Chmod(name, info.Mode()|needed) // if it fails, so will the restore
	}
	return info.IsDir()
}

// replace turns the tree now into wanted, and leaves alone what is the same in both.
func replace(root *os.Root, now, wanted tree) error {
	var errs []error
	for name, n := range now {
		if n != wanted[name] && (!n.mode.IsDir() || !wanted[name].mode.IsDir()) {
			errs = append(errs, root.RemoveAll(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if n := wanted[name]; n != now[name] {
			errs = append(errs, root.MkdirAll(filepath.Dir(name), 0o777), n.write(root, name))
		}
	}
	return errors.Join(errs...)
}

func (n node) write(root *os.Root, name string) error {
	switch n.mode.Type() {
	case fs.ModeSymlink:
		return root.Symlink(n.data, name)
	case fs.ModeDir:
		return errors.Join(root.MkdirAll(name, 0o700), root.Chmod(name, n.mode))
	case 0:
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = file.WriteString(n.data)
		return errors.Join(err, file.Chmod(n.mode), file.Close(), giveToFolderOwner(root, name))
	}
	return nil
}
