package workspace

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// IsID reports whether a text could be the id of a commit or a content.
func IsID(text string) bool { return len(text) >= 7 && strings.Trim(text, "0123456789abcdef") == "" }

// AddedSince returns those of the names that a commit lacks, and false if git does not know the commit.
func (w *Workspace) AddedSince(ctx context.Context, commit string, names []string) (added []string, known bool) {
	if !w.Repo || !IsID(commit) {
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
	case IsID(guess) && w.ask("cat-file", "-t", guess) == "commit":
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

// FilesAt returns, by name, the plain files that are right in a folder of a commit.
func (w *Workspace) FilesAt(ctx context.Context, commit, folder string) (map[string][]byte, error) {
	listing, err := w.git(ctx, gitCall{}, "ls-tree", "-z", "--full-tree", commit, "--", folder+"/")
	if err != nil {
		return nil, err
	}
	var names, ids []string
	for _, line := range records(listing) { // "MODE blob ID\tPATH"
		if head, name, _ := strings.Cut(line, "\t"); strings.HasPrefix(head, "100") {
			names, ids = append(names, path.Base(name)), append(ids, strings.Fields(head)[2])
		}
	}
	contents, err := w.Contents(ctx, ids...)
	files := map[string][]byte{}
	for i, content := range contents {
		if files[names[i]] = content; content == nil {
			return nil, fmt.Errorf("git has no content for %s in %.12s", names[i], commit)
		}
	}
	return files, err
}
