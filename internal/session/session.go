// Package session is a live session: commands go in, events come out.
package session

import (
	"context"
	"errors"
	"strings"
	"sync"

	"tenon/event"
	"tenon/internal/journal"
)

// Parts are what a session is made of. The session closes Log and calls Release.
type Parts struct {
	Log *journal.Log
	// Screen may keep a prompt or a side question out, and can take its time.
	Screen func(context.Context, event.Prompt) error
	// Commands returns those that extensions add.
	Commands func() []Command
	// Unlisted returns a command that only its name can lead to.
	Unlisted func(name string) (Command, bool)
	// Admit completes or refuses a prompt. Run works on it once it is recorded.
	Admit func(event.Prompt) (event.Prompt, error)
	Run   func(context.Context, event.Prompt) (event.Result, error)
	// Handle carries out the commands that are not about turns, and returns what to tell their sender.
	Handle func(context.Context, event.Command) (string, error)
	// Questions is nil if there is nobody to ask.
	Questions *Questions
	Feed      *Feed
	// Jobs reports whether something that the model started still runs.
	Jobs func() bool
	// OneTurn says that the session is closed after its turn, so that a late message starts no other.
	OneTurn bool
	// Release ends whatever the parts keep running.
	Release func() error
}

// A Session does one piece of work at a time. Its methods are safe for concurrent use.
type Session struct {
	parts Parts
	// lifetime is done once the session is closing.
	lifetime context.Context
	end      context.CancelFunc
	working  sync.WaitGroup

	mu sync.Mutex
	// interrupt ends the work in hand. It is nil while there is none.
	interrupt context.CancelFunc
	// side is done when the side questions so far are to end, which endSide does.
	side    context.Context
	endSide context.CancelFunc
	// stirred is closed and replaced when work begins or ends.
	stirred chan struct{}

	turns turns
}

// turns folds how many there have been, and whether a message waits for the model.
type turns struct {
	mu      sync.Mutex
	last    int
	waiting bool
}

func (t *turns) apply(body event.Body) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch b := body.(type) {
	case event.Prompt:
		t.last, t.waiting = b.Turn, false
	case event.Steer:
		t.waiting = true
	case event.Heard:
		t.waiting = false
	}
}

func (t *turns) state() (last int, waiting bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last, t.waiting
}

// New returns an idle session.
func New(parts Parts) *Session {
	s := &Session{parts: parts, stirred: make(chan struct{})}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.side, s.endSide = context.WithCancel(s.lifetime)
	parts.Log.Fold(s.turns.apply)
	parts.Log.Fold(parts.Feed.apply)
	return s
}

// ID returns the session's id.
func (s *Session) ID() string { return s.parts.Log.ID }

// Events returns all so far.
func (s *Session) Events() []event.Event { return s.parts.Log.Events() }

// Last returns the number of the latest event.
func (s *Session) Last() int { return s.parts.Log.Last() }

// A Refusal is the error of a prompt that cannot be worked on. Nothing of it was recorded.
type Refusal struct{ error }

// ErrClosed is the error of a command that came too late, and had no effect.
var ErrClosed = errors.New("the session is closed")

var errBusy = errors.New("a turn is running; wait for its end or interrupt it")

// Send carries out a command, and returns what to tell its sender. It does not wait for the
// turn that a prompt starts. A prompt that comes during a turn steers that.
func (s *Session) Send(ctx context.Context, command event.Command) (string, error) {
	p, forModel := command.(event.Prompt)
	if btw, ok := command.(event.Btw); ok {
		p.Text, forModel = btw.Text, true
	}
	if forModel && s.lifetime.Err() == nil {
		if err := s.parts.Screen(ctx, p); err != nil {
			return "", err
		}
	}
	s.mu.Lock()
	if s.lifetime.Err() != nil {
		s.mu.Unlock()
		return "", ErrClosed
	}
	slow, err := s.accept(ctx, command)
	s.mu.Unlock()
	if slow == nil {
		return "", err
	}
	return slow()
}

// accept carries out a quick command, and returns a slow one to be run without the lock.
func (s *Session) accept(ctx context.Context, command event.Command) (slow func() (string, error), err error) {
	switch c := command.(type) {
	case event.Prompt:
		return nil, s.prompt(c)
	case event.Note:
		return nil, AddNote(s.parts.Log, c)
	case event.Answer:
		if s.parts.Questions == nil {
			return nil, errors.New("this session asks no questions")
		}
		return nil, s.parts.Questions.answer(c)
	case event.Interrupt:
		if s.interrupt != nil {
			s.interrupt()
		}
		s.endSide()
		s.side, s.endSide = context.WithCancel(s.lifetime)
		return nil, nil
	case event.Set:
		return s.beside(ctx, s.lifetime, c), nil
	case event.Btw, event.Run:
		return s.beside(ctx, s.side, c), nil
	}
	if s.interrupt != nil {
		return nil, errBusy
	}
	work := s.begin()
	return func() (string, error) {
		defer s.finish(work, nil)
		if own, ok := command.(event.Shell); ok {
			s.parts.Feed.running(own.Command)
			defer s.parts.Feed.running("")
		}
		return s.parts.Handle(work, command)
	}, nil
}

// beside returns a command that can run beside a turn, until either context is done. The caller holds s.mu.
func (s *Session) beside(ctx, until context.Context, command event.Command) func() (string, error) {
	s.working.Add(1)
	return func() (string, error) {
		defer s.working.Done()
		ctx, cancel := context.WithCancel(ctx)
		defer context.AfterFunc(until, cancel)()
		defer cancel()
		if r, ok := command.(event.Run); ok {
			return s.runCommand(ctx, r)
		}
		text, err := s.parts.Handle(ctx, command)
		if err != nil && until.Err() != nil {
			err = errors.New("interrupted")
		}
		return text, err
	}
}

func (s *Session) prompt(p event.Prompt) error {
	if strings.TrimSpace(p.Text) == "" && len(p.Files) == 0 {
		return Refusal{errors.New("the message is empty")}
	}
	p.Images = nil // they come from its files
	p, err := s.parts.Admit(p)
	switch {
	case err != nil:
		return Refusal{err}
	case s.interrupt != nil:
		return s.parts.Log.Append(event.Steer{Prompt: p})
	}
	return s.startTurn(p)
}

func (s *Session) startTurn(p event.Prompt) error {
	last, _ := s.turns.state()
	p.Turn = last + 1
	if err := s.parts.Log.Append(p); err != nil {
		return err
	}
	work := s.begin()
	go func() {
		result, err := s.parts.Run(work, p)
		if result.Session = s.ID(); err != nil {
			s.finish(work, event.Error{Message: err.Error()})
		} else {
			s.finish(work, result)
		}
	}()
	return nil
}

// begin marks the session busy. The caller holds s.mu, and later calls finish.
func (s *Session) begin() (work context.Context) {
	work, s.interrupt = context.WithCancel(s.lifetime)
	s.working.Add(1)
	s.stir()
	return work
}

// finish records the end of a turn, if it is one. Whoever sees that may send the next
// prompt at once. A message that came too late for the work starts a turn of its own,
// unless the work was interrupted.
func (s *Session) finish(work context.Context, end event.Body) {
	defer s.working.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	if end != nil {
		s.parts.Log.End(end)
	}
	_, waiting := s.turns.state()
	result, isResult := end.(event.Result)
	goOn := waiting && !s.parts.OneTurn && work.Err() == nil && (end == nil || isResult && result.Stopped == "")
	s.interrupt()
	s.interrupt = nil
	if s.stir(); goOn {
		_ = s.startTurn(event.Prompt{}) // if it cannot be recorded, the message goes on waiting
	}
}

func (s *Session) stir() {
	close(s.stirred)
	s.stirred = make(chan struct{})
}

// Busy reports whether work is in hand, and returns a channel that is closed when that changes.
func (s *Session) Busy() (busy bool, changed <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.interrupt != nil, s.stirred
}

// Retire has an idle session refuse all further commands, and reports whether it was idle.
func (s *Session) Retire() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.interrupt == nil {
		s.end()
	}
	return s.interrupt == nil
}

// Question returns the question that waits for an answer, or nil.
func (s *Session) Question() *event.Question { return s.parts.Questions.Open() }

// HasJobs reports whether closing the session would end something that the model started.
func (s *Session) HasJobs() bool { return s.parts.Jobs() }

// Close interrupts any work, and ends all that the session started.
func (s *Session) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.working.Wait()
	return errors.Join(s.parts.Release(), s.parts.Log.Close())
}
