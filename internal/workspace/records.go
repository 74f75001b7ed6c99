package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// Contents returns the contents of objects, each named by its id or as REVISION:PATH. One that git lacks is nil.
func (w *Workspace) Contents(ctx context.Context, objects ...string) ([][]byte, error) {
	contents := make([][]byte, len(objects))
	if !w.Repo || len(objects) == 0 {
		return contents, nil
	}
	rest, err := w.git(ctx, gitCall{stdin: strings.Join(objects, "\n") + "\n"}, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for i := range objects {
		var head string
		head, rest, _ = strings.Cut(rest, "\n")
		if size, missing := strconv.Atoi(head); missing == nil && size < len(rest) {
			contents[i], rest = []byte(rest[:size]), rest[size+1:]
		}
	}
	return contents, nil
}

// Tracks reports whether a path from the root is staged or committed.
func (w *Workspace) Tracks(ctx context.Context, name string) (bool, error) {
	entries, err := w.listing(ctx, gitCall{}, name)
	return len(entries) > 0, err
}

// An Addition is a file as a commit added it.
type Addition struct{ Commit, Path, ID string }

// Additions lists the files at or below a path from the root that the history of HEAD added, the latest first.
func (w *Workspace) Additions(ctx context.Context, name string) (added []Addition, err error) {
	if w.Head() == "" {
		return nil, nil
	}
	out, err := w.git(ctx, gitCall{}, "log", "--full-history", "--root", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--no-show-signature", "--no-follow", "--diff-filter=A", "--format=%H", "HEAD", "--", name)
	var commit string
	for fields := records(out); len(fields) > 0; fields = fields[1:] { // "COMMIT", then ":MODE MODE ID ID A" and "PATH" in turn
		if words := strings.Fields(fields[0]); len(words) == 1 {
			commit = words[0]
		} else if len(words) == 5 && len(fields) > 1 {
			fields = fields[1:]
			added = append(added, Addition{commit, fields[0], words[3]})
		}
	}
	return added, err
}

// StagedSince says, for each file below a folder that an index has otherwise than a commit, whether it is new.
// The index is named as for [Workspace.Staged].
func (w *Workspace) StagedSince(ctx context.Context, index, commit, folder string) (isNew map[string]bool, err error) {
	out, err := w.git(ctx, usingIndex(index), "diff-index", "--cached", "--name-status", "-z", "--no-renames", commit, "--", folder)
	isNew = map[string]bool{}
	for fields := records(out); len(fields) > 1; fields = fields[2:] {
		isNew[fields[1]] = fields[0] == "A"
	}
	return isNew, err
}

// ForkPoint returns the latest commit that HEAD shares with another.
func (w *Workspace) ForkPoint(ctx context.Context, commit string) (string, error) {
	out, err := w.git(ctx, gitCall{}, "merge-base", commit, "HEAD")
	if err != nil {
		return "", fmt.Errorf("HEAD shares no history with %.12s; in a shallow clone, run git fetch --unshallow", commit)
	}
	return strings.TrimSpace(out), nil
}

// HooksFolder returns the folder in which git looks for the repository's hooks.
func (w *Workspace) HooksFolder() string {
	folder := filepath.Join(w.commonDir(), "hooks")
	fields := records(w.ask("config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath"))
	for ; len(fields) > 1; fields = fields[2:] {
		if fields[0] != "command" { // which is how this package switches hooks off
			folder = fields[1]
		}
	}
	if !filepath.IsAbs(folder) {
		return filepath.Join(w.Root, folder)
	}
	return folder
}

// SigningKey returns the file of the SSH key that the user signs commits with, or "".
func (w *Workspace) SigningKey() string {
	if w.ask("config", "--get", "gpg.format") != "ssh" {
		return ""
	}
	return w.ask("config", "--type=path", "--get", "user.signingKey")
}

// Author returns the address that the user commits under, or "".
func (w *Workspace) Author() string { return w.ask("config", "--get", "user.email") }
