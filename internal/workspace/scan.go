package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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

// look fills in each file's name and status. While git lists the files, it takes the
// status of those in the last scan, which are nearly the same.
func (s *scan) look(ctx context.Context, root string, list func(context.Context) ([]string, error), last *scan) error {
	early := &scan{}
	var stamping sync.WaitGroup
	if last != nil {
		stamping.Go(func() {
			early.files = make([]fileState, len(last.files))
			for i, f := range last.files {
				early.files[i].name = f.name
			}
			early.stamp(root)
		})
	}
	names, err := list(ctx)
	if stamping.Wait(); err != nil {
		return err
	}
	s.files = make([]fileState, len(names))
	find := early.finder()
	for i, name := range names {
		s.files[i] = fileState{name: name, stamp: find(name).stamp}
	}
	s.stamp(root)
	return nil
}

// stamp takes the status of the files that have none.
func (s *scan) stamp(root string) {
	parallel.Chunks(len(s.files), chunkFiles, func(from, to int) {
		folder := folderCache{root: root}
		defer folder.close()
		for i := from; i < to; i++ {
			if f := &s.files[i]; !f.exists() {
				f.stamp = folder.stamp(f.name)
			}
		}
	})
}

// finder returns a function that finds the state of a name. It must be asked in sorted order.
func (s *scan) finder() func(name string) fileState {
	var rest []fileState
	if s != nil {
		rest = s.files
	}
	return func(name string) fileState {
		for len(rest) > 0 && rest[0].name < name {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].name == name {
			return rest[0]
		}
		return fileState{}
	}
}

// withOwn adds the names of the scan's files to a sorted list.
func (s *scan) withOwn(names []string) []string {
	listed, rest := len(names), names
	for _, f := range s.files {
		for len(rest) > 0 && rest[0] < f.name {
			rest = rest[1:]
		}
		if f.exists() && (len(rest) == 0 || rest[0] != f.name) {
			names = append(names, f.name)
		}
	}
	if len(names) > listed {
		slices.Sort(names)
	}
	return names
}

func (s *scan) changesTo(next *scan, root string) (changes []event.Change) {
	add := func(name string, before, after fileState) {
		if before.file() != after.file() {
			changes = append(changes, event.Change{Path: filepath.Join(root, name), Before: before.file(), After: after.file()})
		}
	}
	moved := map[uint64]bool{}
	findBefore, findAfter := s.finder(), next.finder()
	for _, before := range s.files {
		after := findAfter(before.name)
		if after.inode != before.inode {
			moved[before.inode] = true
		}
		add(before.name, before, after)
	}
	for _, after := range next.files {
		if findBefore(after.name).name != "" {
			continue
		}
		// A file that is older than the last scan was only ignored until now.
		if born := birthOf(filepath.Join(root, after.name)); moved[after.inode] || !settled(born, s.began) {
			add(after.name, fileState{}, after)
		}
	}
	slices.SortFunc(changes, func(a, b event.Change) int {
		return strings.Compare(filepath.ToSlash(a.Path), filepath.ToSlash(b.Path))
	})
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
