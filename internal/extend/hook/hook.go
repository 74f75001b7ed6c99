// Package hook lets the user's scripts and plugins look in on a session at set moments.
package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tenon/event"
	"tenon/internal/clip"
)

// An Event is a kind of moment.
type Event string

// The events.
const (
	SessionStart     Event = "SessionStart"
	UserPromptSubmit Event = "UserPromptSubmit"
	PreModel         Event = "PreModel"
	PostModel        Event = "PostModel"
	PreToolUse       Event = "PreToolUse"
	PostToolUse      Event = "PostToolUse"
	PreCompact       Event = "PreCompact"
	Stop             Event = "Stop"
	SessionEnd       Event = "SessionEnd"
)

// Events lists them in the order in which they come.
func Events() []Event {
	return []Event{SessionStart, UserPromptSubmit, PreModel, PostModel, PreToolUse, PostToolUse, PreCompact, Stop, SessionEnd}
}

// guards reports whether a handler that fails must be taken to block.
func (e Event) guards() bool {
	return e == UserPromptSubmit || e == PreModel || e == PreToolUse || e == Stop
}

// maxReplyBytes bounds what one handler can tell the model.
const maxReplyBytes = 10_000

// A Moment is what a handler is told.
type Moment struct {
	Event Event
	// Subject is what a matcher is held against: a tool's name, why a session starts (startup
	// or resume), or why it is summarised (manual or auto).
	Subject string
	// Input is a call's arguments, and Output its result.
	Input  map[string]any
	Output event.Output
	// Text is the user's prompt, or the model's reply.
	Text string
	// Again says that a handler has sent the model back to work in this turn.
	Again bool
	// Writes says that no other call runs, and that what the handler changes is to be recorded.
	Writes bool
	// like is that of the view that Input is.
	like string
}

// A Reply is a handler's answer. The zero Reply lets things go on.
type Reply struct {
	// Block is the reason against what is about to happen. Stop ends the turn, for its reason.
	Block, Stop string
	// Ask puts a call to the user, for its reason, and Allow spares them the question.
	Ask   string
	Allow bool
	// Input has the arguments of a call that are to change.
	Input map[string]any
	// Context is for the model, and Message for the user.
	Context, Message string
	// failed marks the Block of a handler that gave no answer.
	failed bool
}

// A Handler answers one kind of moment. Run is called from several goroutines.
type Handler struct {
	Event Event
	// Name says where it comes from.
	Name string
	// Matches, if set, chooses among the subjects.
	Matches func(subject string) bool
	Run     func(ctx context.Context, m Moment) (Reply, error)
	// Async says that the moment does not wait for it, so only Context and Message of its reply count.
	Async bool
}

// A Set is the hooks of one session.
type Set struct {
	// Handlers returns the present ones, in the order in which they run.
	Handlers func() []Handler
	Record   func(event.Body) error
	// Resumed says that the session has a past.
	Resumed bool
	// OneTurn says that the session ends with its turn, and so has to wait for Async handlers in any case.
	OneTurn bool
	// Dir and Home are where the paths of calls start.
	Dir, Home string

	mu      sync.Mutex
	started bool
	// context waits for the next request, and stop for the loop to look.
	context []string
	stop    string
	// rejections counts how often the turn has been sent back.
	rejections int
	// running has the Async handlers at work, by the channel that each closes at its end.
	running map[chan struct{}]context.CancelFunc
}

func (s *Set) matching(e Event, subject string) []Handler {
	return slices.DeleteFunc(slices.Clone(s.Handlers()), func(h Handler) bool { return h.Event != e || !h.matchesTool(subject) })
}

// fire runs the handlers one after another, each on the arguments that the last has left, until one blocks.
func (s *Set) fire(ctx context.Context, m Moment) (all Reply) {
	for _, h := range s.matching(m.Event, m.Subject) {
		views, allowed := s.views(m.Subject, m.Input), 0
		for _, v := range views {
			if !h.matchesTool(v.like) && !h.Matches(m.Subject) {
				continue
			}
			shown := m
			shown.Input, shown.like = v.fields, v.like
			if h.Async {
				s.start(ctx, h, shown)
				continue
			}
			r := s.run(ctx, h, shown)
			if r.Input != nil {
				// What was allowed is not what would now run.
				m.Input = v.changed(m.Input, r.Input)
				all.Input, all.Allow = m.Input, false
			}
			all.Ask, all.Context = join(all.Ask, r.Ask), join(all.Context, r.Context)
			if all.Block, all.Stop, all.failed = r.Block, r.Stop, r.failed; all.Block != "" || all.Stop != "" {
				return all
			} else if r.Allow {
				allowed++
			}
		}
		all.Allow = all.Allow || allowed == len(views)
	}
	return all
}

func (s *Set) run(ctx context.Context, h Handler, m Moment) Reply {
	r, err := h.Run(ctx, m)
	if err != nil {
		if r = (Reply{Message: fmt.Sprintf("the %s hook %s failed: %v", m.Event, h.Name, err)}); m.Event.guards() {
			r.Block, r.failed = r.Message, true
		}
	}
	for _, text := range []*string{&r.Block, &r.Stop, &r.Ask, &r.Context, &r.Message} {
		*text = strings.TrimSpace(clip.Output([]byte(*text), maxReplyBytes, false))
	}
	if r.Message != "" && ctx.Err() == nil {
		_ = s.Record(event.Warning{Message: r.Message}) // if this fails, so does the next event, which ends the turn
	}
	return r
}

// join leaves out a text that only repeats the one before, as a handler may give for each part of a call.
func join(texts ...string) string {
	return strings.Join(slices.Compact(slices.DeleteFunc(texts, func(text string) bool { return text == "" })), "\n")
}

// keep holds what a reply has for the loop.
func (s *Set) keep(context, stop string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.context, s.stop = append(s.context, context), join(s.stop, stop)
}
