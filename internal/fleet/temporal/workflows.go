package temporal

import (
	"errors"
	"hash/crc32"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"tenon/internal/fleet"
)

// These names, and the steps of each workflow, are in stored histories. A change needs workflow.GetVersion.
const (
	tickFlow     = "tenon.Tick"
	jobFlow      = "tenon.Job"
	turnFlow     = "tenon.Turn"
	jobActivity  = "tenon.Deliver"
	slotActivity = "tenon.Slot"
)

const (
	maxTries = 10
	// A job whose repository is busy asks again after at most longestWait, and starts a new history after at most so many asks.
	longestWait, asksPerHistory = time.Minute, 100
)

// An order is a job's input.
type order struct {
	Version int
	Task    fleet.Task
	Silence time.Duration
}

// A tick is a schedule's input.
type tick struct {
	order
	Agent fleet.Agent
	Zone  string
}

// runTick names its job by its slot, so a time that comes twice has one job.
func runTick(ctx workflow.Context, t tick) (result fleet.Result, err error) {
	local := workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{ScheduleToCloseTimeout: time.Minute})
	if err := workflow.ExecuteLocalActivity(local, slotActivity, t, workflow.GetInfo(ctx).WorkflowStartTime).Get(ctx, &t.Task); err != nil {
		return result, err
	}
	err = child(ctx, jobID(t.Task), enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY, jobFlow, t.order).Get(ctx, &result)
	if isTaken(err) {
		return fleet.Result{Task: t.Task.ID, Outcome: fleet.Duplicate}, nil
	}
	return result, err
}

// slotTask is an activity because zones' rules can differ between workers.
func slotTask(t tick, now time.Time) (fleet.Task, error) {
	zone, err := time.LoadLocation(t.Zone)
	if err != nil {
		return fleet.Task{}, err
	}
	slot, _ := t.Agent.Slot(now, zone)
	return t.Agent.Job(t.Task.Repo, slot), nil
}

// runJob waits for its repository's turn. That is a workflow named after the repository, of which the server runs one at a time.
func runJob(ctx workflow.Context, o order) (result fleet.Result, err error) {
	stagger := time.Duration(crc32.ChecksumIEEE([]byte(o.Task.ID))%500) * time.Millisecond
	for ask := range asksPerHistory {
		if err = child(ctx, "repo/"+fleet.RepoKey(o.Task.Repo), enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE, turnFlow, o).Get(ctx, &result); !isTaken(err) {
			return result, err
		} else if err := workflow.Sleep(ctx, min(time.Duration(ask+1)*(500*time.Millisecond+stagger), longestWait)); err != nil {
			return result, err
		} else if workflow.GetInfo(ctx).GetContinueAsNewSuggested() { // each ask stores the task, and the server ends a history of 50 MB
			break
		}
	}
	return result, workflow.NewContinueAsNewError(ctx, jobFlow, o)
}

func child(ctx workflow.Context, id string, reuse enums.WorkflowIdReusePolicy, flow string, o order) workflow.Future {
	return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: id, WorkflowIDReusePolicy: reuse, WaitForCancellation: true, ParentClosePolicy: enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
	}), flow, o)
}

func isTaken(err error) bool {
	_, taken := errors.AsType[*temporal.ChildWorkflowExecutionAlreadyStartedError](err)
	return taken
}

func runTurn(ctx workflow.Context, o order) (result fleet.Result, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: fleet.MaxTime + time.Hour, HeartbeatTimeout: o.Silence, WaitForCancellation: true,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: o.Silence / 10, MaximumInterval: 10 * o.Silence, MaximumAttempts: maxTries},
	})
	err = workflow.ExecuteActivity(ctx, jobActivity, o.Task).Get(ctx, &result)
	return result, err
}
