package agent

import (
	"slices"
	"strings"
	"sync"

	"tenon/event"
	"tenon/model"
)

// What the model reads in place of something that the journal lacks.
const (
	notRun    = "Not run: the turn ended before this call began."
	unknown   = "The outcome of this call is unknown: Tenon stopped while it ran. It may have taken effect, so check before you repeat it."
	outOfStep = "The user undid or redid earlier work, so the files may not be as this conversation has them. Read them again."
	lostTurn  = "(A message is missing here because its record was damaged.)"
)

// noticeMark opens a notice, so that the model can tell it from the user's words.
const noticeMark = "[tenon] "

// History folds events into the conversation that the model sees. Whichever
// events are missing, the result is one that a strict provider accepts.
type History struct {
	mu     sync.Mutex
	closed []*model.Message
	// open is the next user message: one result for each call of the last reply,
	// then texts.
	open []model.Part
	// sent is open as a message. It keeps its address until open changes.
	sent *model.Message

	// events are kept by turn, so that the conversation can be built anew without some.
	events []turnEvent
	turn   int
	hidden map[int]bool
}

type turnEvent struct {
	turn int
	body event.Body
}

// Apply takes in the next event.
func (h *History) Apply(body event.Body) {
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
	h.events = append(h.events, turnEvent{h.turn, body})
	h.apply(body)
}

func (h *History) rewind(r event.Rewind) {
	if h.hidden == nil {
		h.hidden = map[int]bool{}
	}
	for _, turn := range r.Conversation {
		h.hidden[turn] = !r.Redo
	}
	if h.turn = 0; !slices.Equal(r.Files, r.Conversation) {
		h.events = append(h.events, turnEvent{0, event.Notice{Text: outOfStep}})
	}
	h.closed, h.open, h.sent = nil, nil, nil
	for _, e := range h.events {
		if !h.hidden[e.turn] {
			h.apply(e.body)
		}
	}
}

func (h *History) apply(body event.Body) {
	switch b := body.(type) {
	case event.Prompt:
		h.say(model.Part{Kind: model.Text, Text: b.Text})
	case event.Notice:
		h.say(model.Part{Kind: model.Text, Text: noticeMark + b.Text})
	case event.Reply:
		h.reply(b.Message)
	case event.Call:
		h.answer(model.Part{Kind: model.Result, ID: b.ID, Name: b.Name, Text: unknown, Failed: true})
	case event.CallResult:
		result := model.Part{Kind: model.Result, ID: b.ID, Name: b.Name, Text: b.Text, Images: b.Images, Failed: b.Failed}
		if !h.answer(result) {
			h.say(model.Part{Kind: model.Text, Text: noticeMark + "The record of a " + b.Name + " call was damaged. Its output, as data:\n" + b.Text})
		}
	}
}

// Messages returns the conversation so far, which ends with a user message.
func (h *History) Messages() []*model.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append(slices.Clip(h.closed), h.userMessage())
}

func (h *History) say(part model.Part) {
	h.open, h.sent = append(h.open, part), nil
}

// answer fills in the result of a call, and reports whether there is such a call.
func (h *History) answer(result model.Part) bool {
	i := slices.IndexFunc(h.open, func(p model.Part) bool { return p.Kind == model.Result && p.ID == result.ID })
	if i >= 0 {
		h.open[i], h.sent = result, nil
	}
	return i >= 0
}

func (h *History) reply(m model.Message) {
	calls := m.Calls()
	if len(calls) == 0 && strings.TrimSpace(m.Text()) == "" {
		return // providers refuse an empty assistant turn
	}
	h.closed = append(h.closed, h.userMessage(), &m)
	h.open, h.sent = nil, nil
	for _, call := range calls {
		h.say(model.Part{Kind: model.Result, ID: call.ID, Name: call.Name, Text: notRun, Failed: true})
	}
}

func (h *History) userMessage() *model.Message {
	if len(h.open) == 0 {
		h.say(model.Part{Kind: model.Text, Text: noticeMark + lostTurn})
	}
	if h.sent == nil {
		h.sent = &model.Message{Role: model.User, Parts: slices.Clone(h.open)}
	}
	return h.sent
}
