package workspace

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tenon/event"
)

// A Watcher finds what changed in the files that git does not ignore. It goes by
// file status, and reads only the files whose status changed.
type Watcher struct {
	w *Workspace
	// last is the previous scan, or nil.
	last *scan
}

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
}

// Watch returns a watcher that has not looked yet. It is not safe for concurrent use.
func (w *Workspace) Watch() *Watcher { return &Watcher{w: w} }

// Changes returns what changed since the last call. The first call returns none.
func (t *Watcher) Changes(ctx context.Context) ([]event.Change, error) {
	last := t.last
	t.last = nil // after a failure, an older scan must not stand in
	next := &scan{began: time.Now()}
	var inGit map[string]string
	var seeding sync.WaitGroup
	if last == nil && t.w.Repo {
		seeding.Go(func() { inGit = t.w.unchangedIDs(ctx) })
	}
	err := next.look(ctx, t.w)
	seeding.Wait()
	if err != nil {
		return nil, err
	}
	next.identify(ctx, t.w.Root, last, inGit)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if t.last = next; last == nil {
		return nil, nil
	}
	return last.changesTo(next, t.w.Root), nil
}

// unchangedIDs returns the ids of the files that are as git's index has them. It
// only saves reading those files, so a failure is as good as an empty answer.
func (w *Workspace) unchangedIDs(ctx context.Context) map[string]string {
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return nil
	}
	differing, err := w.differing(ctx, call)
	if err != nil {
		return nil
	}
	entries, _ := w.index(ctx)
	ids := make(map[string]string, len(entries))
	for _, entry := range entries {
		if entry.watched {
			ids[entry.path] = entry.id
		}
	}
	for _, path := range differing {
		delete(ids, path)
	}
	return ids
}

// look fills in each file's name and status.
func (s *scan) look(ctx context.Context, w *Workspace) error {
	names, err := w.Files(ctx, w.Root)
	if err != nil {
		return err
	}
	s.files = make([]fileState, len(names))
	inChunks(len(names), func(from, to int) {
		folder := folderCache{root: w.Root}
		defer folder.close()
		for i := from; i < to; i++ {
			s.files[i] = fileState{name: names[i], stamp: folder.stamp(names[i])}
		}
	})
	return nil
}

// identify fills in each file's id: from the last scan or from git where the
// status shows that it still holds, and else from the file's bytes.
func (s *scan) identify(ctx context.Context, root string, last *scan, inGit map[string]string) {
	var budget atomic.Int64
	budget.Store(maxScanBytes)
	inChunks(len(s.files), func(from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			f := &s.files[i]
			if !f.exists() {
				continue
			}
			if old := last.find(f.name, i); old.stamp == f.stamp && f.settledBy(last.began) {
				f.id = old.id
			} else if f.id = inGit[f.name]; f.id == "" || !f.settledBy(s.began) {
				f.id = f.contentID(filepath.Join(root, f.name), &budget)
			}
		}
	})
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

// inChunks shares the positions below n among the processors, and waits.
func inChunks(n int, work func(from, to int)) {
	const chunk = 256
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n/chunk+1) {
		workers.Go(func() {
			for to := int(next.Add(chunk)); to-chunk < n; to = int(next.Add(chunk)) {
				work(to-chunk, min(to, n))
			}
		})
	}
	workers.Wait()
}
