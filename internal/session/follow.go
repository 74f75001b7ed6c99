package session

import (
	"context"
	"iter"
	"strings"
	"sync"
	"time"

	"tenon/event"
	"tenon/model"
)

// liveEvery is how often followers hear what goes on between events.
const liveEvery = 33 * time.Millisecond

// A Feed holds what goes on between events.
type Feed struct {
	// Output returns the end of what the running command has printed.
	Output func() string

	mu              sync.Mutex
	text, reasoning strings.Builder
	command         string
}

// Stream takes in news of the reply in progress.
func (f *Feed) Stream(d model.Delta) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text.WriteString(d.Text)
	f.reasoning.WriteString(d.Reasoning)
}

// running names the user's own command, or with "" says that it is over.
func (f *Feed) running(command string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.command = command
}

func (f *Feed) apply(body event.Body) {
	switch body.(type) {
	case event.Shell:
		f.running("")
	case event.Reply, event.Retry, event.Result, event.Error:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.text.Reset()
		f.reasoning.Reset()
	}
}

func (f *Feed) live(redact func(event.Body) event.Body) event.Live {
	live := event.Live{Busy: true, Output: f.Output()}
	f.mu.Lock()
	live.Text, live.Reasoning, live.Command = f.text.String(), f.reasoning.String(), f.command
	f.mu.Unlock()
	return redact(live).(event.Live)
}

// Follow yields the events numbered above after and, whenever it has caught up, a Live if
// that has changed. It ends when ctx is done or the session is closed. A slow follower
// loses no event and holds nobody up.
func (s *Session) Follow(ctx context.Context, after int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		f := follower{Session: s, after: after, yield: yield}
		for more := true; more && ctx.Err() == nil; {
			more = f.step(ctx)
		}
	}
}

type follower struct {
	*Session
	after int
	yield func(event.Event) bool
	// sent is the Live that the follower has, or nil if an event has come since.
	sent *event.Live
}

// step yields what is new and waits for more. It reports whether to go on.
func (f *follower) step(ctx context.Context) bool {
	events, grown := f.parts.Log.After(f.after)
	for _, e := range events {
		if f.after, f.sent = e.Seq, nil; !f.yield(e) {
			return false
		}
	}
	if grown == nil {
		return false
	}
	var live event.Live
	var tick <-chan time.Time
	busy, stirred := f.Busy()
	if busy {
		live, tick = f.parts.Feed.live(f.parts.Log.Redact), time.After(liveEvery)
	}
	// A Live holds only for the event that it follows.
	if (f.sent == nil || live != *f.sent) && f.parts.Log.Last() <= f.after {
		if f.sent = &live; !f.yield(event.Event{Time: time.Now(), Body: live}) {
			return false
		}
	}
	select {
	case <-grown:
	case <-stirred:
	case <-tick:
	case <-ctx.Done():
	}
	return true
}

// Do sends a prompt, passes the events numbered above after to watch, and returns the end of
// the turn. When ctx is done it interrupts the turn, and still waits for that end.
func (s *Session) Do(ctx context.Context, prompt event.Prompt, after int, watch func(event.Event)) (event.Result, error) {
	if _, err := s.Send(ctx, prompt); err != nil {
		return event.Result{}, err
	}
	defer context.AfterFunc(ctx, func() { _, _ = s.Send(ctx, event.Interrupt{}) })()
	for e := range s.parts.Log.Follow(context.WithoutCancel(ctx), after) {
		watch(e)
		switch b := e.Body.(type) {
		case event.Result:
			return b, nil
		case event.Error:
			return event.Result{}, b
		}
	}
	return event.Result{}, ErrClosed
}
