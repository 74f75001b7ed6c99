package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Head returns the id of the current commit, or "" if there is none.
func (w *Workspace) Head() string {
	if !w.Repo {
		return ""
	}
	return w.ask("rev-parse", "-q", "--verify", "HEAD^{commit}")
}

// At returns the workspace of the repository whose top is root, which git is run in as
// it is in w. It fails where Open would go on to a repository further up.
func (w *Workspace) At(root string) (*Workspace, error) {
	if !isRepo(root) {
		return nil, fmt.Errorf("%s is no git repository", root)
	}
	return w.nested(root), nil
}

// Checkout makes a worktree at root, with a commit checked out on a branch.
//
// The worktree has a git folder of its own, which borrows the objects and settings of w
// and starts with a copy of its refs. A linked worktree would share the stash, the
// branches and the folder of the user's index with whoever may commit in it.
func (w *Workspace) Checkout(ctx context.Context, root, branch, commit string) error {
	gitDir := filepath.Join(root, ".git")
	files, err := w.borrowedGitFiles(ctx, branch, commit)
	if err != nil {
		return err
	}
	if err := writeAll(gitDir, files); err != nil {
		return err
	}
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return err
	}
	call = call.withEnv("GIT_INDEX_FILE="+filepath.Join(gitDir, "index")).withSettings("core.sparseCheckout=false", "checkout.workers=0")
	// Through the git folder of w, where Git LFS has its files.
	target := *w
	target.Root = root
	_, err = target.gitWrite(ctx, call, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
	return err
}

// Mirror gives the folder root a git folder as Checkout does, with the HEAD and the index
// of w, and no files.
func (w *Workspace) Mirror(ctx context.Context, root string) error {
	if !w.Repo {
		return os.MkdirAll(root, 0o700)
	}
	files, err := w.borrowedGitFiles(ctx, "", w.Head())
	if err != nil {
		return err
	}
	delete(files, "refs/heads/")
	for _, name := range []string{"HEAD", "index"} {
		if data, err := os.ReadFile(filepath.Join(w.gitDir, name)); err == nil {
			files[name] = string(data)
		}
	}
	return errors.Join(writeAll(filepath.Join(root, ".git"), files), os.MkdirAll(filepath.Join(root, ".git", "refs"), 0o777))
}

func writeAll(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// borrowedGitFiles returns the contents of a worktree's git folder, by name.
func (w *Workspace) borrowedGitFiles(ctx context.Context, branch, commit string) (map[string]string, error) {
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/" + branch + "\n",
		"refs/heads/" + branch:    commit + "\n",
		"objects/info/alternates": filepath.Join(w.commonDir(), "objects") + "\n",
		"config":                  w.borrowedConfig(commit),
	}
	for _, name := range []string{"info/exclude", "info/attributes", "shallow"} {
		if data, err := os.ReadFile(filepath.Join(w.commonDir(), name)); err == nil {
			files[name] = string(data)
		}
	}
	refs, err := w.git(ctx, gitCall{}, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/tags", "refs/remotes")
	var packed strings.Builder
	for line := range strings.Lines(refs) {
		if ref := strings.Split(strings.TrimSuffix(line, "\n"), " "); ref[2] != "" {
			files[ref[1]] = "ref: " + ref[2] + "\n"
		} else {
			packed.WriteString(ref[0] + " " + ref[1] + "\n")
		}
	}
	files["packed-refs"] = packed.String()
	return files, err
}

// quoted spells a value for git's config, or for a list of paths.
func quoted(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

func (w *Workspace) borrowedConfig(commit string) string {
	format := "[core]\nrepositoryformatversion = 0\n"
	if len(commit) == 2*sha256.Size {
		format = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	name, email := w.identity()
	return "[include]\npath = " + quoted(filepath.Join(w.commonDir(), "config")) + "\n" + format +
		"[core]\nbare = false\nsparseCheckout = false\nfsmonitor =\n[gc]\nauto = 0\n" +
		"[user]\nname = " + quoted(name) + "\nemail = " + quoted(email) + "\n"
}

// identity returns who commits in the repository, which is Tenon if git knows nobody.
func (w *Workspace) identity() (name, email string) {
	name, rest, _ := strings.Cut(w.ask("var", "GIT_COMMITTER_IDENT"), " <")
	if email, _, ok := strings.Cut(rest, ">"); ok {
		return name, email
	}
	return "Tenon", "tenon@localhost"
}

func (w *Workspace) commonDir() string {
	dirs := w.GitDirs()
	return dirs[len(dirs)-1]
}

// Exclude has git ignore paths from the root, whatever becomes of the .gitignore files.
func (w *Workspace) Exclude(names []string) error {
	path := filepath.Join(w.commonDir(), "info", "exclude")
	rules, _ := os.ReadFile(path) // there may be none yet
	special := regexp.MustCompile(`[\\*?\[ ]`)
	for _, name := range names {
		rules = append(rules, "\n/"+special.ReplaceAllString(name, `\$0`)+"\n"...)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, rules, 0o666)
}
