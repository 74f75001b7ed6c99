package web

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/transcript"
)

// A request is what a page asks for. Each gets a reply with its ID.
type request struct {
	ID int `json:"id"`
	// Do is submit, run, answer, interrupt, mode, complete, earlier or view.
	Do     string       `json:"do"`
	Text   string       `json:"text"`
	Images []image      `json:"images"`
	Answer event.Answer `json:"answer"`
}

type image struct {
	// Type is a file's ending, such as png.
	Type string `json:"type"`
	Data []byte `json:"data"`
}

type reply struct {
	ID          int          `json:"id"`
	Error       string       `json:"error,omitempty"`
	Copy        string       `json:"copy,omitempty"`
	Theme       string       `json:"theme,omitempty"`
	Leave       bool         `json:"leave,omitempty"`
	Suggestions []suggestion `json:"suggestions,omitempty"`
}

// listen carries out requests in their order. What a page has sent is carried out even if the
// page then closes, as long as serving lasts.
func (t *tab) listen(ctx, serving context.Context, conn *websocket.Conn, post func(func())) *sync.WaitGroup {
	var queue chat.Queue
	for requests := new(sync.WaitGroup); ; {
		var r request
		if wsjson.Read(ctx, conn, &r) != nil {
			return requests
		}
		if work := func() { post(t.serve(serving, r)) }; r.Do == "complete" {
			requests.Go(work)
		} else {
			requests.Go(queue.Add(r.Do == "run" || r.Do == "submit" && !chat.IsMessage(r.Text), work))
		}
	}
}

// serve carries out a request, and returns the step that replies to it.
func (t *tab) serve(ctx context.Context, r request) (step func()) {
	answer := reply{ID: r.ID}
	change, err := t.carryOut(ctx, r, &answer)
	if t.drafts.keep(t.name, t.chat); err != nil {
		answer.Error = err.Error()
	}
	return func() {
		if t.next.Reply = &answer; err == nil && change != nil {
			change()
		}
	}
}

// carryOut returns what the tab's own goroutine is then to do, or nil.
func (t *tab) carryOut(ctx context.Context, r request, answer *reply) (change func(), err error) {
	switch r.Do {
	case "earlier":
		return func() { t.first = max(0, t.first-pageBlocks) }, nil
	case "view":
		return func() { t.view = r.Text }, nil
	}
	if t.Watch != "" {
		return nil, errors.New("this page only watches")
	}
	switch r.Do {
	case "answer":
		return nil, t.chat.Answer(ctx, r.Answer)
	case "interrupt":
		return nil, t.chat.Interrupt(ctx)
	case "mode":
		return nil, t.chat.CycleMode(ctx)
	case "complete":
		answer.Suggestions = t.files.suggest(ctx, t.chat, r.Text)
		return nil, nil
	case "submit", "run":
		outcome, err := t.submit(ctx, r)
		answer.Copy, answer.Theme, answer.Leave = outcome.Copy, outcome.Theme, outcome.Leave
		return func() {
			if outcome.Text != "" {
				t.transcript.Add(transcript.Block{Kind: transcript.Local, Text: outcome.Text, Detail: r.Text, Diff: outcome.Diff})
			}
		}, err
	}
	return nil, fmt.Errorf("there is no request %q", r.Do)
}

func (t *tab) submit(ctx context.Context, r request) (outcome chat.Outcome, err error) {
	if name, args, _ := strings.Cut(r.Text, " "); r.Do == "run" { // so a card cannot stand for a built-in command
		outcome.Text, err = t.chat.Send(ctx, event.Run{Name: name, Args: args})
		return outcome, err
	}
	if len(r.Images) > 0 && !chat.IsMessage(r.Text) {
		return outcome, errors.New("pictures go with a message, not with a command or a note; take them out first")
	}
	paths := make([]string, len(r.Images))
	for i, image := range r.Images {
		if paths[i], err = t.chat.TempFile(image.Type, image.Data); err != nil {
			return outcome, err
		}
	}
	return t.chat.Submit(ctx, r.Text, paths)
}
