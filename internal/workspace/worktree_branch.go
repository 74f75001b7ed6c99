package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Commit returns a commit of a tree on top of parent, which is parent itself if that has
// the tree already. No branch moves.
func (w *Workspace) Commit(ctx context.Context, tree, parent, message string) (string, error) {
	if w.ask("rev-parse", parent+"^{tree}") == tree {
		return parent, nil
	}
	name, email := w.identity()
	return w.gitID(ctx, gitCall{stdin: message}.withSettings("user.name="+name, "user.email="+email), "commit-tree", "-p", parent, tree)
}

// CommitAll commits a worktree's files, and returns its new HEAD, which descends from base.
// The commits that were made in it since base are kept, unless they rewrote history or
// hold something to leave out.
func (w *Workspace) CommitAll(ctx context.Context, base string, leaveOut []string, message string) (string, error) {
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return "", err
	}
	tracked, err := w.listing(ctx, call)
	if err = cmp.Or(err, w.watch(ctx, call, w.unwatched(tracked))); err != nil { // or the commit would lack edits that were verified
		return "", err
	}
	tree, err := w.Snapshot(ctx, leaveOut)
	if err != nil {
		return "", err
	}
	parent := w.Head()
	if parent != base && (w.ask("merge-base", base, "HEAD") != base || w.touched(ctx, base, leaveOut)) {
		parent = base
	}
	commit, err := w.Commit(ctx, tree, parent, message)
	if err != nil || commit == w.Head() {
		return commit, err
	}
	_, err = w.gitWrite(ctx, call, "reset", "-q", "--mixed", "--no-recurse-submodules", commit, "--")
	return commit, err
}

// touched reports whether a commit since base may have changed something at or below the paths.
func (w *Workspace) touched(ctx context.Context, base string, paths []string) bool {
	names, err := w.log(ctx, base+"..HEAD", "--format=", "--name-only", "-z")
	return err != nil || slices.ContainsFunc(records(names), func(name string) bool { return below(paths, name) })
}

func (w *Workspace) log(ctx context.Context, commits string, how ...string) (string, error) {
	plain := []string{"log", "--diff-merges=first-parent", "--root", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-color"}
	return w.gitWrite(ctx, gitCall{}, slices.Concat(plain, how, []string{commits, "--"})...)
}

// Added returns all that the commits from base to tip add: their messages and their new lines.
func (w *Workspace) Added(ctx context.Context, base, tip string) (string, error) {
	out, err := w.log(ctx, base+".."+tip, "--format=%w(0,1,1)%B", "--patch", "--text", "--unified=0")
	var added strings.Builder
	for line := range strings.Lines(out) {
		if line[0] == '+' || line[0] == ' ' { // only a message is indented
			added.WriteString(line[1:])
		}
	}
	return added.String(), err
}

// Tip returns the commit of a branch that is free to move.
func (w *Workspace) Tip(branch string) (string, error) {
	commit, user, _ := strings.Cut(w.ask("for-each-ref", "--format=%(objectname) %(worktreepath)", "refs/heads/"+branch), " ")
	switch {
	case commit == "":
		return "", fmt.Errorf("the branch %s is gone", branch)
	case user != "":
		return "", fmt.Errorf("the branch %s is checked out in %s", branch, user)
	}
	return commit, nil
}

// CreateBranch makes a branch, which must be new.
func (w *Workspace) CreateBranch(ctx context.Context, branch, commit string) error {
	_, err := w.gitWrite(ctx, gitCall{}, "update-ref", "refs/heads/"+branch, commit, "")
	return err
}

// Advance copies a worktree's commits into the repository, and moves a branch from old to
// tip. It fails if somebody else has moved the branch, or has it checked out.
func (w *Workspace) Advance(ctx context.Context, worktree *Workspace, branch, old, tip string) error {
	if _, err := w.Tip(branch); err != nil {
		return err
	}
	pack, err := worktree.gitWrite(ctx, gitCall{stdin: tip + "\n^" + old + "\n"}, "pack-objects", "-q", "--revs", "--stdout")
	if err != nil {
		return err
	}
	if _, err := w.gitWrite(ctx, gitCall{stdin: pack}, "unpack-objects", "-q"); err != nil {
		return err
	}
	_, err = w.gitWrite(ctx, gitCall{}, "update-ref", "refs/heads/"+branch, tip, old)
	return err
}

// Remote returns the remote that a new branch is pushed to, or "" if there is no telling.
func (w *Workspace) Remote() string {
	current, _ := w.Branches()
	remotes := strings.Fields(w.ask("remote"))
	for _, name := range []string{w.ask("config", "remote.pushDefault"), w.ask("config", "branch."+current+".remote"), "origin"} {
		if slices.Contains(remotes, name) {
			return name
		}
	}
	if len(remotes) == 1 {
		return remotes[0]
	}
	return ""
}

// OnRemote reports whether a remote had a branch when it was last heard from.
func (w *Workspace) OnRemote(remote, branch string) bool {
	return w.ask("rev-parse", "-q", "--verify", "refs/remotes/"+remote+"/"+branch) != ""
}

// Push sends one commit to a remote's branch, never by force. It needs the user's own
// environment, which says how to reach the remote.
func (w *Workspace) Push(ctx context.Context, env []string, remote, branch, commit string) error {
	cmd := w.gitCommand(ctx, gitCall{}, "push", "-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", remote, commit+":refs/heads/"+branch)
	cmd.Env = env
	_, err := output(ctx, cmd, "push")
	return err
}
