package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// recordPaths hold the records of the work. A tree id leaves them out, so that
// writing down a receipt does not make it stale.
var recordPaths = []string{
	".tenon/memory", ".tenon/ledger", ".tenon/handoff", ".kaizen/metrics", ".workflow/continuous-improvement", "docs/plans",
	"feature_list.json", "PROGRESS.md", "session-handoff.md",
}

// maxHashedBytes is the size past which an uncommitted file, such as a data set,
// counts in a tree id by its size and time. Reading it would delay every finish.
const maxHashedBytes = 128 << 20

// TreeID returns the id of the tree that git would commit from the working
// files, less the records of the work. A nested repository with uncommitted
// changes counts with its own tree id in place of its commit.
func (w *Workspace) TreeID(ctx context.Context) (string, error) {
	id, _, err := w.treeID(ctx)
	return id, err
}

// treeID stages the working files in a copy of the index, without storing them.
// It also returns the survey that it went by, which is zero if that failed.
func (w *Workspace) treeID(ctx context.Context) (id string, s survey, err error) {
	if s, err = w.survey(ctx); err != nil {
		return "", survey{}, err
	}
	pending, err := w.unstaged(ctx, s, IsRecord)
	if err != nil {
		return "", s, err
	}
	call, temp, err := w.stage(ctx, s.safe, pending)
	defer os.RemoveAll(temp)
	if err != nil {
		return "", s, err
	}
	call.env = append(call.env, "GIT_OBJECT_DIRECTORY="+temp)
	if w.Repo { // git then builds only the trees that have changed
		call.env = append(call.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted(filepath.Join(w.commonDir(), "objects")))
	}
	out, err := w.git(ctx, call, "write-tree", "--missing-ok")
	return strings.TrimSpace(out), s, err
}

// A staging is what would bring the index up to the working files, as input for update-index.
type staging struct {
	files, entries string
	unwatched      []string
}

func (w *Workspace) unstaged(ctx context.Context, found survey, leaveOut func(string) bool) (staging, error) {
	var files, entries strings.Builder
	var repos []string
	unwatched := w.unwatched(found.tracked)
	for _, path := range slices.DeleteFunc(slices.Concat(found.differing, unwatched), leaveOut) {
		if repo, ok := strings.CutSuffix(path, "/"); ok {
			repos = append(repos, repo)
		} else if s := stampOf(filepath.Join(w.Root, path)); s.size > maxHashedBytes {
			entries.WriteString("100644 " + BlobID([]byte(s.unreadID())) + "\t" + path + "\x00")
		} else {
			files.WriteString(path + "\x00")
		}
	}
	for _, entry := range found.tracked {
		if leaveOut(entry.Path) {
			entries.WriteString("0 " + entry.ID + "\t" + entry.Path + "\x00")
		} else if entry.Mode == gitlink && isRepo(filepath.Join(w.Root, entry.Path)) {
			repos = append(repos, entry.Path)
		}
	}
	for _, repo := range repos {
		id, err := w.nested(filepath.Join(w.Root, repo)).linkID(ctx)
		if err != nil {
			return staging{}, err
		}
		entries.WriteString(gitlink + " " + id + "\t" + repo + "\x00")
	}
	return staging{files.String(), entries.String(), unwatched}, nil
}

// stage returns the call that uses a copy of the index with the staging done. That is in temp, which the caller must remove.
func (w *Workspace) stage(ctx context.Context, safe gitCall, s staging) (call gitCall, temp string, err error) {
	temp, err = w.copyIndex(ctx)
	call = safe.withEnv("GIT_INDEX_FILE=" + filepath.Join(temp, "index"))
	if err == nil {
		err = w.watch(ctx, call, s.unwatched)
	}
	if s.files != "" && err == nil {
		_, err = w.git(ctx, call.withStdin(s.files), "update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
	}
	if s.entries != "" && err == nil {
		_, err = w.git(ctx, call.withStdin(s.entries), "update-index", "-z", "--index-info")
	}
	return call, temp, err
}

// linkID returns what stands for this repository in the tree of the one around it.
func (w *Workspace) linkID(ctx context.Context) (string, error) {
	tree, s, err := w.treeID(ctx)
	if err != nil {
		return "", err
	}
	if dirty, err := w.git(ctx, s.safe, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=all"); err != nil || dirty != "" {
		return tree, err
	}
	if commit, err := w.git(ctx, s.safe, "rev-parse", "--verify", "HEAD"); err == nil {
		return strings.TrimSpace(commit), nil
	}
	return tree, nil
}

// IsRecord reports whether a path from the root is among the records of the work.
func IsRecord(path string) bool {
	return slices.ContainsFunc(recordPaths, func(record string) bool {
		rest, ok := strings.CutPrefix(path, record)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// copyIndex returns a new temporary folder with a copy of the index, if there is one.
func (w *Workspace) copyIndex(ctx context.Context) (string, error) {
	scratch, err := w.scratch.path()
	if err != nil {
		return "", err
	}
	index, err := w.git(ctx, gitCall{}, "rev-parse", "--git-path", "index")
	if err != nil {
		return "", err
	}
	temp, err := os.MkdirTemp(scratch, "tree-")
	if err != nil {
		return "", err
	}
	index = strings.TrimSuffix(index, "\n")
	info, err := os.Stat(index)
	if errors.Is(err, fs.ErrNotExist) {
		return temp, nil
	}
	data, err := os.ReadFile(index)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(temp, "index")
	// Git rereads the files that are as new as the index, so the copy keeps its time.
	return temp, errors.Join(os.WriteFile(copied, data, 0o600), os.Chtimes(copied, info.ModTime(), info.ModTime()))
}
