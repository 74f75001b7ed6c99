package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// SubmoduleWork returns, by path, the submodules that hold work which no snapshot does, each with
// an id that changes when that work does. A repository that was added to the index counts as one.
func (w *Workspace) SubmoduleWork(ctx context.Context) (map[string]string, error) {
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
				return w.nested(root).workBeyond(ctx, entry.ID)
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

// workBeyond describes what a fresh clone at a commit would lack, or returns "".
func (w *Workspace) workBeyond(ctx context.Context, commit string) (string, error) {
	found, err := w.git(ctx, gitCall{}, "rev-list", "--ignore-missing", "HEAD", "--branches", "refs/stash", "--not", "--remotes", "FETCH_HEAD", "--")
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
	inner, err := w.SubmoduleWork(ctx)
	if len(inner) > 0 {
		found += fmt.Sprint(inner)
	}
	return found, err
}
