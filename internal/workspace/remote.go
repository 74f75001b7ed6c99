package workspace

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// reach runs git on a remote with the user's credentials, and with nobody to ask for more.
func reach(ctx context.Context, env []string, args ...string) (string, error) {
	return output(ctx, remoteGit(ctx, env, args...), args[slices.IndexFunc(args, func(arg string) bool { return arg[0] != '-' })])
}

func remoteGit(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Env = append(slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name)
	}), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh")
	cmd.WaitDelay = time.Second // for its helpers, once it has been killed
	return cmd
}

// Clone copies the default branch of a repository into dir.
func Clone(ctx context.Context, env []string, url, dir string) error {
	_, err := reach(ctx, env, "clone", "-q", "--single-branch", "--no-tags", "--", url, dir)
	return err
}

// Begin makes dir a repository with a commit, unless it is one.
func Begin(ctx context.Context, env []string, dir string) error {
	if _, err := reach(ctx, env, "init", "-q", "--", dir); err != nil {
		return err
	}
	w := Open(ctx, dir, env)
	defer w.Close()
	if w.Head() != "" {
		return nil
	}
	name, email := w.identity()
	_, err := w.gitWrite(ctx, gitCall{}.withSettings("user.name="+name, "user.email="+email, "commit.gpgSign=false"), "commit", "-q", "--allow-empty", "-m", "Begin")
	return err
}

// RemoteTip returns the commit of a remote's branch, or "" if it has none.
func (w *Workspace) RemoteTip(ctx context.Context, env []string, remote, branch string) (string, error) {
	out, err := reach(ctx, env, "--git-dir="+w.gitDir, "ls-remote", "--", remote, "refs/heads/"+branch)
	for line := range strings.Lines(out) {
		if commit, ok := strings.CutSuffix(line, "\trefs/heads/"+branch+"\n"); ok {
			return commit, err
		}
	}
	return "", err
}

// PushNew creates a remote's branch. The remote refuses that if it has the branch.
func (w *Workspace) PushNew(ctx context.Context, env []string, remote, branch, commit string) error {
	ref := "refs/heads/" + branch
	_, err := reach(ctx, env, "--git-dir="+w.gitDir, "push", "-q", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--force-with-lease="+ref+":", "--", remote, commit+":"+ref)
	return err
}

// DeleteBranch deletes a branch if it is still at a commit.
func (w *Workspace) DeleteBranch(ctx context.Context, branch, commit string) error {
	_, err := w.gitWrite(ctx, gitCall{}, "update-ref", "-d", "refs/heads/"+branch, commit)
	return err
}
