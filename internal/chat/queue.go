package chat

import (
	"sync"
	"time"
)

// lead is how long slow work holds up the requests after it.
const lead = 500 * time.Millisecond

// A Queue keeps a user's requests in the order in which they were made. Only one goroutine may add to it.
type Queue struct{ last chan struct{} }

// Clear returns a channel that is closed once nothing that was added holds up the rest.
func (q *Queue) Clear() <-chan struct{} {
	if q.last == nil {
		q.last = make(chan struct{})
		close(q.last)
	}
	return q.last
}

// Add returns work as a function that first waits for all that was added before. It must be called, on any goroutine.
// Work that may be slow, as a command may, holds up the rest only for a moment, so that it can be interrupted.
func (q *Queue) Add(mayBeSlow bool, work func()) (run func()) {
	before, done := q.Clear(), make(chan struct{})
	q.last = done
	return func() {
		<-before
		release := sync.OnceFunc(func() { close(done) })
		defer release()
		if mayBeSlow {
			defer time.AfterFunc(lead, release).Stop()
		}
		work()
	}
}
