package temporal

import (
	"context"
	"crypto/rand"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"tenon/internal/fleet"
)

const (
	trialFlow     = "tenon.Trial"
	trialActivity = "tenon.Try"
	// trialQueue ends the name of a queue that only the workers which take trials poll.
	trialQueue = "-trials"
)

func (c cluster) Trial(ctx context.Context, request []byte) (answer []byte, err error) {
	run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "trial/" + rand.Text(), TaskQueue: c.queue + trialQueue}, trialFlow, request, c.silence)
	if err != nil {
		return nil, err
	}
	if err = run.Get(ctx, &answer); ctx.Err() != nil {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = c.CancelWorkflow(leaving, run.GetID(), "") // else it ends at its own time limit
	}
	return answer, cause(err)
}

func runTrial(ctx workflow.Context, request []byte, silence time.Duration) (answer []byte, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: fleet.MaxTime, HeartbeatTimeout: silence, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 3},
	})
	err = workflow.ExecuteActivity(ctx, trialActivity, request).Get(ctx, &answer)
	return answer, err
}

func (j *jobs) trialWorker(c cluster, o worker.Options) worker.Worker {
	w := worker.New(c.Client, c.queue+trialQueue, o)
	w.RegisterWorkflowWithOptions(runTrial, workflow.RegisterOptions{Name: trialFlow})
	w.RegisterActivityWithOptions(func(ctx context.Context, request []byte) ([]byte, error) {
		defer j.attend(ctx)()
		return j.Trial(ctx, request)
	}, activity.RegisterOptions{Name: trialActivity})
	return w
}
