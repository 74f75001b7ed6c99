// Package session is a live session: commands go in, events come out.
package session

import (
	"context"
	"errors"
	"iter"
	"sync"

	"tenon/event"
	"tenon/internal/journal"
)

// Parts are what a session is made of. The session closes Log and calls Release.
type Parts struct {
	Log *journal.Log
	// Admit completes or refuses a prompt. Run works on it once it is recorded, as agent.Agent does.
	Admit func(event.Prompt) (event.Prompt, error)
	Run   func(context.Context, event.Prompt) (event.Result, error)
	// Conclude fills in the rest of a result.
	Conclude []func(*event.Result)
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
	prompt, err := s.parts.Admit(prompt)
	if err != nil {
		return Refusal{err}
	}
	prompt.Turn = s.lastTurn + 1
	if err := s.parts.Log.Append(prompt); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.interrupt = cancel
	s.turns.Go(func() {
		defer cancel()
		end := s.runTurn(ctx, prompt)
		// Whoever sees the end may send the next prompt at once.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.parts.Log.End(end)
		s.interrupt = nil
	})
	return nil
}

// runTurn returns the event that ends the turn.
func (s *Session) runTurn(ctx context.Context, prompt event.Prompt) event.Body {
	result, err := s.parts.Run(ctx, prompt)
	if err != nil {
		return event.Error{Message: err.Error()}
	}
	result.Session = s.ID()
	for _, conclude := range s.parts.Conclude {
		conclude(&result)
	}
	return result
}

// A Refusal is the error of a prompt that cannot be worked on. Nothing of it was recorded.
type Refusal struct{ error }

// Do sends a prompt, passes the events numbered above after to watch, and returns the end of
// the turn. When ctx is done it interrupts the turn, and still waits for that end.
func (s *Session) Do(ctx context.Context, prompt event.Prompt, after int, watch func(event.Event)) (event.Result, error) {
	if err := s.Send(prompt); err != nil {
		return event.Result{}, err
	}
	defer context.AfterFunc(ctx, func() { _ = s.Send(event.Interrupt{}) })()
	for e := range s.Events(context.WithoutCancel(ctx), after) {
		watch(e)
		switch b := e.Body.(type) {
		case event.Result:
			return b, nil
		case event.Error:
			return event.Result{}, b
		}
	}
	return event.Result{}, errors.New("the session was closed")
}
