// Package workspace knows the files that a session works on: which there are,
// what changed, and the id of their tree. It is the only caller of git. It writes
// to the user's repository only for worktrees: new objects, and branches below tenon/.
package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A Workspace is a git repository, or a plain folder, and a place in it.
type Workspace struct {
	// Root is the top of the repository, or Dir if there is none.
	Root string
	// Dir is the working folder.
	Dir string
	// Repo reports whether Root is a git repository.
	Repo bool

	// gitDir is "" outside a repository.
	gitDir  string
	env     []string
	scratch *scratch
}

// Open finds the workspace around the resolved folder dir. Git is run with env.
func Open(ctx context.Context, dir string, env []string) *Workspace {
	w := &Workspace{Root: dir, Dir: dir, env: gitEnv(env), scratch: &scratch{}}
	for root := dir; ; root = filepath.Dir(root) {
		if isRepo(root) {
			// A folder that the repository ignores, such as a project below a home
			// folder of dotfiles, is no part of it.
			if repo := w.nested(root); root == dir || !repo.ignores(ctx, dir) {
				w.Root, w.Repo, w.gitDir = root, true, repo.gitDir
			}
			return w
		}
		if root == filepath.Dir(root) {
			return w
		}
	}
}

// Close removes the workspace's temporary files.
func (w *Workspace) Close() error {
	w.scratch.once.Do(func() {})
	return os.RemoveAll(w.scratch.dir)
}

// nested returns the repository at root, such as a submodule.
func (w *Workspace) nested(root string) *Workspace {
	return &Workspace{Root: root, Dir: root, Repo: true, gitDir: gitDirOf(root), env: w.env, scratch: w.scratch}
}

func isRepo(dir string) bool { return gitDirOf(dir) != "" }

// gitDirOf returns the git folder of the repository whose top is dir, or "". In a
// worktree or submodule .git is a file that points there, perhaps in vain.
func gitDirOf(dir string) string {
	gitDir, err := Resolve(dir, ".git")
	if target := pointer(dir, gitDir, "gitdir: "); target != "" {
		gitDir = target
	}
	if _, noHead := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil || noHead != nil {
		return ""
	}
	return gitDir
}

// pointer returns the path, from dir, that a small file holds after a prefix, or "".
func pointer(dir, file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimSpace(string(data)), prefix)
	if resolved, err := Resolve(dir, target); ok && err == nil {
		return resolved
	}
	return ""
}

// Name spells a resolved path for the user: from the working folder if it is in the workspace.
func (w *Workspace) Name(path string) string {
	if rel, err := filepath.Rel(w.Dir, path); err == nil && Within(w.Root, path) {
		return filepath.ToSlash(rel)
	}
	return path
}

// GitDirs returns the repository's git folder and, for a linked worktree, the common one.
func (w *Workspace) GitDirs() []string {
	if !w.Repo {
		return nil
	}
	if common := pointer(w.gitDir, filepath.Join(w.gitDir, "commondir"), ""); common != "" {
		return []string{w.gitDir, common}
	}
	return []string{w.gitDir}
}

// Project returns a path that is the same for all worktrees of a repository.
func (w *Workspace) Project() string {
	// Any folder can claim to be a worktree; it is one if the repository points back.
	if dirs := w.GitDirs(); len(dirs) == 2 && pointer(w.gitDir, filepath.Join(w.gitDir, "gitdir"), "") == filepath.Join(w.Root, ".git") {
		return strings.TrimSuffix(dirs[1], string(filepath.Separator)+".git")
	}
	return w.Root
}

// scratch is an empty git folder, made on first use. It takes whatever git must
// write, and lets git apply its ignore rules to a folder that is no repository.
type scratch struct {
	once sync.Once
	dir  string
	err  error
}

func (s *scratch) path() (string, error) {
	s.once.Do(func() {
		if s.dir, s.err = os.MkdirTemp("", "tenon-git-"); s.err != nil {
			return
		}
		for _, name := range []string{"objects", "refs"} {
			if s.err = os.Mkdir(filepath.Join(s.dir, name), 0o700); s.err != nil {
				return
			}
		}
		s.err = os.WriteFile(filepath.Join(s.dir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600)
	})
	return s.dir, s.err
}
