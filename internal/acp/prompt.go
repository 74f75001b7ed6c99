package acp

import (
	"context"
	"errors"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/page"
)

// prompt returns when all that came of a message or command has been shown. The library ends
// ctx when the editor cancels, or sends the next prompt.
func (t *thread) prompt(ctx context.Context, content []sdk.ContentBlock) (reason sdk.StopReason, err error) {
	t.prompting.Lock()
	defer t.prompting.Unlock()
	if ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	p, err := t.read(content)
	if err != nil {
		return "", err
	}
	t.expect(true)
	if chat.IsMessage(p.Text) {
		_, err = t.chat.Send(t.open, p)
	} else {
		err = t.command(ctx, p.Text)
	}
	t.shown()
	reason = sdk.StopReasonEndTurn
	if came := !t.expect(false); came && err == nil { // a command can send a message too
		reason, err = t.turn(ctx)
	}
	if ctx.Err() != nil || t.open.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	return reason, err
}

// interruptOn interrupts the session when ctx ends. Once stop has returned, it no longer can.
func (t *thread) interruptOn(ctx context.Context) (stop func()) {
	var interrupting sync.WaitGroup
	stopped := make(chan struct{})
	interrupting.Go(func() {
		select {
		case <-ctx.Done():
			_ = t.chat.Interrupt(t.open) // if the session is gone, so is its turn
		case <-stopped:
		}
	})
	return func() {
		close(stopped)
		interrupting.Wait()
	}
}

// turn waits for the end of the work on the last message.
func (t *thread) turn(ctx context.Context) (sdk.StopReason, error) {
	defer t.interruptOn(ctx)()
	var ending event.Body
	t.await(func() bool {
		ending = t.ending
		// A message that came too late for a turn starts its own, unless that turn ended early.
		result, ran := ending.(event.Result)
		goesOn := len(t.view.Waiting) > 0 && ctx.Err() == nil && (ran && result.Stopped == "" || t.view.Live.Busy)
		return !t.view.InTurn() && !goesOn
	})
	return stopReason(ending)
}

func (t *thread) expect(own bool) (was bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	was, t.expected = t.expected, own
	return was
}

// stopReason never says refusal, which would tell the editor that the message has left the conversation.
func stopReason(ending event.Body) (sdk.StopReason, error) {
	switch e := ending.(type) {
	case event.Error:
		return "", e
	case event.Result:
		switch e.Stopped {
		case event.StopAborted:
			return sdk.StopReasonCancelled, nil
		case event.StopBudget:
			return sdk.StopReasonMaxTokens, nil
		case event.StopMaxSteps:
			return sdk.StopReasonMaxTurnRequests, nil
		}
		return sdk.StopReasonEndTurn, nil
	}
	return "", errors.New("the process that ran this turn is gone; send a message to go on")
}

func (t *thread) command(ctx context.Context, line string) error {
	if err := checkCommand(line); err != nil {
		return err
	}
	defer t.interruptOn(ctx)()
	outcome, err := t.chat.Submit(t.open, line, nil)
	t.shown()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.view.showMode(t.chat.Status().Mode); err == nil && outcome.Text != "" {
		t.view.say(page.Fenced(outcome.Text))
	}
	return err
}
