package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// SubmoduleWork returns, by path, the submodules that hold work which no snapshot does, each with
// an id that changes when that work does. A repository that was added to the index counts as one.
// The commits that origin's HEAD names for them are no work, even if only a tag leads there.
func (w *Workspace) SubmoduleWork(ctx context.Context, origin *Workspace) (map[string]string, error) {
	return w.submoduleWork(ctx, origin, "HEAD")
}

func (w *Workspace) submoduleWork(ctx context.Context, origin *Workspace, base string) (map[string]string, error) {
	tracked, err := w.listing(ctx, gitCall{})
	if err != nil {
		return nil, err
	}
	work := map[string]string{}
	for _, entry := range tracked {
		if entry.Mode != gitlink {
			continue
		}
		root := filepath.Join(w.Root, entry.Path)
		find := w.looseWork
		if isRepo(root) {
			find = func(ctx context.Context, root string) (string, error) {
				return w.nested(root).workBeyond(ctx, entry.ID, origin.pinned(ctx, base, entry.Path))
			}
		}
		if found, err := find(ctx, root); err != nil {
			return nil, err
		} else if found != "" {
			work[entry.Path] = BlobID([]byte(found))
		}
	}
	return work, nil
}

// pinned returns the id that a commit has at a path, or "".
func (w *Workspace) pinned(ctx context.Context, commit, path string) string {
	if commit == "" {
		return ""
	}
	id, _ := w.git(ctx, gitCall{}, "rev-parse", "--verify", "--quiet", commit+":"+path) // without it, more counts as work
	return strings.TrimSpace(id)
}

// looseWork describes the files in the folder of a submodule that is not checked out, or returns "".
func (w *Workspace) looseWork(ctx context.Context, root string) (string, error) {
	if entries, err := os.ReadDir(root); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil || len(entries) == 0 {
		return "", err
	}
	folder := w.nested(root)
	folder.Repo = false
	return folder.TreeID(ctx)
}

// workBeyond describes what a fresh clone at a commit would lack, or returns "". Known, if set, is a commit from elsewhere.
func (w *Workspace) workBeyond(ctx context.Context, commit, known string) (string, error) {
	found, err := w.git(ctx, gitCall{}, "rev-list", "--ignore-missing", "HEAD", "--branches", "refs/stash", "--not", "--remotes", "FETCH_HEAD", cmp.Or(known, "FETCH_HEAD"), "--")
	if err != nil {
		return "", err
	}
	// The id of a repository with changes is that of its tree.
	id, err := w.linkID(ctx)
	if err != nil {
		return "", err
	} else if id != commit {
		found += id
	}
	inner, err := w.submoduleWork(ctx, w, known)
	if len(inner) > 0 {
		found += fmt.Sprint(inner)
	}
	return found, err
}
