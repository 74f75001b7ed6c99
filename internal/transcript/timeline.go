package transcript

import (
	"cmp"
	"fmt"
	"time"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/model"
)

// A Timeline is where a session's time and tokens went.
type Timeline struct {
	Turns []Turn
	// calls are those that are open, and asked is the title of the last question.
	calls map[string]event.Event
	asked string
}

// A Turn is the work on one message.
type Turn struct {
	Number int
	Title  string
	Began  time.Time
	Spans  []Span
	steps  int
}

// A Span is a request to the model, which has a Step from 1, or else a call or a verify run.
type Span struct {
	Step   int
	Label  string
	Began  time.Time
	Took   time.Duration
	Usage  model.Usage
	Failed bool
}

// Apply takes in the next event.
func (t *Timeline) Apply(e event.Event) {
	if p, ok := e.Body.(event.Prompt); ok {
		t.Turns, t.calls = append(t.Turns, Turn{Number: p.Turn, Title: clip.Line(p.Text, 100), Began: e.Time}), nil
	} else if len(t.Turns) == 0 {
		return
	}
	turn := &t.Turns[len(t.Turns)-1]
	add := func(s Span) {
		s.Took = e.Time.Sub(s.Began)
		turn.Spans = append(turn.Spans, s)
	}
	switch b := e.Body.(type) {
	case event.Reply:
		turn.steps++
		add(Span{Step: turn.steps, Label: "model", Began: cmp.Or(b.Started, e.Time), Usage: b.Usage})
	case event.Call:
		if t.calls == nil {
			t.calls = map[string]event.Event{}
		}
		t.calls[b.ID] = e
	case event.Question:
		t.asked = b.Title
	case event.Answer: // the wait for the user is no part of a call's time
		for id, began := range t.calls {
			if call, _ := began.Body.(event.Call); call.Title == t.asked {
				t.calls[id] = event.Event{Time: e.Time, Body: call}
			}
		}
	case event.CallResult:
		if call, ok := t.calls[b.ID].Body.(event.Call); ok {
			add(Span{Label: b.Name + " " + clip.Line(call.Title, 60), Began: t.calls[b.ID].Time, Failed: b.Failed})
			delete(t.calls, b.ID)
		}
	case event.Receipt:
		if !b.Reused {
			add(Span{Label: fmt.Sprint("verify: exit ", b.Exit), Began: e.Time.Add(-time.Duration(b.DurationMS) * time.Millisecond), Failed: !b.Passed()})
		}
	}
}

// Spent says what a step's tokens were, as in "12k in (9k cached), 80 out".
func (s Span) Spent() string {
	return fmt.Sprintf("%s in (%s cached), %s out", Tokens(s.Usage.Prompt()), Tokens(s.Usage.CacheRead), Tokens(s.Usage.Output))
}
