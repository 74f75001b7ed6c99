package model

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func failing(kind Failure) Model {
	return Func(func(context.Context, Request, func(Delta)) (Reply, error) {
		return Reply{}, &Error{Kind: kind, Host: "test"}
	})
}

func TestBackOffGrowsAndEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, ceiling, announced := time.Now(), time.Second, time.Duration(0)
		_, err := Harden(failing(Overloaded), Endpoint{}).Stream(t.Context(), Request{}, func(d Delta) {
			if wait := d.Retry.Wait; wait < ceiling/2 || wait > ceiling {
				t.Errorf("waits %s, want half to all of %s", wait, ceiling)
			}
			ceiling, announced = min(2*ceiling, 30*time.Second), announced+d.Retry.Wait
		})
		if FailureOf(err) != Overloaded || !strings.HasPrefix(err.Error(), "after 8 attempts") || time.Since(start) != announced {
			t.Errorf("got %v after %s, of which %s was announced", err, time.Since(start), announced)
		}
	})
}

func TestStoppedLocalServerFailsQuickly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := Harden(failing(Unreachable), Endpoint{Local: true}).Stream(t.Context(), Request{}, func(Delta) {})
		if FailureOf(err) != Unreachable || time.Since(start) > time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestCancelEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		start := time.Now()
		_, err := Harden(failing(RateLimit), Endpoint{}).Stream(ctx, Request{}, func(Delta) { cancel() })
		if !errors.Is(err, context.Canceled) || time.Since(start) > 0 {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestLimitIsSharedByModelsOnOneHost(t *testing.T) {
	t.Cleanup(hostSlots.Clear)
	synctest.Test(t, func(t *testing.T) {
		slow := Func(func(context.Context, Request, func(Delta)) (Reply, error) {
			<-time.After(time.Minute)
			return Reply{}, nil
		})
		start := time.Now()
		var wg sync.WaitGroup
		for _, address := range []string{"http://a/v1", "http://a", "http://a/v1", "http://a", "http://b"} {
			wg.Go(func() {
				_, _ = Harden(slow, Endpoint{BaseURL: address, MaxConcurrent: 2}).Stream(t.Context(), Request{}, nil)
			})
		}
		wg.Wait()
		if got := time.Since(start); got != 2*time.Minute {
			t.Errorf("four requests of a minute, two at a time, took %s", got)
		}
	})
}
