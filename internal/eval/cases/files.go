package cases

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"tenon/internal/textfile"
)

// A File is a plain one, or a link to Data.
type File struct {
	Data       []byte
	Exec, Link bool
}

// Files are keyed by relative paths with slashes.
type Files map[string]File

// ReadFolder leaves out git's files, caches, and what is neither a file nor a link.
func ReadFolder(dir string) (Files, error) {
	files, tree := Files{}, os.DirFS(dir)
	return files, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return files.add(dir, name)
		case entry.Name() == ".git" || entry.Name() == "__pycache__" || name != "." && exists(dir, name, "CACHEDIR.TAG"):
			return fs.SkipDir
		}
		return nil
	})
}

func (f Files) add(dir, name string) error {
	at := filepath.Join(dir, name)
	info, err := os.Lstat(at)
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		var data []byte
		data, err = os.ReadFile(at)
		f[name] = File{Data: data, Exec: info.Mode()&0o100 != 0}
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(at)
		f[name] = File{Data: []byte(target), Link: true}
	}
	return err
}

// Write fills a new folder. Links come last, and give way to any file at or below their names,
// so nothing is written through one.
func (f Files) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, file := range f {
		if err = root.MkdirAll(path.Dir(name), 0o755); err == nil && !file.Link {
			err = root.WriteFile(name, file.Data, map[bool]fs.FileMode{false: 0o644, true: 0o755}[file.Exec])
		}
		if err != nil {
			return err
		}
	}
	for name, file := range f {
		if !file.Link {
			continue
		} else if err := root.Symlink(string(file.Data), name); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// With returns the files with others laid over them, in place of any that are in their way.
func (f Files) With(over Files) Files {
	all, folders := Files{}, map[string]bool{}
	for name := range over {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for name, file := range f {
		covered := folders[name]
		for dir := name; dir != "." && !covered; dir = path.Dir(dir) {
			_, covered = over[dir]
		}
		if !covered {
			all[name] = file
		}
	}
	maps.Copy(all, over)
	return all
}

// Under returns those of a folder, named from there.
func (f Files) Under(folder string) Files {
	found := Files{}
	for name, file := range f {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			found[rest] = file
		}
	}
	return found
}

// In returns the files moved into a folder.
func (f Files) In(folder string) Files {
	moved := Files{}
	for name, file := range f {
		moved[path.Join(folder, name)] = file
	}
	return moved
}

// Map returns the files with their texts changed.
func (f Files) Map(change func(string) string) Files {
	changed := Files{}
	for name, file := range f {
		file.Data = []byte(change(string(file.Data)))
		changed[name] = file
	}
	return changed
}

// text returns a file with no byte order mark, and with LF for every line end.
func (f Files) text(name string) string {
	text, _ := textfile.Decode(f[name].Data) // a binary file has no text
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// runnable returns the files with their shell scripts as a shell can read them.
func (f Files) runnable() Files {
	all := maps.Clone(f)
	for name, file := range f {
		if text := f.text(name); path.Ext(name) == ".sh" && text != "" {
			file.Data = []byte(text)
			all[name] = file
		}
	}
	return all
}

func exists(elements ...string) bool {
	_, err := os.Lstat(filepath.Join(elements...))
	return err == nil
}
