package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// WrittenSince returns the paths of the files that may have been made, changed or deleted since a time,
// by their status. It looks at the workspace around dir, and leaves out what git ignores.
func (w *Workspace) WrittenSince(ctx context.Context, dir string, t time.Time) (paths []string, err error) {
	w = Open(ctx, dir, w.env)
	defer w.Close()
	names, err := w.Files(ctx, w.Root)
	if w.Repo { // the index no longer has what git rm deleted
		staged, _ := w.git(ctx, gitCall{}, "diff-index", "--cached", "--name-only", "--diff-filter=D", "-z", "HEAD", "--") // there may be no commit
		names = append(names, records(staged)...)
		slices.Sort(names)
	}
	for _, name := range slices.Compact(names) {
		path := filepath.Join(w.Root, name)
		if s := stampOf(path); s.exists() && !s.settledBy(t) || !s.exists() && folderChanged(path, t) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// folderChanged reports whether the names in the nearest folder above a path may have changed since t.
func folderChanged(path string, t time.Time) bool {
	dir := filepath.Dir(path)
	info, err := os.Stat(dir)
	if err != nil {
		return dir != path && folderChanged(dir, t)
	}
	return !settled(info.ModTime().UnixNano(), t)
}
