package model

import "context"

// Harden wraps an adapter for e in all that does not depend on the wire format:
// the limit on concurrent requests, retries, stand-ins for images and tools that
// the server refuses, and the repair of replies.
//
// A reply of the result can go into the history as it is. Its calls have names,
// ids that are new to the conversation and arguments that are a JSON object, no
// text in it is blank, and its usage is never zero.
func Harden(adapter Model, e Endpoint) Model {
	m := withLimit(adapter, e)
	m = withRetry(m, e.Local)
	m = withImageNotes(m, e.NoImages)
	m = withTextTools(m, e)
	return withRepair(m)
}

// Func is a Model made of one function.
type Func func(ctx context.Context, req Request, emit func(Delta)) (Reply, error)

// Stream calls f.
func (f Func) Stream(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	return f(ctx, req, emit)
}
