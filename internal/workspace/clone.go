package workspace

import (
	"context"
	"os"
	"path/filepath"
)

// CloneBare gives the folder root a repository with this one's branches and HEAD, and no
// files. It borrows the objects, and has no way to write this one.
func (w *Workspace) CloneBare(ctx context.Context, root string) error {
	if err := os.MkdirAll(root, 0o700); err != nil || !w.Repo {
		return err
	}
	clone := &Workspace{Root: root, Dir: root, Repo: true, gitDir: filepath.Join(root, ".git"), env: w.env}
	dirs := w.GitDirs()
	refs, err := w.git(ctx, gitCall{}, "for-each-ref", "--format=create %(refname) %(objectname)", "refs/heads", "refs/tags")
	if err == nil {
		_, err = clone.git(ctx, gitCall{}, "init", "-q", "--template=", "--object-format="+w.ask("rev-parse", "--show-object-format"))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(clone.gitDir, "objects", "info", "alternates"), []byte(filepath.Join(dirs[len(dirs)-1], "objects")+"\n"), 0o600)
	}
	if err == nil {
		_, err = clone.git(ctx, gitCall{stdin: refs}, "update-ref", "--stdin")
	}
	for _, name := range []string{"HEAD", "index", "shallow", filepath.Join("info", "exclude")} {
		if data, missing := os.ReadFile(w.ask("rev-parse", "--git-path", name)); err == nil && missing == nil {
			_ = os.MkdirAll(filepath.Join(clone.gitDir, "info"), 0o700)
			err = os.WriteFile(filepath.Join(clone.gitDir, name), data, 0o600)
		}
	}
	return err
}

// Fetch passes a content that git holds to keep.
func (w *Workspace) Fetch(id string, keep func(id string, data []byte) error) error {
	return (&Watcher{keep: keep, holders: []*Workspace{w}}).fetch(context.Background(), []string{id})
}
