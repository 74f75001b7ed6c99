package model

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
)

const imageNote = "[An image was left out here, because the model server does not accept it.]"

// imageNotes replaces images that the server refuses, which would otherwise fail
// every later request of the conversation.
type imageNotes struct {
	next  Model
	blind atomic.Bool // the model takes no images at all
	notes rewriter
}

func withImageNotes(next Model, blind bool) Model {
	m := &imageNotes{next: next, notes: rewriter{change: withoutImages}}
	m.blind.Store(blind)
	return m
}

func (m *imageNotes) Stream(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	if m.blind.Load() {
		m.notes.add(req.Messages)
	}
	for {
		reply, err := m.next.Stream(ctx, m.notes.apply(req), emit)
		failure, ok := errors.AsType[*Error](err)
		if !ok || !m.leaveOut(req.Messages, failure) {
			return reply, err
		}
		emit(Delta{Retry: &Retry{Reason: failure.cause() + "; sending a note in place of the image"}})
	}
}

// leaveOut gives up the images that may have caused a failure, and reports
// whether there were any.
func (m *imageNotes) leaveOut(messages []*Message, failure *Error) bool {
	last := max(len(messages)-1, 0)
	switch {
	case failure.Kind == NoImages:
		m.blind.Store(true)
		return m.notes.add(messages)
	case failure.Kind == BadImage: // the rest have passed before
		return m.notes.add(messages[last:]) || m.notes.add(messages)
	case failure.Kind == ManyImages, failure.Status == http.StatusRequestEntityTooLarge:
		// The old ones go first, or no later image would ever be seen.
		return m.notes.add(messages[:last]) || m.notes.add(messages)
	}
	return false
}

func withoutImages(m *Message) []Part {
	var parts []Part
	for i, p := range m.Parts {
		if len(p.Images) == 0 {
			continue
		}
		if parts == nil {
			parts = slices.Clone(m.Parts)
		}
		parts[i].Images = nil
		parts[i].Text = strings.TrimPrefix(p.Text+"\n"+imageNote, "\n")
	}
	return parts
}
