package model

import (
	"context"
	"sync"
)

// hostSlots maps a server's address to a channel that holds one value for each
// request in flight. The first endpoint on a server sets its size.
var hostSlots sync.Map

// withLimit makes requests wait their turn among all that the process sends to
// e's server.
func withLimit(next Model, e Endpoint) Model {
	if e.MaxConcurrent <= 0 {
		return next
	}
	shared, _ := hostSlots.LoadOrStore(e.Address(), make(chan struct{}, e.MaxConcurrent))
	slots := shared.(chan struct{})
	return Func(func(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
			return next.Stream(ctx, req, emit)
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	})
}
