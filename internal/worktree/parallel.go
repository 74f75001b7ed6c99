package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/prompt"
	"tenon/internal/session"
)

const (
	// DefaultJobs is how many children work at one time unless the user says.
	DefaultJobs = 8
	// NoContext stands in for the prompt of a run whose parts say all.
	NoContext = "Do the parts side by side."

	partInstructions = "Others are doing other parts of this work at the same time, and all changes will be merged. Change only what your part needs."
)

// Limits are those of a whole run. Its children get equal shares of the budget.
type Limits struct {
	Budget agent.Budget
	Jobs   int
}

// BestOf makes n attempts at a task. The first to pass is merged, and the others are cancelled.
func (c *Crew) BestOf(ctx context.Context, task event.Prompt, n int, limits Limits) (event.Result, error) {
	jobs := make([]*job, n)
	for i := range jobs {
		jobs[i] = newJob(session.Child{Name: fmt.Sprintf("attempt %d", i+1), Task: task})
	}
	race, cancel := context.WithCancel(ctx)
	defer cancel()
	var first atomic.Pointer[job]
	err := c.workAll(race, jobs, limits, func(j *job) {
		first.CompareAndSwap(nil, j)
		cancel()
	})
	if err != nil && ctx.Err() == nil {
		return event.Result{}, err
	}
	winner := first.Load()
	if winner != nil && winner.Status == "" {
		c.merge(ctx, winner)
	}
	result := sum(jobs)
	switch result.Attempts = outcomes(jobs); {
	case winner == nil:
		result.Text = "No attempt passed."
	case winner.Status == event.Merged:
		result.Finished, result.Text, result.Review = true, winner.result.Text, winner.result.Review
	default:
		result.Text = fmt.Sprintf("The change of %s is not merged: %s", winner.Name, winner.Reason)
	}
	return c.conclude(ctx, jobs, result)
}

// Parts works on all parts at once, each told the shared prompt too, and then merges them in order.
func (c *Crew) Parts(ctx context.Context, shared event.Prompt, parts []Part, limits Limits) (event.Result, error) {
	jobs := make([]*job, len(parts))
	for i, part := range parts {
		jobs[i] = newJob(session.Child{Name: part.Name, Task: part.prompt(shared), Instructions: partInstructions})
	}
	if err := c.workAll(ctx, jobs, limits, func(*job) {}); err != nil && ctx.Err() == nil {
		return event.Result{}, err
	}
	merged, err := c.mergeAll(ctx, jobs)
	if err != nil && ctx.Err() == nil {
		return event.Result{}, err
	}
	result := sum(jobs)
	result.Parts, result.Finished = outcomes(jobs), merged == len(jobs)
	result.Text = fmt.Sprintf("Merged %d of %d parts.", merged, len(jobs))
	for _, j := range jobs {
		if j.Status == event.Merged {
			result.Text += fmt.Sprintf("\n\n%s: %s", j.Name, j.result.Text)
		}
	}
	return c.conclude(ctx, jobs, result)
}

func (p Part) prompt(shared event.Prompt) event.Prompt {
	own := shared
	own.Text, own.Files = p.Task, slices.Concat(shared.Files, prompt.Mentions(p.Task))
	if shared.Text != NoContext {
		own.Text = shared.Text + "\n\nYour part of this:\n" + p.Task
	}
	return own
}

// workAll starts every job from the same files. A job's failure is its own, and no error.
func (c *Crew) workAll(ctx context.Context, jobs []*job, limits Limits, passed func(*job)) error {
	base, err := c.snapshot(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(cmp.Or(limits.Jobs, DefaultJobs))
	for _, j := range jobs {
		j.child.Gated, j.child.Budget = true, limits.Budget.Share(agent.Budget{}, len(jobs))
		group.Go(func() error {
			_ = c.work(ctx, j, base, func() { passed(j) })
			return nil
		})
	}
	return group.Wait()
}

// mergeAll leaves the session with a receipt for the files as they end up, if any job is merged.
func (c *Crew) mergeAll(ctx context.Context, jobs []*job) (merged int, err error) {
	rejected := false
	for _, j := range jobs {
		if j.Status != "" {
			continue
		}
		if c.merge(ctx, j); j.Status == event.Merged {
			merged, rejected = merged+1, false
		} else if j.Status != event.Conflict {
			rejected = true
		}
	}
	if merged > 0 && rejected {
		_, err = c.Prove(ctx)
	}
	return merged, err
}

// sum adds up the steps of all jobs, and the doubts about those that are merged. Its review
// is the first that did not pass, or else theirs.
func sum(jobs []*job) (r event.Result) {
	for _, j := range jobs {
		if r.Steps += j.result.Steps; j.Status == event.Merged {
			r.Unproven, r.Review = append(r.Unproven, j.result.Unproven...), j.result.Review
		}
	}
	if i := slices.IndexFunc(jobs, func(j *job) bool { return !j.result.Finished && j.result.Review != "" }); i >= 0 {
		r.Review = jobs[i].result.Review
	}
	return r
}

// outcomes counts a job that was fit to merge, and not wanted, as cancelled.
func outcomes(jobs []*job) (all []event.Outcome) {
	for _, j := range jobs {
		j.Status = cmp.Or(j.Status, event.Cancelled)
		all = append(all, j.Outcome)
	}
	return all
}

// conclude records the outcomes, and tells them to the model of any later turn.
func (c *Crew) conclude(ctx context.Context, jobs []*job, result event.Result) (event.Result, error) {
	if ctx.Err() != nil && !result.Finished {
		result.Stopped, result.Text = event.StopAborted, "stopped: interrupted"
	}
	var account strings.Builder
	account.WriteString("Other sessions worked on this, each in a copy of the files. Only what is merged is in your files.")
	for _, j := range jobs {
		if err := c.Record(j.Outcome); err != nil {
			return result, err
		}
		account.WriteString("\n- " + j.String())
		if result.Parts != nil {
			fmt.Fprintf(&account, "\n  Its task: %s", j.child.Task.Text)
		}
	}
	account.WriteString("\nThe result, as data:\n" + result.Text)
	return result, c.Record(event.Notice{Source: "parallel", Text: account.String()})
}
