// Package agent is the loop that takes a model from a prompt to an end. It knows
// no storage and no screen: all that it does, it says in events.
package agent

import (
	"context"
	"sync/atomic"
	"time"

	"tenon/event"
	"tenon/model"
)

// An Agent runs the turns of one session.
type Agent struct {
	System string
	// Record stores an event and passes it to Apply before it returns. It is called
	// from several goroutines.
	Record func(event.Body) error
	// Stream, if set, is told of a reply while it arrives.
	Stream func(model.Delta)
	// CacheKey tells providers which requests belong together.
	CacheKey string

	rig     atomic.Pointer[Rig]
	history history
	meter   meter
	// standIn is used in place of the model with the id down, until back.
	standIn Model
	down    string
	back    time.Time
	// refused has, by model, the size of the last request that its provider found too long.
	refused map[string]int
}

// A Rig is what an agent works with. It never changes, but another can take its place at any time.
type Rig struct {
	Model Model
	// Fallback, if set, gives the model to use while Model is down, and Summarizer the
	// one that writes summaries in its place.
	Fallback, Summarizer func(context.Context) (Model, error)

	Tools  Toolbox
	Guards []Guard
	Gates  []Gate
	// Watcher may be nil.
	Watcher Watcher
	Budget  Budget
	// NoMask and NoSummary switch a stage of context keeping off.
	NoMask, NoSummary bool
}

// Fit gives the agent a rig, which it uses from its next request or call on.
func (a *Agent) Fit(r Rig) { a.rig.Store(&r) }

// Rig returns the present rig.
func (a *Agent) Rig() *Rig { return a.rig.Load() }

// Apply takes in the next event of the session.
func (a *Agent) Apply(body event.Body) {
	a.history.apply(body)
	a.meter.apply(body)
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
	// Name is that of the tool which the call reaches.
	Name, Title string
	// Parallel steps may run beside each other.
	Parallel bool
	Run      func(context.Context) event.Output
}

// A Guard is asked after the calls of each reply.
type Guard interface {
	Check(ctx context.Context) (Verdict, error)
}

// A Gate is asked when the model wants to finish.
type Gate interface {
	// Judge is given the model's final text.
	Judge(ctx context.Context, text string) (Verdict, error)
}

// GateFunc makes a Gate of a function.
type GateFunc func(ctx context.Context, text string) (Verdict, error)

// Judge implements Gate.
func (f GateFunc) Judge(ctx context.Context, text string) (Verdict, error) { return f(ctx, text) }

// A Watcher is asked at the points of the loop that have no guard or gate.
type Watcher interface {
	At(ctx context.Context, point Point, text string) Verdict
}

// A Point is a place in the loop.
type Point int

// The points, with the text that a watcher is given and what its verdict does.
const (
	BeforeRequest Point = iota // none; a notice goes along with the request
	AfterReply                 // the reply; a notice takes the place of its calls, or of its finish
	BeforeSummary              // "manual" or "auto"; the verdict counts for nothing
)

// A Verdict is the answer of a guard or a gate. The zero Verdict passes.
type Verdict struct {
	// Notice goes to the model. From a gate, it sends the model back to work.
	Notice event.Notice
	// Stuck ends the turn early, for this reason.
	Stuck string
	// Unproven lets the turn end, but not as finished.
	Unproven bool
}
