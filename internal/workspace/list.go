package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/charlievieth/fastwalk"
)

// maxFiles is the most files that one listing may hold.
const maxFiles = 1_000_000

// Files lists the files below the resolved folder dir that git does not ignore,
// those of nested repositories included. Names are sorted, relative to dir and
// written with slashes; a few may no longer exist. Ignore rules also apply
// outside a repository, but not inside a folder that is itself ignored.
func (w *Workspace) Files(ctx context.Context, dir string) ([]string, error) {
	if !w.covers(ctx, dir) {
		w = Open(ctx, dir, w.env)
		defer w.Close()
	}
	names, err := w.listed(ctx, dir)
	if gitMissing(err) {
		names, err = walk(ctx, dir)
	}
	if len(names) > maxFiles {
		return nil, fmt.Errorf("%s %w: over %d", dir, errTooLarge, maxFiles)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// covers reports whether a listing of the workspace reaches into dir.
func (w *Workspace) covers(ctx context.Context, dir string) bool {
	if dir == w.Root || dir == w.Dir {
		return true
	}
	if !Within(w.Root, dir) {
		return false
	}
	for parent := dir; parent != w.Root; parent = filepath.Dir(parent) {
		if isRepo(parent) {
			return false
		}
	}
	return !w.ignores(ctx, dir)
}

func (w *Workspace) listed(ctx context.Context, dir string) ([]string, error) {
	below := Display(w.Root, dir)
	out, err := w.git(ctx, gitCall{}, "ls-files", "-z", "--stage", "--others", "--exclude-standard", "-t", "--", below)
	lines := records(out)
	names := lines[:0]
	var repos []string
	for _, line := range lines { // "? PATH" or "H 100644 ID 0\tPATH"
		name := line[2:]
		if line[0] != '?' {
			_, name, _ = strings.Cut(line, "\t")
		}
		name = strings.TrimPrefix(name, below+"/")
		if strings.HasSuffix(name, "/") || line[0] != '?' && line[2:8] == gitlink {
			repos = append(repos, strings.TrimSuffix(name, "/"))
		} else {
			names = append(names, name)
		}
	}
	for _, repo := range repos {
		root := filepath.Join(dir, repo)
		if !isRepo(root) {
			continue
		}
		// One broken nested repository should not hide the rest of the tree.
		inner, _ := w.nested(root).listed(ctx, root)
		for _, name := range inner {
			names = append(names, repo+"/"+name)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return names, err
}

// walk lists files when there is no git to say which are ignored.
func walk(ctx context.Context, dir string) ([]string, error) {
	var mu sync.Mutex
	var names []string
	err := fastwalk.Walk(nil, dir, func(path string, entry os.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return nil // an unreadable folder hides only itself
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		if names = append(names, Display(dir, path)); len(names) > maxFiles {
			return fs.SkipAll
		}
		return nil
	})
	return names, err
}
