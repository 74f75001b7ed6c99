package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/parallel"
)

// chunkFiles is how many files a processor takes at a time.
const chunkFiles = 256

// A scan is the state of all files at one time, sorted by name.
type scan struct {
	began time.Time
	files []fileState
}

type fileState struct {
	name string
	stamp
	// id is "" if no file or link is there.
	id string
	// inGit says that the content was not read, as git holds these very bytes.
	inGit bool
}

// look fills in each file's name and status.
func (s *scan) look(ctx context.Context, w *Workspace, skip []string) error {
	names, err := w.Files(ctx, w.Root)
	if err != nil {
		return err
	}
	for _, folder := range skip {
		if Within(w.Root, folder) && folder != w.Root {
			prefix := Display(w.Root, folder) + "/"
			names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
		}
	}
	s.files = make([]fileState, len(names))
	parallel.Chunks(len(names), chunkFiles, func(from, to int) {
		folder := folderCache{root: w.Root}
		defer folder.close()
		for i := from; i < to; i++ {
			s.files[i] = fileState{name: names[i], stamp: folder.stamp(names[i])}
		}
	})
	return nil
}

// find returns the state of a name, which is probably at position hint.
func (s *scan) find(name string, hint int) fileState {
	if s == nil {
		return fileState{}
	}
	if hint < len(s.files) && s.files[hint].name == name {
		return s.files[hint]
	}
	if i, ok := slices.BinarySearchFunc(s.files, name, func(f fileState, name string) int { return strings.Compare(f.name, name) }); ok {
		return s.files[i]
	}
	return fileState{}
}

func (s *scan) changesTo(next *scan, root string) (changes []event.Change) {
	add := func(name string, before, after fileState) {
		if before.file() != after.file() {
			changes = append(changes, event.Change{Path: filepath.Join(root, name), Before: before.file(), After: after.file()})
		}
	}
	moved := map[uint64]bool{}
	for i, before := range s.files {
		after := next.find(before.name, i)
		if after.name == "" && stampOf(filepath.Join(root, before.name)).exists() {
			continue // not deleted, but ignored from now on
		}
		if after.inode != before.inode {
			moved[before.inode] = true
		}
		add(before.name, before, after)
	}
	for i, after := range next.files {
		if s.find(after.name, i).name != "" {
			continue
		}
		// A file that is older than the last scan was only ignored until now.
		if born := birthOf(filepath.Join(root, after.name)); moved[after.inode] || !settled(born, s.began) {
			add(after.name, fileState{}, after)
		}
	}
	slices.SortFunc(changes, func(a, b event.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func (f fileState) file() event.File {
	switch {
	case f.id == "":
		return event.File{}
	case f.mode.IsRegular():
		return event.File{ID: f.id, Perm: uint32(f.mode.Perm())}
	}
	return event.File{ID: f.id, Link: true}
}
