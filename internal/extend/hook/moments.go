package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/session"
)

// maxRejections keeps a Stop hook that is never content from holding a turn for ever.
const maxRejections = 5

// Screen is asked before a prompt is recorded. The first one starts the session.
func (s *Set) Screen(ctx context.Context, p event.Prompt) error {
	s.mu.Lock()
	started := s.started
	s.started = true
	s.mu.Unlock()
	if !started {
		s.keep(s.fire(ctx, Moment{Event: SessionStart, Subject: map[bool]string{false: "startup", true: "resume"}[s.Resumed]}).Context, "")
	}
	r := s.fire(ctx, Moment{Event: UserPromptSubmit, Text: p.Text})
	if why := cmp.Or(r.Block, r.Stop); why != "" {
		return errors.New("a hook has blocked the message: " + why)
	}
	s.keep(r.Context, "")
	return nil
}

// End is called as the session closes.
func (s *Set) End(ctx context.Context) {
	s.mu.Lock()
	started := s.started
	s.mu.Unlock()
	if started {
		s.fire(ctx, Moment{Event: SessionEnd, Subject: "other"})
	}
	s.Wait(ctx)
}

// Apply takes in the next event.
func (s *Set) Apply(body event.Body) {
	if _, ok := body.(event.Prompt); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.rejections, s.stop = 0, ""
	}
}

// At implements agent.Watcher.
func (s *Set) At(ctx context.Context, point agent.Point, text string) (v agent.Verdict) {
	switch point {
	case agent.BeforeSummary:
		s.fire(ctx, Moment{Event: PreCompact, Subject: text})
		return v
	case agent.AfterReply:
		r := s.fire(ctx, Moment{Event: PostModel, Text: text})
		s.keep(r.Context, "")
		return s.reject(r)
	}
	r := s.fire(ctx, Moment{Event: PreModel})
	s.mu.Lock()
	defer s.mu.Unlock()
	v = agent.Verdict{Stuck: join(s.stop, r.Stop, r.Block), Notice: event.Notice{Source: "hook", Text: join(append(s.context, r.Context)...)}}
	s.context, s.stop = nil, ""
	return v
}

// Judge implements agent.Gate. To go on would not mend a handler that fails, so that ends the turn.
func (s *Set) Judge(ctx context.Context, text string) (agent.Verdict, error) {
	s.mu.Lock()
	again := s.rejections > 0
	s.mu.Unlock()
	r := s.fire(ctx, Moment{Event: Stop, Text: text, Again: again, Writes: true})
	if s.OneTurn { // what they change must be there for the verify command
		s.Wait(ctx)
	}
	if r.failed {
		return agent.Verdict{Stuck: r.Block}, ctx.Err()
	}
	return s.reject(r), nil
}

func (s *Set) reject(r Reply) agent.Verdict {
	if r.Stop != "" || r.Block == "" {
		return agent.Verdict{Stuck: r.Stop}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rejections++; s.rejections > maxRejections {
		return agent.Verdict{Stuck: fmt.Sprintf("hooks have sent the model back %d times: %s", maxRejections, r.Block)}
	}
	return agent.Verdict{Notice: event.Notice{Source: "hook", Text: r.Block}}
}

// Wants implements session.Hooks.
func (s *Set) Wants(name string) bool {
	return len(s.matching(PreToolUse, name))+len(s.matching(PostToolUse, name)) > 0
}

// Before implements session.Hooks.
func (s *Set) Before(ctx context.Context, name, args string) session.Ruling {
	r := s.fire(ctx, Moment{Event: PreToolUse, Subject: name, Input: fields(args)})
	s.keep(r.Context, r.Stop)
	ruling := session.Ruling{Block: cmp.Or(r.Block, r.Stop), Ask: r.Ask, Allow: r.Allow}
	if r.Input != nil {
		changed, _ := json.Marshal(r.Input) // it has come from JSON
		ruling.Args = string(changed)
	}
	return ruling
}

// After implements session.Hooks.
func (s *Set) After(ctx context.Context, name, args string, output event.Output, writes bool) (addition string) {
	r := s.fire(ctx, Moment{Event: PostToolUse, Subject: name, Input: fields(args), Output: output, Writes: writes})
	s.keep("", r.Stop)
	return join(r.Block, r.Context)
}

// fields reads arguments that a tool has accepted.
func fields(args string) map[string]any {
	all := map[string]any{}
	_ = json.Unmarshal([]byte(args), &all)
	return all
}
