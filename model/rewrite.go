package model

import (
	"slices"
	"sync"

	"tenon/model/internal/memo"
)

// A rewriter swaps messages for changed copies. A message gets the same copy in
// every later request, which keeps the caches of adapters and providers valid.
type rewriter struct {
	// change returns the parts of the copy, or nil when the message can stay.
	change func(*Message) []Part

	mu     sync.Mutex
	copies memo.Table[*Message, *Message]
}

// add makes copies of those messages that need one, and reports whether any is new.
func (r *rewriter) add(messages []*Message) (added bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range messages {
		if _, ok := r.copies.Get(m); ok {
			continue
		}
		if parts := r.change(m); parts != nil {
			r.copies.Set(m, &Message{Role: m.Role, Parts: parts, Origin: m.Origin})
			added = true
		}
	}
	return added
}

// apply returns req with the copies in place of their originals.
func (r *rewriter) apply(req Request) Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.copies.Tick()
	req.Messages = slices.Clone(req.Messages)
	for i, m := range req.Messages {
		if changed, ok := r.copies.Get(m); ok {
			req.Messages[i] = changed
		}
	}
	return req
}
