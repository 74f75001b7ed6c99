package agent

import (
	"context"
	"strings"

	"tenon/event"
	"tenon/model"
)

// A turn is the work on one prompt.
type turn struct {
	*Agent
	// notices counts the marks of the budget that have been passed.
	notices int
	// These are set after a failure, so that it is not met again at each step.
	summaryFailed, noFallback bool
	// nudged is set while the model has not made up for an unusable reply.
	nudged bool
}

// Run works on the prompt that was last recorded until the turn ends. It returns
// how that was, and leaves completing and recording the result to the caller.
// Cancelling ctx is an end like any other, not an error.
func (a *Agent) Run(ctx context.Context) (event.Result, error) {
	t := &turn{Agent: a}
	var end *event.Result
	var err error
	for end == nil && err == nil && ctx.Err() == nil {
		end, err = t.step(ctx)
	}
	if end == nil && ctx.Err() != nil {
		end, err = stopped(event.StopAborted, "interrupted", ""), nil
	}
	if err != nil {
		return event.Result{}, err
	}
	return *end, nil
}

// step gets one reply and acts on it. It returns a result if the turn is over.
func (t *turn) step(ctx context.Context) (*event.Result, error) {
	if stop, reason := t.exhausted(); stop != "" {
		return t.lastReport(ctx, stop, reason)
	}
	if t.history.steered() {
		if err := t.Record(event.Heard{}); err != nil {
			return nil, err
		}
	}
	if text := t.budgetNotice(); text != "" {
		if err := t.Record(event.Notice{Source: "budget", Text: text}); err != nil {
			return nil, err
		}
	}
	reply, err := t.ask(ctx, false)
	if err != nil {
		return nil, err
	}
	t.meter.step()

	text, calls := strings.TrimSpace(reply.Text()), reply.Calls()
	switch {
	case reply.Stop == model.StopRefusal:
		return stopped(event.StopBlocked, "the provider declined to answer", text), nil
	case len(calls) > 0:
		t.nudged = false
		if end, err := t.runCalls(ctx, calls); end != nil || err != nil {
			return end, err
		}
		return t.check(ctx)
	case reply.Stop == model.StopLength:
		return t.nudge("was cut off at the output limit", "Take a smaller step, or answer more briefly.")
	case text == "":
		return t.nudge("was empty", "Call a tool to go on, or give your final answer.")
	}
	if t.nudged = false; t.history.steered() {
		return nil, nil
	}
	return t.finish(ctx, text)
}

// nudge gives the model one chance to make up for a reply that cannot be used.
func (t *turn) nudge(fault, advice string) (*event.Result, error) {
	if t.nudged {
		return stopped(event.StopStuck, "even after a reminder, the model's reply "+fault, ""), nil
	}
	t.nudged = true
	return nil, t.Record(event.Notice{Source: "nudge", Text: "Your reply " + fault + ". " + advice})
}

// check asks each guard whether the model may go on as it does.
func (t *turn) check(ctx context.Context) (*event.Result, error) {
	for _, guard := range t.Rig().Guards {
		verdict, err := guard.Check(ctx)
		if verdict.Stuck != "" {
			return stopped(event.StopStuck, verdict.Stuck, ""), nil
		}
		if err == nil && verdict.Notice.Text != "" {
			err = t.Record(verdict.Notice)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// finish asks each gate whether the model is done.
func (t *turn) finish(ctx context.Context, text string) (*event.Result, error) {
	proven := true
	for _, gate := range t.Rig().Gates {
		verdict, err := gate.Judge(ctx, text)
		switch {
		case err != nil:
			return nil, err
		case verdict.Stuck != "":
			return stopped(event.StopStuck, verdict.Stuck, ""), nil
		case verdict.Notice.Text != "":
			return nil, t.Record(verdict.Notice)
		}
		proven = proven && !verdict.Unproven
	}
	return &event.Result{Finished: proven, Text: text}, nil
}

// lastReport lets the model say where the work stands when the budget is spent.
func (t *turn) lastReport(ctx context.Context, stop event.Stop, reason string) (*event.Result, error) {
	text := "You must stop now: " + reason + ". Without calling a tool, report what is done, what is not, and the next step."
	if err := t.Record(event.Notice{Source: "budget", Text: text}); err != nil {
		return nil, err
	}
	reply, err := t.ask(ctx, true)
	if err != nil && ctx.Err() == nil {
		return stopped(stop, reason, ""), t.Record(event.Warning{Message: "the last report failed: " + err.Error()})
	}
	return stopped(stop, reason, reply.Text()), nil
}

func stopped(stop event.Stop, reason, report string) *event.Result {
	return &event.Result{Stopped: stop, Text: strings.TrimSpace("stopped: " + reason + "\n\n" + report)}
}
