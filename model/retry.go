package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	firstWait = time.Second
	maxWait   = 30 * time.Second
	// maxRetryAfter is the longest wait that a server can ask for. A longer one
	// is better spent with Tenon stopped.
	maxRetryAfter = 5 * time.Minute
)

// withRetry repeats requests whose failure may pass.
func withRetry(next Model, local bool) Model {
	return Func(func(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
		for attempt := 1; ; attempt++ {
			reply, err := next.Stream(ctx, req, emit)
			failure, ok := errors.AsType[*Error](err)
			if !ok || failure.Final || attempts(failure.Kind, local) == 1 {
				return reply, err
			}
			if failure.RetryAfter > maxRetryAfter {
				failure.Remedy = fmt.Sprintf("it asks for a wait of %s, so try again after that", failure.RetryAfter.Round(time.Second))
				return Reply{}, failure
			}
			if attempt >= attempts(failure.Kind, local) {
				return Reply{}, fmt.Errorf("after %d attempts, %w", attempt, err)
			}
			wait := failure.RetryAfter
			if wait <= 0 {
				wait = backOff(attempt)
			}
			emit(Delta{Retry: &Retry{Reason: failure.cause(), Wait: wait}})
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return Reply{}, ctx.Err()
			}
		}
	})
}

// attempts returns how often a request is made that keeps failing in one way.
// A local server has no outages to sit out: it is stopped, or it fails on this input.
func attempts(kind Failure, local bool) int {
	switch {
	case kind == Silent, kind == Unreachable && local:
		return 2
	case kind == ServerFault && local:
		return 3
	case kind == Unreachable, kind == Dropped:
		return 5
	case kind == RateLimit, kind == Overloaded, kind == ServerFault:
		return 8
	}
	return 1
}

// backOff doubles with each attempt, less up to half so that clients spread out.
func backOff(attempt int) time.Duration {
	wait := min(firstWait<<(attempt-1), maxWait)
	return wait - rand.N(wait/2)
}
