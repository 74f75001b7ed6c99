package temporal

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"tenon/internal/clip"
	"tenon/internal/fleet"
)

type jobs struct {
	*fleet.Runner
	fleet.WorkerOptions
	name    string
	meters  *meters
	running sync.WaitGroup
}

func (c cluster) Work(ctx context.Context, r *fleet.Runner, o fleet.WorkerOptions) error {
	listener, err := net.Listen("tcp", o.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	host, _ := os.Hostname()
	j := &jobs{Runner: r, WorkerOptions: o, name: fmt.Sprint(os.Getpid(), "@", host), meters: newMeters()}
	server := &http.Server{Handler: j.meters.handler(ctx, c.Client), ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // it ends only when it is closed

	fatal := make(chan error, 2)
	options := worker.Options{
		MaxConcurrentActivityExecutionSize: o.Jobs, WorkerStopTimeout: o.Drain, Identity: j.name, OnFatalError: func(err error) { fatal <- err },
		// attend sets the pace. The library would hold each heartbeat back for four fifths of the timeout.
		MaxHeartbeatThrottleInterval: time.Second,
	}
	w := worker.New(c.Client, c.queue, options)
	for name, flow := range map[string]any{tickFlow: runTick, jobFlow: runJob, turnFlow: runTurn} {
		w.RegisterWorkflowWithOptions(flow, workflow.RegisterOptions{Name: name})
	}
	w.RegisterActivityWithOptions(j.deliver, activity.RegisterOptions{Name: jobActivity})
	w.RegisterActivityWithOptions(slotTask, activity.RegisterOptions{Name: slotActivity})
	workers := []worker.Worker{w}
	if o.Trial != nil {
		workers = append(workers, j.trialWorker(c, options))
	}
	r.Sweep()
	for _, w := range workers {
		if ctx.Err() != nil {
			break
		} else if err := w.Start(); err != nil {
			return err
		}
	}
	o.Ready(listener.Addr().String())
	for flush := time.Tick(time.Minute); err == nil && ctx.Err() == nil; {
		r.Flush(ctx)
		select {
		case err = <-fatal:
		case <-flush:
		case <-ctx.Done():
		}
	}
	var stopping sync.WaitGroup
	for _, w := range workers {
		stopping.Go(w.Stop)
	}
	stopping.Wait()
	j.running.Wait() // those that the drain has cut short end their commands and remove their clones
	return err
}

// attend counts an activity as running, and tells the server so, until end is called.
func (j *jobs) attend(ctx context.Context) (end func()) {
	j.running.Add(1)
	beating, stop := context.WithCancel(ctx)
	go func() { // which is also how a cancellation arrives
		for beat := time.Tick(activity.GetInfo(ctx).HeartbeatTimeout / 4); beating.Err() == nil; <-beat {
			activity.RecordHeartbeat(ctx)
		}
	}()
	return func() {
		stop()
		j.running.Done()
	}
}

// deliver is the activity. A job that fails by its own work is a result, as another try would only spend more.
func (j *jobs) deliver(ctx context.Context, t fleet.Task) (fleet.Result, error) {
	defer j.attend(ctx)()
	defer j.meters.begin()()
	r, err := j.Deliver(ctx, t)
	j.meters.count(r, err)
	j.Done(r, err)
	if m := r.Metadata; err == nil {
		return fleet.Result{
			Task: t.ID, Agent: r.Agent, Outcome: m.Outcome, Branch: m.Branch, Commit: m.Commit, Verified: m.Verified,
			Session: r.Session, Worker: j.name, Tokens: m.Tokens, Cost: m.Cost,
		}, nil
	} else if ctx.Err() != nil {
		return fleet.Result{}, ctx.Err()
	}
	message := clip.Line(j.Redact(err.Error()), 300)
	if r.Session != "" { // a provider's error may quote the conversation
		message = "see session " + r.Session + " and the log of " + j.name
	}
	_, hopeless := errors.AsType[fleet.Hopeless](err)
	return fleet.Result{}, temporal.NewApplicationErrorWithOptions(message, "job", temporal.ApplicationErrorOptions{NonRetryable: hopeless})
}
