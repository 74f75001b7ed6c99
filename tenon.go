// Package tenon is a coding agent that proves its work. [Open] returns the same session that the
// command line runs, with the user's settings, policy, sandbox and journal. To make a harness of your
// own, give it your model, tools, guards and gates.
package tenon

import (
	"cmp"
	"context"
	"iter"
	"os"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/prompt"
	"tenon/internal/provider"
	"tenon/internal/session"
	"tenon/model"
	"tenon/tool"
)

// Options say which session to open. With none, it is a new one of the stock agent, in the current folder.
type Options struct {
	Dir string
	// Env stands in for the process's environment. TENON_HOME in it keeps the user's settings and sessions apart.
	Env []string
	// Settings are given as flags would give them, by key: "verify", "model", "max_steps" and so on.
	Settings map[string]string
	// Resume is the id of a session to take up.
	Resume string
	// Yes allows risky calls, and TrustProject what the project's own files ask for.
	Yes, TrustProject bool
	// Ask, if set, answers the questions that come up during [Session.Run]. Without it, a call that needs approval is denied.
	Ask func(event.Question) event.Answer

	// Model replaces the one that the settings choose. Window is how many tokens it takes, 128,000 unless set.
	Model  model.Model
	Window int
	// Instructions are added to the system prompt.
	Instructions string
	// Builtin, unless it is nil, names the stock tools that stay. Tools are added, and policy judges what they say they touch.
	Builtin []string
	Tools   []tool.Tool
	// Guards are asked after each reply's calls, and Gates before the verify command when the model wants to finish.
	Guards []agent.Guard
	Gates  []agent.Gate
}

// A Session is safe for concurrent use. It must be closed.
type Session struct {
	live *session.Session
	ask  func(event.Question) event.Answer
}

// Open starts or resumes a session.
func Open(ctx context.Context, o Options) (*Session, error) {
	options := app.Options{
		Dir: o.Dir, Env: o.Env, Flags: o.Settings, Resume: o.Resume, Yes: o.Yes, TrustProject: o.TrustProject, Unshared: true,
		Attended: func(string) bool { return o.Ask != nil }, Notify: func(string) {},
		Instructions: o.Instructions, Only: o.Builtin, Tools: o.Tools, Guards: o.Guards, Gates: o.Gates,
	}
	if o.Env == nil {
		options.Env = os.Environ()
	}
	if o.Model != nil {
		options.Connection = provider.Own(o.Model, cmp.Or(o.Settings["model"], "own"), cmp.Or(o.Window, 128_000))
	}
	live, _, err := app.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Session{live, o.Ask}, nil
}

// ID returns what [Options.Resume] and the command line take.
func (s *Session) ID() string { return s.live.ID() }

// Run does one task, and passes its events to each watcher. A task that is not finished is a
// result, not an error, and so is one that ctx has interrupted. Wait for one Run before the next.
func (s *Session) Run(ctx context.Context, task string, watchers ...func(event.Event)) (event.Result, error) {
	p, err := s.live.Expand(ctx, event.Prompt{Text: task, Files: prompt.Mentions(task)})
	if err != nil {
		return event.Result{}, err
	}
	return s.live.Do(ctx, p, s.live.Last(), func(e event.Event) {
		for _, watch := range watchers {
			watch(e)
		}
		if q, ok := e.Body.(event.Question); ok {
			answer := s.ask(q)
			answer.ID = q.ID
			if _, err := s.Send(ctx, answer); err != nil { // such as a scope that is not on offer
				_, _ = s.Send(ctx, event.Answer{ID: q.ID})
			}
		}
	})
}

// Send gives the session a command, such as [event.Undo], or an [event.Prompt] that steers the running turn. It returns what a user would be told.
func (s *Session) Send(ctx context.Context, command event.Command) (string, error) {
	return s.live.Send(ctx, command)
}

// Events yields the events numbered above after, and an [event.Live] with the reply so far, until ctx is done or the session is closed.
func (s *Session) Events(ctx context.Context, after int) iter.Seq[event.Event] {
	return s.live.Follow(ctx, after)
}

// Close interrupts any work, and ends all that the session started.
func (s *Session) Close() error { return s.live.Close() }
