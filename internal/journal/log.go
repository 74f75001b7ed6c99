// Package journal stores sessions: for each, an append-only log of events and
// the large things that they refer to.
package journal

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"tenon/event"
)

// A Log is an open session's journal. One process holds it at a time.
type Log struct {
	ID string
	// Dir is the folder in which the session was started.
	Dir   string
	Blobs Blobs
	// Redact, if set before the first Append, rewrites each event on its way in.
	Redact func(event.Body) event.Body
	// DropIfUnused has Close delete a session that never got a prompt or a note, so that it does not
	// become its folder's latest.
	DropIfUnused bool

	lock *flock.Flock
	file *os.File

	mu     sync.Mutex
	events []event.Event
	folds  []*func(event.Body)
	// worked is when the session last had a turn, or zero if it has had one since it was opened.
	worked time.Time
	// torn is set while the file does not end with a line break.
	torn bool
	// grown is closed and replaced when an event arrives, and nil once the log is closed.
	grown chan struct{}
}

// Append writes an event, then applies it to the folds and publishes it. The
// event survives a kill of the process as soon as Append returns.
func (l *Log) Append(body event.Body) error { return l.append(body, time.Now()) }

func (l *Log) append(body event.Body, at time.Time) error {
	if l.Redact != nil {
		body = l.Redact(body)
	}
	body, err := l.Blobs.storeImages(body)
	if err != nil {
		return fmt.Errorf("cannot save the session: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.next(body, at)
	if err := l.write(e); err != nil {
		return fmt.Errorf("cannot save the session: %w", err)
	}
	if _, isPrompt := body.(event.Prompt); isPrompt {
		l.worked = time.Time{}
	}
	l.publish(e)
	return nil
}

// End appends the last event of a turn and syncs the file. Followers wait for
// that event, so if it cannot be written they are given an Error in its place.
func (l *Log) End(body event.Body) {
	if err := l.Append(body); err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.publish(l.next(event.Error{Message: err.Error()}, time.Now()))
		return
	}
	_ = l.file.Sync() // only narrows what a power cut can take; some file systems refuse it
}

func (l *Log) next(body event.Body, at time.Time) event.Event {
	return event.Event{Seq: l.last() + 1, Time: at.Truncate(time.Millisecond), Body: body}
}

func (l *Log) write(e event.Event) error {
	line, err := e.MarshalJSON()
	if err != nil {
		return err
	}
	if l.torn {
		line = append([]byte{'\n'}, line...)
	}
	_, err = l.file.Write(append(line, '\n'))
	l.torn = err != nil
	return err
}

func (l *Log) publish(e event.Event) {
	if l.grown == nil {
		return
	}
	l.events = append(l.events, e)
	for _, apply := range l.folds {
		(*apply)(e.Body)
	}
	close(l.grown)
	l.grown = make(chan struct{})
}

// Fold calls apply with every event so far and with each later one, in order and
// before Append returns. Apply must not use the log. Stop ends that.
func (l *Log) Fold(apply func(event.Body)) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.events {
		apply(e.Body)
	}
	l.folds = append(l.folds, &apply)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.folds = slices.DeleteFunc(l.folds, func(f *func(event.Body)) bool { return f == &apply })
	}
}

// Events returns the events so far, which the caller must not change.
func (l *Log) Events() []event.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.events)
}

// Last returns the number of the latest event.
func (l *Log) Last() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last()
}

func (l *Log) last() int {
	if len(l.events) == 0 {
		return 0
	}
	return l.events[len(l.events)-1].Seq
}

// After returns the events numbered above after, and a channel that is closed when there
// are more. That is nil once the log is closed.
func (l *Log) After(after int) (events []event.Event, grown <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	first, _ := slices.BinarySearchFunc(l.events, after+1, func(e event.Event, seq int) int { return e.Seq - seq })
	return slices.Clip(l.events[first:]), l.grown
}

// Follow yields the events numbered above after, waiting for new ones until ctx
// is done or the log is closed. A slow follower loses nothing and holds nobody up.
func (l *Log) Follow(ctx context.Context, after int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for {
			events, grown := l.After(after)
			for _, e := range events {
				if after = e.Seq; !yield(e) {
					return
				}
			}
			if grown == nil {
				return
			}
			select {
			case <-grown:
			case <-ctx.Done():
				return
			}
		}
	}
}

// Close ends all followers and lets another process open the session.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grown == nil {
		return nil
	}
	close(l.grown)
	l.grown = nil
	// An undo or a note must not make an old session its folder's latest. The zero time changes nothing.
	_ = os.Chtimes(l.file.Name(), time.Time{}, l.worked)
	err := errors.Join(l.file.Close(), l.lock.Unlock())
	if l.DropIfUnused && !slices.ContainsFunc(l.events, isUse) {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(l.file.Name())))
	}
	return err
}

func isUse(e event.Event) bool {
	switch e.Body.(type) {
	case event.Prompt, event.Note, event.Shell:
		return true
	}
	return false
}
