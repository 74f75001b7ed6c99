// Package session is a live session: commands go in, events come out.
package session

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"sync"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/proof"
	"tenon/internal/workspace"
)

// Parts are what a session is made of. The session closes Log and calls Release.
type Parts struct {
	Log       *journal.Log
	Agent     *agent.Agent
	Evidence  *proof.Evidence
	Workspace *workspace.Workspace
	// Questions is nil if there is nobody to ask.
	Questions *Questions
	// Release ends whatever the parts keep running.
	Release func() error
}

// A Session runs one turn at a time. Its methods are safe for concurrent use.
type Session struct {
	parts Parts

	mu sync.Mutex
	// interrupt ends the running turn. It is nil between turns.
	interrupt context.CancelFunc
	turns     sync.WaitGroup
	lastTurn  int
}

// New returns an idle session.
func New(parts Parts) *Session {
	s := &Session{parts: parts}
	parts.Log.Fold(func(body event.Body) {
		if prompt, ok := body.(event.Prompt); ok { // appended only with mu held
			s.lastTurn = prompt.Turn
		}
	})
	return s
}

// ID returns the session's id.
func (s *Session) ID() string { return s.parts.Log.ID }

// Send carries out a command. It does not wait for the turn that a prompt starts.
func (s *Session) Send(command event.Command) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := command.(type) {
	case event.Prompt:
		return s.startTurn(c)
	case event.Answer:
		if s.parts.Questions == nil {
			return errors.New("this session asks no questions")
		}
		return s.parts.Questions.answer(c)
	case event.Interrupt:
		if s.interrupt != nil {
			s.interrupt()
		}
	}
	return nil
}

// Events yields the events numbered above after, until ctx is done or the session is closed.
func (s *Session) Events(ctx context.Context, after int) iter.Seq[event.Event] {
	return s.parts.Log.Follow(ctx, after)
}

// Close interrupts any turn, and ends all that the session started.
func (s *Session) Close() error {
	err := s.Send(event.Interrupt{})
	s.turns.Wait()
	return errors.Join(err, s.parts.Release(), s.parts.Log.Close())
}

func (s *Session) startTurn(prompt event.Prompt) error {
	if s.interrupt != nil {
		return errors.New("a turn is running; wait for its end or interrupt it")
	}
	prompt.Turn = s.lastTurn + 1
	if err := s.parts.Log.Append(prompt); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.interrupt = cancel
	s.turns.Go(func() {
		defer cancel()
		end := s.runTurn(ctx)
		// Whoever sees the end may send the next prompt at once.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.parts.Log.End(end)
		s.interrupt = nil
	})
	return nil
}

// runTurn returns the event that ends the turn.
func (s *Session) runTurn(ctx context.Context) event.Body {
	result, err := s.parts.Agent.Run(ctx)
	if err != nil {
		return event.Error{Message: err.Error()}
	}
	result.Session, result.Verified, result.Changed = s.ID(), s.parts.Evidence.Verified(), []string{}
	for _, path := range s.parts.Evidence.Changed() {
		if rel, err := filepath.Rel(s.parts.Workspace.Dir, path); err == nil && workspace.Within(s.parts.Workspace.Root, path) {
			path = filepath.ToSlash(rel)
		}
		result.Changed = append(result.Changed, path)
	}
	return result
}
