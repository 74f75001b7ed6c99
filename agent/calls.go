package agent

import (
	"context"

	"golang.org/x/sync/errgroup"

	"tenon/event"
	"tenon/model"
)

// maxParallel bounds the calls of one reply that run at the same time.
const maxParallel = 8

// runCalls runs neighbouring parallel calls side by side and all others alone,
// in order. Calls that it never starts get their results from the history.
func (t *turn) runCalls(ctx context.Context, calls []model.Part) (*event.Result, error) {
	var running errgroup.Group
	running.SetLimit(maxParallel)
	for _, call := range calls {
		step := t.Rig().Tools.Plan(call)
		if step.Parallel {
			running.Go(func() error {
				_, err := t.runCall(ctx, call, step)
				return err
			})
			continue
		}
		if err := running.Wait(); err != nil {
			return nil, err
		}
		output, err := t.runCall(ctx, call, step)
		if err != nil {
			return nil, err
		}
		if output.GaveUp {
			return stopped(event.StopBlocked, output.Text, ""), nil
		}
	}
	return nil, running.Wait()
}

func (t *turn) runCall(ctx context.Context, call model.Part, step Step) (event.Output, error) {
	if err := ctx.Err(); err != nil {
		return event.Output{}, err
	}
	if err := t.Record(event.Call{ID: call.ID, Name: step.Name, Title: step.Title}); err != nil {
		return event.Output{}, err
	}
	output := step.Run(ctx)
	return output, t.Record(event.CallResult{ID: call.ID, Name: step.Name, Output: output})
}
