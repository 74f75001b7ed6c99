package agent

import (
	"slices"
	"sync"

	"tenon/event"
	"tenon/model"
)

const outOfStep = "The user undid or redid earlier work, so the files may not be as this conversation has them. Read them again."

// A history folds a journal into the conversation, less the turns that were undone.
type history struct {
	mu  sync.Mutex
	now conversation

	// events are kept by turn, so that the conversation can be built anew without some.
	events []turnEvent
	turn   int
	hidden map[int]bool
}

type turnEvent struct {
	turn int
	body event.Body
}

func (h *history) apply(body event.Body) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch b := body.(type) {
	case event.Rewind:
		h.rewind(b)
		return
	case event.Prompt:
		h.turn = b.Turn
	case event.Result, event.Error:
		h.turn = 0 // what comes between turns belongs to none
	}
	if _, isNote := body.(event.Note); isNote { // it outlasts an undo of the turn that it came in
		h.events = append(h.events, turnEvent{0, body})
	} else {
		h.events = append(h.events, turnEvent{h.turn, body})
	}
	h.now.apply(body)
}

func (h *history) rewind(r event.Rewind) {
	if h.hidden == nil {
		h.hidden = map[int]bool{}
	}
	for _, turn := range r.Conversation {
		h.hidden[turn] = !r.Redo
	}
	if h.turn = 0; !slices.Equal(r.Files, r.Conversation) {
		h.events = append(h.events, turnEvent{0, event.Notice{Text: outOfStep}})
	}
	h.now = conversation{}
	for _, e := range h.events {
		if !h.hidden[e.turn] {
			h.now.apply(e.body)
		}
	}
}

func (h *history) messages() []*model.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.now.messages()
}

// steered reports whether a message of the user's waits.
func (h *history) steered() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.now.steers) > 0
}

// snapshot returns the conversation as it is, which later events do not change.
func (h *history) snapshot() conversation {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.now.with()
}
