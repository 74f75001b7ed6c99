// Package agent is the loop that takes a model from a prompt to an end. It knows
// no storage and no screen: all that it does, it says in events.
package agent

import (
	"context"

	"tenon/event"
	"tenon/model"
)

// An Agent runs the turns of one session.
type Agent struct {
	Model model.Model
	// Price is first called after a reply, as finding it can take a while.
	Price  func() (price model.Price, known bool)
	System string
	Tools  Toolbox
	Gates  []Gate
	Budget Budget
	// Record stores an event and applies it to History before it returns. It is
	// called from several goroutines.
	Record  func(event.Body) error
	History *History
	// CacheKey tells providers which requests belong together.
	CacheKey string
}

// A Toolbox is the one path that every call takes.
type Toolbox interface {
	Specs() []model.ToolSpec
	// Plan makes a call ready and changes nothing. A call that cannot or may not
	// run becomes a step that says why.
	Plan(call model.Part) Step
}

// A Step is a planned call.
type Step struct {
	Title string
	// Parallel steps may run beside each other.
	Parallel bool
	Run      func(context.Context) event.Output
}

// A Gate is asked when the model wants to finish.
type Gate interface {
	// Judge is given the model's final text.
	Judge(ctx context.Context, text string) (Verdict, error)
}

// A Verdict is a gate's answer. The zero Verdict passes.
type Verdict struct {
	// Reject sends the model back to work.
	Reject event.Notice
	// Stuck ends the turn early, for this reason.
	Stuck string
	// Unproven lets the turn end, but not as finished.
	Unproven bool
}
