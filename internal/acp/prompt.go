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
	if chat.IsMessage(p.Text) {
		reason, err = t.message(ctx, p)
	} else {
		reason, err = sdk.StopReasonEndTurn, t.command(ctx, p.Text)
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

func (t *thread) message(ctx context.Context, p event.Prompt) (sdk.StopReason, error) {
	t.expect(true)
	defer t.expect(false)
	if _, err := t.chat.Send(t.open, p); err != nil {
		return "", err
	}
	defer t.interruptOn(ctx)()
	var ending event.Body
	sent := t.chat.Last()
	t.await(func() bool {
		ending = t.ending
		// A message that came too late for a turn starts its own, unless that turn ended early.
		result, ran := ending.(event.Result)
		goesOn := len(t.view.Waiting) > 0 && ctx.Err() == nil && (ran && result.Stopped == "" || t.view.Live.Busy)
		return t.seen >= sent && !t.view.InTurn() && !goesOn
	})
	return stopReason(ending)
}

func (t *thread) expect(own bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expected = own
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
	last := t.chat.Last()
	t.await(func() bool { return t.seen >= last })
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.view.showMode(t.chat.Status().Mode); err == nil && outcome.Text != "" {
		t.view.say(page.Fenced(outcome.Text))
	}
	return err
}
