package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
)

const (
	branchPrefix = "tenon/"
	subjectWidth = 72
)

// A Branch is the worktree of a whole session, whose work is committed after each turn.
type Branch struct {
	event.Branch
	*Tree
}

// OpenBranch goes on with a session's earlier branch or, if that is zero, starts one from HEAD.
func (m *Maker) OpenBranch(ctx context.Context, earlier event.Branch) (b *Branch, err error) {
	b = &Branch{Branch: earlier}
	if earlier.Name == "" {
		b.Name, b.Start = branchPrefix+m.Session, m.Origin.Head()
		b.Commit = b.Start
		b.From, _ = m.Origin.Branches()
	} else if b.Commit, err = m.Origin.Tip(b.Name); err != nil {
		return nil, fmt.Errorf("this session cannot go on with its branch: %w; change that, or start a new session", err)
	}
	if b.Tree, err = m.open(ctx, m.Session, b.Commit, b.Name); err != nil {
		return nil, err
	}
	if earlier.Name == "" {
		if err := m.Origin.CreateBranch(ctx, b.Name, b.Start); err != nil {
			return nil, errors.Join(err, b.remove())
		}
	}
	return b, nil
}

// Save commits the files as the work on a task, even if ctx is done. It fails if the commit lacks some of it.
func (b *Branch) Save(ctx context.Context, task string, finished bool) error {
	ctx = context.WithoutCancel(ctx)
	message := subject(task) + "\n"
	if !finished {
		message += "\nThis work is not finished.\n"
	}
	err := b.commit(ctx, message)
	if b.Commit = b.Base; err == nil {
		return b.checkSubmodules(ctx)
	}
	patch, unsaved := b.savePatch(ctx)
	if unsaved != nil {
		return b.unsaved(unsaved)
	}
	return fmt.Errorf("cannot commit to %s: %w; the work is saved in %s", b.Name, err, patch)
}

// Close saves what has changed since Save, and removes the worktree.
func (b *Branch) Close() error {
	_, err := b.close(context.Background())
	return err
}

func subject(task string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
	return clip.Line(first, subjectWidth)
}
