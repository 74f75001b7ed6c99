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
	// asked is set if the user wants a summary now.
	asked bool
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
	if end, err := t.heed(t.watch(ctx, BeforeRequest, "")); end != nil || err != nil {
		return end, err
	}
	reply, err := t.ask(ctx, false)
	if err != nil {
		return nil, err
	}
	t.meter.step()
	if verdict := t.watch(ctx, AfterReply, reply.Text()); verdict.Stuck != "" || verdict.Notice.Text != "" {
		return t.heed(verdict)
	}
	return t.act(ctx, reply)
}

func (a *Agent) watch(ctx context.Context, point Point, text string) (verdict Verdict) {
	if w := a.Rig().Watcher; w != nil {
		verdict = w.At(ctx, point, text)
	}
	if ctx.Err() != nil {
		return Verdict{} // it was cut short, and so is the turn
	}
	return verdict
}

// heed ends the turn, or tells the model, as a verdict says.
func (t *turn) heed(verdict Verdict) (*event.Result, error) {
	if verdict.Stuck != "" {
		return stopped(event.StopStuck, verdict.Stuck, ""), nil
	} else if verdict.Notice.Text != "" {
		return nil, t.Record(verdict.Notice)
	}
	return nil, nil
}

// act does what a reply asks for.
func (t *turn) act(ctx context.Context, reply model.Reply) (*event.Result, error) {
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
		if err != nil {
			return nil, err
		}
		if end, err := t.heed(verdict); end != nil || err != nil {
			return end, err
		}
	}
	return nil, nil
}

// finish asks each gate whether the model is done.
func (t *turn) finish(ctx context.Context, text string) (*event.Result, error) {
	proven := true
	for _, gate := range t.Rig().Gates {
		verdict, err := gate.Judge(ctx, text)
		if err != nil {
			return nil, err
		} else if verdict.Stuck != "" || verdict.Notice.Text != "" {
			return t.heed(verdict)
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
