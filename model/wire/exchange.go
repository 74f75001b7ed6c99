package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"tenon/model"
)

// Limits on silence. There is none on the whole reply. A local server may read
// a long prompt for many minutes, and may hold back a call until it is complete.
const (
	remoteFirstByte = 10 * time.Minute
	remoteIdle      = 5 * time.Minute
	localFirstByte  = time.Hour
	localIdle       = 20 * time.Minute
	// keepAliveFactor is how many times longer a server may send keep-alives alone.
	keepAliveFactor = 6
	// trailerWait is for the usage that may follow the end of the reply.
	trailerWait = 2 * time.Second
	// drainWait is for the end of the body, which frees the connection for reuse.
	drainWait = 50 * time.Millisecond
)

var errSilent = errors.New("silent")

// A watch is a reader that cancels its request after too long a silence.
type watch struct {
	body  io.Reader
	timer *time.Timer
	limit time.Duration
	grew  time.Time // when the reply last did
}

func (w *watch) Read(p []byte) (int, error) {
	if time.Since(w.grew)/keepAliveFactor > w.limit {
		return 0, errSilent
	}
	w.timer.Reset(w.limit)
	defer w.timer.Stop()
	return w.body.Read(p)
}

// exchange makes one request and reads its reply into draft.
func (c *client) exchange(parent context.Context, body net.Buffers, draft *Draft) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	firstByte, idle := silenceLimits(c.endpoint)
	w := &watch{limit: firstByte, timer: time.AfterFunc(firstByte, func() { cancel(errSilent) })}
	defer w.timer.Stop()

	resp, err := send(ctx, c.endpoint, c.protocol.Path, c.protocol.Header, body)
	if err == nil {
		defer resp.Body.Close()
		w.body, w.grew = resp.Body, time.Now()
		err = c.read(w, idle, draft)
	}
	switch {
	case err == nil:
		w.timer.Reset(drainWait)
		_, _ = io.Copy(io.Discard, resp.Body) // a failure costs only the connection
		return nil
	case parent.Err() != nil:
		return parent.Err()
	case errors.Is(context.Cause(ctx), errSilent):
		return newError(c.endpoint, model.Silent, 0, fmt.Sprintf("nothing came for %s", w.limit))
	}
	return err
}

func silenceLimits(e model.Endpoint) (firstByte, idle time.Duration) {
	firstByte, idle = remoteFirstByte, remoteIdle
	if e.Local {
		firstByte, idle = localFirstByte, localIdle
	}
	return cmp.Or(e.FirstByteTimeout, firstByte), cmp.Or(e.IdleTimeout, idle)
}

// read decodes events up to the last one.
func (c *client) read(w *watch, idle time.Duration, draft *Draft) error {
	events, decoder := newEvents(w), c.protocol.NewDecoder(draft)
	for {
		kind, event, err := events.next()
		if err != nil {
			return c.ended(err, events, draft)
		}
		if fault, ok := errorIn(kind, event); ok {
			return classify(c.endpoint, 0, nil, fault.Raw)
		}
		size, stop := draft.size(), draft.Stop
		if decoder.Event(kind, event) || draft.cutShort() {
			return nil
		}
		if draft.size() != size || draft.Stop != stop {
			w.grew = time.Now()
		}
		if draft.Stop != "" {
			w.limit = min(idle, trailerWait)
		} else if draft.Started() {
			w.limit = idle
		}
	}
}

// ended tells the end of a reply from a stream that broke off.
func (c *client) ended(err error, events *events, draft *Draft) error {
	closed := errors.Is(err, io.EOF)
	switch {
	case draft.Stop != "", errors.Is(err, errDone), closed && draft.endsInCall():
		return nil
	case errors.Is(err, errSilent):
		return newError(c.endpoint, model.Silent, 0, "nothing came but keep-alives")
	case errors.Is(err, errTooLarge):
		return newError(c.endpoint, model.Garbled, 0, err.Error())
	case len(events.stray) > len("event") && !draft.Started(): // more than a field's name cut short
		return newError(c.endpoint, model.Garbled, 0, summary(string(events.stray)))
	case closed:
		return newError(c.endpoint, model.Dropped, 0, "the stream ended before the reply did")
	}
	return newError(c.endpoint, model.Dropped, 0, err.Error())
}
