package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"tenon/internal/atomicfile"
	"tenon/internal/workspace"
)

const recordVersion = 1

// A Store names the folders of all projects' worktrees and patches. Commands work in the
// first, so the records of the worktrees are kept in the second.
type Store struct{ Worktrees, Patches string }

// PatchesOf returns the folder of a session's patches.
func (s Store) PatchesOf(session string) string { return filepath.Join(s.Patches, session) }

// A record has all that another process needs to save a worktree.
type record struct {
	// Origin is the top of the repository that the worktree is of.
	Origin string `json:"origin"`
	// Base is the commit or tree after which the work is not saved yet.
	Base   string `json:"base"`
	Branch string `json:"branch,omitempty"`
	Patch  string `json:"patch"`
	// Copied lists what worktree.copy brought, from the root.
	Copied []string `json:"copied,omitempty"`
	// Prepared has the ids of what copies and the setup command left in submodules, which is no work.
	Prepared map[string]string `json:"prepared,omitempty"`
	// InUse is false while the worktree is made and removed, when it holds nothing to save.
	InUse bool `json:"in_use"`
}

// A lease is one process's hold on a worktree's folder. A kill ends it, and leaves the record.
type lease struct {
	record
	folder string
	file   atomicfile.JSON[record]
	lock   *flock.Flock
}

var errTaken = errors.New("is in use")

func (s Store) lease(name string) (*lease, error) {
	l := &lease{
		folder: filepath.Join(s.Worktrees, name),
		file:   atomicfile.JSON[record]{Path: filepath.Join(s.Patches, name+".json"), Version: recordVersion},
		lock:   flock.New(filepath.Join(s.Patches, name+".lock")),
	}
	held, err := l.lock.TryLock()
	if err == nil && !held {
		err = fmt.Errorf("%s %w", l.folder, errTaken)
	}
	if err == nil {
		l.record, err = l.file.Read()
	}
	if err != nil {
		return nil, errors.Join(err, l.lock.Close())
	}
	return l, nil
}

// take leases an empty folder.
func (s Store) take(name string, r record) (*lease, error) {
	// The store may lie in a repository, which must not take the worktrees for its own files.
	for _, folder := range []string{s.Worktrees, s.Patches} {
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600)); err != nil {
			return nil, err
		}
	}
	l, err := s.lease(name)
	if err != nil {
		return nil, err
	}
	if l.InUse && l.exists() {
		return nil, errors.Join(l.unsaved(errors.New("an earlier run left it")), l.lock.Close())
	}
	l.record = r
	if err := errors.Join(l.write(), removeAll(l.folder)); err != nil {
		return nil, errors.Join(err, l.lock.Close())
	}
	return l, nil
}

// root has the origin's last name, which tools take for the project's.
func (l *lease) root() string { return filepath.Join(l.folder, filepath.Base(l.Origin)) }

func (l *lease) exists() bool {
	_, err := os.Lstat(l.root())
	return !errors.Is(err, fs.ErrNotExist)
}

func (l *lease) write() error {
	return l.file.Update(func(r *record) error {
		*r = l.record
		return nil
	})
}

func (l *lease) unsaved(cause error) error {
	return fmt.Errorf("the worktree %s is not saved (%w); take what you need from it, then delete it", l.root(), cause)
}

// remove deletes the folder and then the record, so that a later run can finish the job.
func (l *lease) remove() error {
	defer l.lock.Close()
	l.InUse = false
	if err := l.write(); err != nil {
		return err
	}
	if err := removeAll(l.folder); err != nil {
		return err
	}
	defer os.Remove(l.lock.Path()) // Windows keeps an open file, which does no harm
	return os.Remove(l.file.Path)
}

// removeAll also removes read-only folders, such as those of a module cache.
func removeAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// Recover saves and removes the worktrees of processes that were killed, whichever
// repository they are of, and says what became of their work. Git is run as it is in w.
func (s Store) Recover(ctx context.Context, w *workspace.Workspace) (notes []string) {
	entries, _ := os.ReadDir(s.Patches) // there is none before the first worktree
	var left []*lease
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		switch l, err := s.lease(name); {
		case errors.Is(err, errTaken):
		case err != nil:
			notes = append(notes, err.Error())
		case workspace.Within(s.Worktrees, l.Origin): // it needs the worktree that it was made of
			left = slices.Insert(left, 0, l)
		default:
			left = append(left, l)
		}
	}
	for _, l := range left {
		if place, err := l.recover(ctx, w); err != nil {
			notes = append(notes, err.Error())
		} else if place != "" {
			notes = append(notes, fmt.Sprintf("a run in %s was killed; the work in its worktree is saved %s", l.Origin, place))
		}
	}
	return notes
}

// recover returns where the work is now, or "" if there was none.
func (l *lease) recover(ctx context.Context, w *workspace.Workspace) (place string, err error) {
	if !l.InUse || !l.exists() {
		return "", l.remove()
	}
	origin, noOrigin := w.At(l.Origin)
	files, noFiles := w.At(l.root())
	if err := cmp.Or(noOrigin, noFiles); err != nil {
		return "", errors.Join(l.unsaved(err), l.lock.Close())
	}
	patch, err := (&Tree{lease: l, origin: origin, files: files}).close(ctx)
	switch {
	case patch != "":
		place = "in " + patch
	case l.Branch != "":
		place = "on the branch " + l.Branch
	}
	return place, err
}
