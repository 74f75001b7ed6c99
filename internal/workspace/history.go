package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

func isID(text string) bool { return len(text) >= 7 && strings.Trim(text, "0123456789abcdef") == "" }

// AddedSince returns those of the names that a commit lacks, and false if git does not know the commit.
func (w *Workspace) AddedSince(ctx context.Context, commit string, names []string) (added []string, known bool) {
	if !w.Repo || !isID(commit) {
		return nil, false
	}
	out, err := w.git(ctx, gitCall{}, "ls-tree", "-r", "-z", "--name-only", commit)
	had := slices.Sorted(slices.Values(records(out)))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(had, name)
		return found
	}), err == nil
}

// FirstCommit returns the commit that the history starts with, which stays the same when the
// repository moves, or "". If guess is a commit of the repository, it is taken unchecked, as
// the search takes long in a large one.
func (w *Workspace) FirstCommit(guess string) string {
	switch {
	case !w.Repo:
		return ""
	case isID(guess) && w.ask("cat-file", "-t", guess) == "commit":
		return guess
	}
	return w.ask("rev-list", "--first-parent", "--max-parents=0", "HEAD")
}

// CommitOf returns the id of the commit that a revision names.
func (w *Workspace) CommitOf(ctx context.Context, revision string) (string, error) {
	out, err := w.git(ctx, gitCall{}, "rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q names no commit of this repository", revision)
	}
	return strings.TrimSpace(out), nil
}

// ChangedSince lists, from the root, the files that are not as a commit has them.
func (w *Workspace) ChangedSince(ctx context.Context, commit string) ([]string, error) {
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	out, err := w.git(ctx, call, "diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=all", commit, "--")
	return append(records(out), w.Uncommitted()...), err
}
