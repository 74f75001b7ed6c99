package acp

import (
	"context"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"tenon/event"
	"tenon/internal/chat"
)

// A thread is one session that the editor has open. It shows every turn, whoever began it.
type thread struct {
	agent *agent
	id    sdk.SessionId
	chat  *chat.Chat
	// open is done once the thread is closed.
	open   context.Context
	cancel context.CancelFunc
	// prompting is held while a prompt is in hand.
	prompting sync.Mutex

	mu   sync.Mutex
	view view
	// seen is the number of the last event that was shown, and changed is closed and replaced after each update.
	seen    int
	changed chan struct{}
	// ending is the Result or Error of the last turn, or nil if it has neither.
	ending event.Body
	// expected says that the next message is the editor's own.
	expected bool
	// asked is the id of the question that the editor has, and withdraw takes that back.
	asked    string
	withdraw context.CancelFunc
}

func newThread(a *agent, id sdk.SessionId, c *chat.Chat) *thread {
	t := &thread{agent: a, id: id, chat: c, changed: make(chan struct{}), withdraw: func() {}}
	t.open, t.cancel = context.WithCancel(a.serving)
	t.view = newView(c.Status(), t.send)
	return t
}

func (t *thread) close() {
	t.cancel()
	_ = t.chat.Close() // at worst a temporary file stays
}

// send fails only if the editor has left.
func (t *thread) send(update sdk.SessionUpdate) {
	_ = t.agent.conn.SessionUpdate(t.open, sdk.SessionNotification{SessionId: t.id, Update: update})
}

// catchUp takes in the past, and shows it as it stands now.
func (t *thread) catchUp(replay bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for u := (chat.Update{}); !u.Recap && t.open.Err() == nil; {
		u, _ = t.chat.Next(t.open)
		for _, e := range u.Events {
			t.take(e)
		}
	}
	if !replay {
		t.view.send = func(sdk.SessionUpdate) {}
	}
	t.view.flush()
	t.view.send = t.send
}

func (t *thread) follow() {
	t.update(nil)
	for u, err := t.chat.Next(t.open); err == nil; u, err = t.chat.Next(t.open) {
		t.update(u.Events)
	}
}

func (t *thread) update(events []event.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range events {
		t.take(e)
		t.view.show(e.Body)
	}
	t.view.showMode(t.chat.Status().Mode)
	t.ask(t.view.Question)
	close(t.changed)
	t.changed = make(chan struct{})
}

func (t *thread) take(e event.Event) {
	t.view.Apply(e)
	t.seen = max(t.seen, e.Seq)
	switch b := e.Body.(type) {
	case event.Prompt:
		t.ending = nil
		t.claim(b)
	case event.Steer:
		t.claim(b.Prompt)
	case event.Result, event.Error:
		t.ending = b
	}
}

// claim keeps the editor's own message from being shown twice.
func (t *thread) claim(p event.Prompt) {
	if t.expected && (p.Text != "" || len(p.Files) > 0) {
		t.expected, t.view.own = false, append(t.view.own, p.Text)
	}
}

// shown returns once the editor has all that the chat has.
func (t *thread) shown() {
	last := t.chat.Last()
	t.await(func() bool { return t.seen >= last })
}

// await returns once done, which is called with t.mu held, is true, or the thread is closed.
func (t *thread) await(done func() bool) {
	for t.open.Err() == nil {
		t.mu.Lock()
		finished, changed := done(), t.changed
		t.mu.Unlock()
		if finished {
			return
		}
		select {
		case <-changed:
		case <-t.open.Done():
		}
	}
}
