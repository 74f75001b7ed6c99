package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const recordName = ".installed.json"

// Folders returns those of the bundles that are installed in dir. What an uninstall has kept is not among them.
func Folders(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if _, err := os.Lstat(filepath.Join(dir, e.Name(), recordName)); err == nil && e.IsDir() {
			folders = append(folders, filepath.Join(dir, e.Name()))
		}
	}
	return folders
}

// A Shelf is where the bundles of a project or a user go. Its paths have their links resolved, and it follows no other.
type Shelf struct {
	// Dir has a folder for each bundle. Records go to Memory.
	Dir, Memory string
	// Root is the project, or "". A source in it is recorded by its path from there, which holds in every clone.
	Root string
}

// A record has a bundle as it came, which is the base of the next merge.
type record struct {
	Bundle
	// Found names the files that were there already, which are never removed.
	Found []string `json:"found,omitempty"`
}

// An Installed is a bundle with its files as they are now.
type Installed struct {
	record
	shelf Shelf
	// stored is the record's file.
	stored textfile.State
}

// Open reads what is installed under a name. It is an error if nothing is.
func (s Shelf) Open(name string) (*Installed, error) {
	in, err := s.find(name)
	if err == nil && !in.stored.Exists {
		err = fmt.Errorf("%s is not installed in %s; see tenon bundle list, and give --user for one of your own", name, s.Dir)
	}
	return in, err
}

func (s Shelf) find(name string) (in *Installed, err error) {
	if in = (&Installed{shelf: s}); !isName(name) {
		return nil, fmt.Errorf("%q is not the name of a bundle; see tenon bundle list", name)
	}
	in.Name = name
	if in.stored, err = in.load(recordName); err != nil || !in.stored.Exists {
		return in, err
	}
	// It may have come with a clone, so it is checked as any source is.
	path := in.Path(recordName)
	err = json.Unmarshal(in.stored.Data, &in.record)
	if err = cmp.Or(in.checkFormat(), err, in.check()); err == nil && in.Name != name {
		err = errors.New("it belongs in a folder named " + in.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w; restore it, or delete it and install the bundle again", path, err)
	}
	return in, nil
}

// Folder returns where all but its records are.
func (in *Installed) Folder() string { return filepath.Join(in.shelf.Dir, in.Name) }

// Path returns where one of its files is.
func (in *Installed) Path(name string) string {
	if file, isRecord := strings.CutPrefix(name, Memory+"/"); isRecord {
		return filepath.Join(in.shelf.Memory, file)
	}
	return filepath.Join(in.Folder(), filepath.FromSlash(name))
}

func (in *Installed) load(name string) (textfile.State, error) {
	path := in.Path(name)
	if resolved, err := workspace.Resolve(path, path); err != nil || resolved != path {
		return textfile.State{}, fmt.Errorf("%s is or lies behind a link, which bundles do not follow; put the file itself there", path)
	}
	state, err := textfile.Load(path)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return state, err
}

// Current returns its files as they are, with those that the user has added to its folder.
func (in *Installed) Current() (Files, error) {
	files, err := readTree(os.DirFS(in.Folder()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", in.Folder(), err)
	}
	now := Files{}
	for _, name := range slices.Concat(files.Names(), in.Files.Names()) {
		if part, _, _ := strings.Cut(name, "/"); isHidden(name) || !slices.Contains(parts(), part) || strings.HasSuffix(name, theirsSuffix) {
			continue
		}
		state, err := in.load(name)
		if err != nil {
			return nil, err
		} else if state.Exists {
			now[name] = File{Data: state.Data, Executable: state.Perm&0o100 != 0}
		}
	}
	return now, nil
}

// Edits returns how the files differ from the bundle's: edited, deleted, added, or in conflict.
func (in *Installed) Edits() (edits []Change, err error) {
	now, err := in.Current()
	for _, name := range union(now, in.Files) {
		mine, exists := now[name]
		base, came := in.Files[name]
		c := Change{Path: in.Path(name), Diff: textfile.Diff(name, textfile.State{Exists: came, Data: base.Data}, textfile.State{Exists: exists, Data: mine.Data})}
		switch {
		case in.inConflict(name):
			c.What = Conflict
		case !came:
			c.What = Added
		case !exists:
			c.What = Deleted
		case !same(mine.Data, base.Data):
			c.What = Edited
		default:
			continue
		}
		edits = append(edits, c)
	}
	return edits, err
}

func (in *Installed) inConflict(name string) bool {
	_, err := os.Lstat(in.Path(name + theirsSuffix))
	return err == nil
}

func union(a, b Files) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Names(), b.Names()))))
}
