package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tenon/event"
	"tenon/internal/parallel"
	"tenon/internal/textfile"
)

// The limits of one scan. A file past them is told apart by its status alone.
const (
	maxFileBytes = 32 << 20
	maxScanBytes = 512 << 20
	maxReadTime  = 10 * time.Second
	// smallFile is the size up to which files go first, so that data cannot crowd out source.
	smallFile = 256 << 10
)

// A Watcher finds what changed in the files that git does not ignore, and keeps
// the contents on both sides of each change. It goes by file status, and reads only
// what changed and what git does not hold. It is not safe for concurrent use.
type Watcher struct {
	w *Workspace
	// keep stores a content under its id. It is called from several goroutines.
	keep func(id string, data []byte) error
	skip []string
	// Also, if set, lists more files to watch although git ignores them, named from the root.
	Also func() []string

	last *scan
	// surveyed, until it is stale, saves the first scan a survey of its own.
	surveyed survey
	stale    time.Time
	// holders are the repositories that hold the contents marked inGit.
	holders []*Workspace
}

// Watch returns a watcher that passes over the folders in skip.
func (w *Workspace) Watch(keep func(id string, data []byte) error, skip ...string) *Watcher {
	return &Watcher{w: w, keep: keep, skip: skip}
}

// TreeID is [Workspace.TreeID], for a caller that may call Mark next.
func (t *Watcher) TreeID(ctx context.Context) (string, error) {
	id, s, err := t.w.treeID(ctx)
	if !t.Marked() {
		// Not for long: a file's status does not show that its folder has taken another's place.
		t.surveyed, t.stale = s, time.Now().Add(100*time.Millisecond)
	}
	return id, err
}

// Mark notes the state of the files. What changed before it is nobody's change.
func (t *Watcher) Mark(ctx context.Context) error { return t.mark(ctx, t.names) }

func (t *Watcher) mark(ctx context.Context, list func(context.Context) ([]string, error)) error {
	last, surveyed := t.last, t.surveyed
	t.last, t.surveyed = nil, survey{} // after a failure, an older scan must not stand in
	next := &scan{began: time.Now()}
	if next.began.After(t.stale) {
		surveyed = survey{}
	}
	var held map[string]heldFile
	var seeding sync.WaitGroup
	if last == nil && t.w.Repo {
		seeding.Go(func() { held, t.holders = t.w.held(ctx, surveyed) })
	}
	err := next.look(ctx, t.w.Root, list, last)
	seeding.Wait()
	if err != nil {
		return err
	}
	if err := t.read(ctx, next.carryOver(last, held, cmp.Or(surveyed.began, next.began))); err != nil {
		return err
	}
	t.last = next
	return nil
}

// Marked reports whether the last Mark succeeded.
func (t *Watcher) Marked() bool { return t.last != nil }

// names lists the files to watch, sorted.
func (t *Watcher) names(ctx context.Context) ([]string, error) {
	names, err := t.w.Files(ctx, t.w.Root)
	if t.Also != nil {
		names = append(names, t.Also()...)
		slices.Sort(names)
		names = slices.Compact(names)
	}
	for _, folder := range t.skip {
		if Within(t.w.Root, folder) && folder != t.w.Root {
			prefix := Display(t.w.Root, folder) + "/"
			names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
		}
	}
	return names, err
}

// Changes returns what changed since Mark, which must have succeeded. With an
// error it may still return changes, of which not all can be taken back.
func (t *Watcher) Changes(ctx context.Context) ([]event.Change, error) {
	before := t.last
	err := t.mark(ctx, func(ctx context.Context) ([]string, error) {
		names, err := t.names(ctx)
		return before.withOwn(names), err // a command may both change a file and have git ignore it
	})
	if err != nil {
		return nil, err
	}
	changes := before.changesTo(t.last, t.w.Root)
	var ids []string
	find := before.finder()
	for _, c := range changes {
		if f := find(Display(t.w.Root, c.Path)); f.inGit && f.size <= maxFileBytes {
			ids = append(ids, f.id)
		}
	}
	return changes, t.fetch(ctx, ids)
}

// Loose returns, by path, the files of the last scan that git does not hold and
// that were kept, and the paths of those that were past the limits.
func (t *Watcher) Loose() (kept map[string]event.File, leftOut []string) {
	kept = map[string]event.File{}
	for _, f := range t.last.files {
		switch {
		case f.inGit || f.id == "":
		case strings.HasPrefix(f.id, unread):
			leftOut = append(leftOut, filepath.Join(t.w.Root, f.name))
		default:
			kept[filepath.Join(t.w.Root, f.name)] = f.file()
		}
	}
	return kept, leftOut
}

// carryOver fills in the ids that still hold, from the last scan or from what git held at
// a time, and returns the files that must be read.
func (s *scan) carryOver(last *scan, held map[string]heldFile, heldAt time.Time) (unknown []*fileState) {
	find := last.finder()
	for i := range s.files {
		f := &s.files[i]
		if old := find(f.name); old.stamp == f.stamp && f.settledBy(last.time()) {
			f.id, f.inGit = old.id, old.inGit
		} else if h, ok := held[f.name]; ok && (h.size < 0 || h.size == f.size) && f.settledBy(heldAt) {
			f.id, f.inGit = h.id, true
		} else if f.exists() {
			unknown = append(unknown, f)
		}
	}
	return unknown
}

func (s *scan) time() time.Time {
	if s == nil {
		return time.Time{}
	}
	return s.began
}

// read identifies and keeps the files, as far as the limits allow.
func (t *Watcher) read(ctx context.Context, files []*fileState) error {
	slices.SortStableFunc(files, func(a, b *fileState) int { return cmp.Compare(max(a.size, smallFile), max(b.size, smallFile)) })
	deadline := time.Now().Add(maxReadTime)
	var spent atomic.Int64
	var failure atomic.Pointer[error]
	parallel.Chunks(len(files), 16, func(from, to int) {
		for _, f := range files[from:to] {
			f.id = f.unreadID()
			if f.size > maxFileBytes || spent.Add(f.size) > maxScanBytes || time.Now().After(deadline) || ctx.Err() != nil {
				continue
			}
			if state, err := textfile.Load(filepath.Join(t.w.Root, f.name)); err == nil && state.Exists {
				id := BlobID(state.Data)
				if err := t.keep(id, state.Data); err != nil {
					failure.Store(&err)
					return
				}
				f.id = id
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return ctx.Err()
}
