package app

import (
	"context"
	"errors"

	"tenon/event"
	"tenon/internal/worktree"
)

// A branch is the worktree in which a session of the user's works.
type branch struct {
	*worktree.Branch
	// origin is the site that the user started in.
	origin *Site
	// publisher is nil unless a pull request is wanted.
	publisher *worktree.Publisher
}

// enterBranch moves the session into a worktree, if it is to have one or had one before.
func (a *assembly) enterBranch(ctx context.Context) (err error) {
	resumed := a.past.branch.Name != ""
	switch {
	case !resumed && !a.Parallel.Branch && !a.Parallel.PullRequest:
		return nil
	case !resumed && a.past.prompted:
		return errors.New("this session works in your own files, and has no branch; start a new one for --worktree or --pr")
	}
	if err := worktree.Check(a.Workspace); err != nil {
		return err
	}
	a.secrets.Watch(a.Workspace.Root, a.Workspace.Dir)
	b := &branch{origin: a.Site}
	if a.Parallel.PullRequest {
		if b.publisher, err = worktree.NewPublisher(a.Workspace, a.commandEnv(), &a.secrets); err != nil {
			return err
		}
	}
	if !resumed && a.profile == nil && len(a.Workspace.Uncommitted()) > 0 {
		a.warn("the branch starts from HEAD, without your uncommitted changes")
	}
	if b.Branch, err = a.maker().OpenBranch(ctx, a.past.branch); err != nil {
		return err
	}
	mode := a.policy.Mode
	a.branch, a.Site = b, a.in(ctx, b.Dir)
	if a.policy, err = a.Policy(); err != nil {
		return err
	}
	a.policy.Mode = mode
	a.secrets.Refresh(a.Workspace.Root, b.Dir)
	return a.log.Append(b.Branch.Branch)
}

// saveBranch commits a turn's work however the turn ended, and proposes what is finished.
func (a *assembly) saveBranch(ctx context.Context, task string, r *event.Result) error {
	b := a.branch
	if err := b.Save(ctx, a.secrets.Redact(task), r.Finished); err != nil {
		return err
	}
	if b.publisher != nil && r.Finished {
		if err := b.publisher.Publish(ctx, &b.Branch.Branch, a.proposal(task, *r)); err != nil {
			r.Finished, r.Text = false, r.Text+"\n\n[no pull request: "+err.Error()+"]"
		}
	}
	r.Branch, r.PullRequest = b.Name, b.PullRequest
	return a.log.Append(b.Branch.Branch)
}

func (a *assembly) proposal(task string, r event.Result) worktree.Proposal {
	for _, conclude := range a.conclude {
		conclude(&r)
	}
	p := worktree.Proposal{Task: task, Result: r}
	if receipt, ok := a.evidence.Receipt(); ok {
		p.Receipt = &receipt
	}
	return p
}

// leave removes the worktree. It does nothing for a session that has none.
func (b *branch) leave() error {
	if b == nil {
		return nil
	}
	return errors.Join(b.Close(), b.origin.Close())
}
