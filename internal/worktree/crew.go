package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"tenon/event"
	"tenon/internal/session"
	"tenon/internal/workspace"
)

// A Crew runs a session's children in worktrees, and merges their work into its files.
type Crew struct {
	*Maker
	Spawn  session.Spawn
	Record func(event.Body) error
	// Track runs a change of the session's files so that it is listed and can be undone.
	Track func(ctx context.Context, change func()) error
	// Prove runs the verify command on the session's files.
	Prove func(ctx context.Context) (event.Receipt, error)
}

// A job is one child's work. Its status is "" while it is fit to merge.
type job struct {
	event.Outcome
	child  session.Child
	result event.Result
}

func newJob(c session.Child) *job { return &job{Outcome: event.Outcome{Name: c.Name}, child: c} }

// work runs a job in a worktree of the commit base, and saves what it changed as a patch.
// Passed, if set, is called as soon as the child has finished.
func (c *Crew) work(ctx context.Context, j *job, base string, passed func()) error {
	if err := ctx.Err(); err != nil {
		j.Status = event.Cancelled
		return err
	}
	t, err := c.open(ctx, slug(j.Name), base, "")
	if err == nil {
		var unsaved error
		j.child.Dir = t.Dir
		if j.result, err = c.Spawn(ctx, j.child); err == nil && j.result.Finished && passed != nil {
			passed()
		}
		j.Session = j.result.Session
		if j.Patch, unsaved = t.close(ctx); unsaved != nil {
			j.Status, j.Reason = event.Failed, unsaved.Error()
			return unsaved
		}
	}
	switch {
	case err == nil && j.result.Finished:
	case j.result.Stopped == event.StopAborted && err == nil, errors.Is(err, context.Canceled):
		j.Status = event.Cancelled
	case err != nil:
		j.Status, j.Reason = event.Failed, err.Error()
	case j.result.Stopped == "":
		j.Status, j.Reason = event.Failed, "its finish was not accepted\n"+j.result.Text
	default:
		j.Status, j.Reason = event.Failed, j.result.Text
	}
	return err
}

// apply merges a job's patch into the session's files, and returns what it did to them.
func (c *Crew) apply(ctx context.Context, j *job) (applied string) {
	var patch []byte
	var err error
	if j.Patch != "" {
		patch, err = os.ReadFile(j.Patch)
	}
	if err = cmp.Or(err, ctx.Err()); err == nil {
		trackErr := c.Track(ctx, func() { applied, err = c.Origin.Merge(ctx, string(patch)) })
		err = cmp.Or(err, trackErr)
	}
	switch _, conflict := errors.AsType[workspace.Conflict](err); {
	case err == nil:
		j.Status = event.Merged
	case conflict:
		j.Status, j.Reason = event.Conflict, err.Error()
	case ctx.Err() != nil:
		j.Status = event.Cancelled
	default:
		j.Status, j.Reason = event.Failed, err.Error()
	}
	return applied
}

// merge applies a job's patch, and takes it back unless the files then pass.
func (c *Crew) merge(ctx context.Context, j *job) {
	applied := c.apply(ctx, j)
	if j.Status != event.Merged {
		return
	}
	switch receipt, err := c.Prove(ctx); {
	case err == nil && receipt.Passed():
		return
	case ctx.Err() != nil:
		j.Status = event.Cancelled
	case err != nil:
		j.Status, j.Reason = event.Failed, err.Error()
	default:
		j.Status, j.Reason = event.Failed, fmt.Sprintf("it passed alone, but `%s` failed after the merge", receipt.Command)
	}
	var err error
	ctx = context.WithoutCancel(ctx)
	trackErr := c.Track(ctx, func() { err = c.Origin.Revert(ctx, applied) })
	if err = cmp.Or(err, trackErr); err != nil {
		j.Status, j.Reason = event.Stranded, fmt.Sprintf("it did not pass after the merge, and cannot be taken back (%v); see tenon undo", err)
	}
}

// Isolate runs a subagent in a worktree of the session's files as they are. The function
// that it returns applies the changes if the subagent finished, and says what became of them.
func (c *Crew) Isolate(ctx context.Context, child session.Child) (event.Result, func(context.Context) string, error) {
	base, err := c.snapshot(ctx)
	if err != nil {
		return event.Result{}, nil, err
	}
	j := newJob(child)
	err = c.work(ctx, j, base, nil)
	return j.result, func(ctx context.Context) string { return c.land(ctx, j) }, err
}

func (c *Crew) land(ctx context.Context, j *job) string {
	if j.Patch == "" {
		return "No file of yours was changed."
	}
	why := "it did not finish"
	if j.Status == "" {
		c.apply(ctx, j)
		why = cmp.Or(j.Reason, "the turn has ended")
	}
	_ = c.Record(j.Outcome) // if the journal cannot be written, the parent's next event fails too
	if j.Status == event.Merged {
		return "Its changes are applied to your files."
	}
	return fmt.Sprintf("Its changes are not applied, as %s; they are kept in %s.", why, j.Patch)
}
