package worktree

import (
	"context"
	"errors"
)

// Once does some work in a worktree of a commit, and returns the path of a patch of what
// changed, or "". Nothing is merged.
func (m *Maker) Once(ctx context.Context, commit string, work func(dir string) error) (patch string, err error) {
	t, err := m.open(ctx, m.Session, commit, "")
	if err != nil {
		return "", err
	}
	workErr := work(t.Dir)
	patch, err = t.close(ctx)
	return patch, errors.Join(workErr, err)
}
