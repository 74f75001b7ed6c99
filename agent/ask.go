package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tenon/event"
	"tenon/model"
)

const (
	// maxRefusals is how often one request is shortened after a provider finds it too long.
	maxRefusals = 3
	// A model counts as down after this many failures, or when it asks for a longer wait.
	failuresBeforeFallback = 2
	waitBeforeFallback     = 30 * time.Second
	// fallbackSpell is how long the fallback is used before the first model gets another try.
	fallbackSpell = 10 * time.Minute
)

var errDown = errors.New("keeps failing")

func (a *Agent) isDown() bool { return a.down == a.Rig().Model.ID && time.Now().Before(a.back) }

// current returns the model to ask now.
func (a *Agent) current() Model {
	if a.isDown() {
		return a.standIn
	}
	return a.Rig().Model
}

func (a *Agent) request(messages []*model.Message) model.Request {
	return model.Request{System: a.System, Tools: a.Rig().Tools.Specs(), Messages: messages, CacheKey: a.CacheKey}
}

// ask gets and records the next reply. It first makes the conversation fit the window.
func (t *turn) ask(ctx context.Context, noCalls bool) (model.Reply, error) {
	var reply model.Reply
	for refusals := 0; ; {
		err := t.makeRoom(ctx)
		if err == nil {
			reply, err = t.askOnce(ctx, noCalls)
		}
		switch {
		case err == nil || ctx.Err() != nil:
			return reply, err
		case model.FailureOf(err) == model.TooLong && refusals < maxRefusals:
			refusals++
			err = t.shorten(ctx, err)
		case t.mayFallBack() && isOutage(err):
			err = t.fallBack(ctx, err)
		}
		if err != nil {
			return reply, err
		}
	}
}

// askOnce keeps the words that had arrived if ctx is cancelled midway.
func (t *turn) askOnce(ctx context.Context, noCalls bool) (model.Reply, error) {
	request := t.request(t.history.messages())
	request.NoCalls, request.OneCall = noCalls, t.current().Stepwise
	impatient, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	failures := 0
	reply, err := t.current().send(impatient, t.Record, request, func(d model.Delta) {
		if d.Retry != nil && d.Retry.Wait > 0 && t.mayFallBack() {
			if failures++; failures >= failuresBeforeFallback || d.Retry.Wait > waitBeforeFallback {
				giveUp(errDown)
			}
		} else if t.Stream != nil {
			t.Stream(d)
		}
	})
	switch {
	case err != nil && ctx.Err() != nil && reply.Text() != "":
		return model.Reply{}, errors.Join(err, t.Record(reply))
	case err != nil:
		return model.Reply{}, cmp.Or(context.Cause(impatient), err)
	case noCalls:
		reply.Parts = slices.DeleteFunc(reply.Parts, func(p model.Part) bool { return p.Kind == model.Call })
	}
	return reply.Reply, t.Record(reply)
}

func isOutage(err error) bool {
	outages := []model.Failure{model.Quota, model.RateLimit, model.Overloaded, model.ServerFault, model.Unreachable, model.Dropped, model.Silent}
	return errors.Is(err, errDown) || slices.Contains(outages, model.FailureOf(err))
}

func (t *turn) mayFallBack() bool {
	return t.Rig().Fallback != nil && !t.noFallback && !t.isDown()
}

// fallBack changes to the fallback model or, failing that, leaves the first one all its retries.
func (t *turn) fallBack(ctx context.Context, cause error) (err error) {
	if t.standIn, err = t.Rig().Fallback(ctx); err != nil {
		t.noFallback = true
		return t.warn("the fallback model cannot be used: %v", err)
	}
	t.down, t.back = t.Rig().Model.ID, time.Now().Add(fallbackSpell)
	return t.warn("%s is down (%v), so %s stands in for %v", t.Rig().Model.ID, cause, t.standIn.ID, fallbackSpell)
}

func (a *Agent) warn(format string, args ...any) error {
	return a.Record(event.Warning{Message: fmt.Sprintf(format, args...)})
}
