package hook

import (
	"context"
	"maps"
)

// start runs a handler beside the session's work, which it may outlast. Its context goes with the next request.
func (s *Set) start(ctx context.Context, h Handler, m Moment) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		s.running = map[chan struct{}]context.CancelFunc{}
	}
	s.running[done], m.Writes = cancel, false
	go func() {
		defer close(done)
		defer cancel()
		s.keep(s.run(ctx, h, m).Context, "")
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, done)
	}()
}

// Wait returns when the Async handlers that now run have ended. If ctx is done, it stops them.
func (s *Set) Wait(ctx context.Context) {
	s.mu.Lock()
	running := maps.Clone(s.running)
	s.mu.Unlock()
	for done, cancel := range running {
		stop := context.AfterFunc(ctx, cancel)
		<-done
		stop()
	}
}
