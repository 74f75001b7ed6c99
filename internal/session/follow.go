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
}

// Stream takes in news of the reply in progress.
func (f *Feed) Stream(d model.Delta) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text.WriteString(d.Text)
	f.reasoning.WriteString(d.Reasoning)
}

func (f *Feed) apply(body event.Body) {
	switch body.(type) {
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
	live.Text, live.Reasoning = f.text.String(), f.reasoning.String()
	f.mu.Unlock()
	return redact(live).(event.Live)
}

// Follow yields the events numbered above after and, whenever it has caught up, a Live if
// that has changed. It ends when ctx is done or the session is closed. A slow follower
// loses no event and holds nobody up.
func (s *Session) Follow(ctx context.Context, after int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		var sent *event.Live
		for ctx.Err() == nil {
			events, grown := s.parts.Log.After(after)
			for _, e := range events {
				if after = e.Seq; !yield(e) {
					return
				}
			}
			if grown == nil {
				return
			}
			var live event.Live
			var tick <-chan time.Time
			busy, stirred := s.Busy()
			if busy {
				live, tick = s.parts.Feed.live(s.parts.Log.Redact), time.After(liveEvery)
			}
			// A Live holds only for the event that it follows.
			if (sent == nil || live != *sent || len(events) > 0) && s.parts.Log.Last() <= after {
				if sent = &live; !yield(event.Event{Time: time.Now(), Body: live}) {
					return
				}
			}
			select {
			case <-grown:
			case <-stirred:
			case <-tick:
			case <-ctx.Done():
			}
		}
	}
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
