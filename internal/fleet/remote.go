package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"tenon/internal/workspace"
)

// A Hopeless error is one that the same task would meet again.
type Hopeless struct{ Err error }

func (h Hopeless) Error() string { return h.Err.Error() }

// Deliver does a task in a clone of its URL, and creates its branch in the results remote, which is
// the task's own repository if that is "origin". Any other error than a Hopeless one is worth another try.
func (r *Runner) Deliver(ctx context.Context, t Task) (Record, error) {
	dir, remove, err := r.clone(ctx, t.Repo)
	defer remove()
	if err != nil {
		return Record{}, err
	}
	remote := r.Config.Results
	if remote == "origin" {
		remote = t.Repo
	}
	return r.DeliverFrom(ctx, dir, remote, t)
}

// DeliverFrom is Deliver in a clone that is there.
func (r *Runner) DeliverFrom(ctx context.Context, dir, remote string, t Task) (Record, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Record{}, err
	}
	j := job{Runner: r, Task: t, w: workspace.Open(ctx, dir, r.Env)}
	defer j.w.Close()
	j.exists = func(ctx context.Context) (string, error) { return j.w.RemoteTip(ctx, r.Env, remote, t.Branch()) }
	j.create = func(ctx context.Context, commit string) error {
		return j.w.PushNew(ctx, r.Env, remote, t.Branch(), commit)
	}
	record, transient, err := j.run(ctx)
	if _, declared := errors.AsType[Fault](err); declared {
		err = Hopeless{err}
	}
	return record, errors.Join(err, transient)
}

// FetchSchedule reads the schedule of a repository's default branch.
func (r *Runner) FetchSchedule(ctx context.Context, url string) (Schedule, error) {
	dir, remove, err := r.clone(ctx, url)
	defer remove()
	if err != nil {
		return Schedule{}, err
	}
	return ReadSchedule(dir, r.Config.Profiles)
}

// clone makes one that is locked until it is removed, which the caller does even after an error.
func (r *Runner) clone(ctx context.Context, url string) (dir string, remove func(), err error) {
	dir = filepath.Join(r.State, "clones", rand.Text())
	lock := flock.New(dir + ".lock")
	if err = errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), lock.Lock()); err == nil {
		err = workspace.Clone(ctx, r.Env, url, dir)
	}
	return dir, func() { removeClone(dir, lock) }, err
}

func removeClone(dir string, lock *flock.Flock) {
	if os.RemoveAll(dir) == nil {
		_ = os.Remove(lock.Path())
	}
	_ = lock.Close()
}

// Sweep removes the clones of workers that were killed.
func (r *Runner) Sweep() {
	for _, path := range filesIn(filepath.Join(r.State, "clones"), "*.lock") {
		if lock := flock.New(path); isFree(lock) {
			removeClone(path[:len(path)-len(".lock")], lock)
		}
	}
}

func isFree(lock *flock.Flock) bool {
	free, _ := lock.TryLock()
	return free
}
