package worker

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"time"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/session"
)

// answerTime is how long a worker may take to say how it is.
const answerTime = 2 * time.Second

// A Client reaches a live session.
type Client struct {
	// Status is as it was when the session was found.
	Status  Status
	address address
}

// Find returns nil if the session is not live.
func (r Registry) Find(id string) *Client {
	a, ok := r.read(id)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTime)
	defer cancel()
	c := &Client{address: a}
	answer, err := c.call(ctx, request{Kind: "status"}, nil)
	if err != nil {
		return nil
	}
	c.Status = answer.Status
	return c
}

// Outdated reports whether another build of Tenon serves the session.
func (c *Client) Outdated() bool { return c.address.Build != build() }

// Compatible reports whether the session can be followed and sent commands.
func (c *Client) Compatible() bool { return c.address.Protocol == protocol }

// call sends a request, and passes what follows its response to rest, if that is not nil.
// It returns session.ErrClosed if the request is known to have had no effect.
func (c *Client) call(ctx context.Context, req any, rest func(*bufio.Reader)) (answer response, err error) {
	line, err := json.Marshal(req)
	if err != nil {
		return answer, err
	}
	// Of two equal keys the last counts.
	line = fmt.Appendf(line[:len(line)-1], ",\"token\":%q}\n", c.address.Token)
	if len(line) > maxRequest {
		return answer, fmt.Errorf("the message is over %d MiB; save it to a file and name that", maxRequest>>20)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", c.address.Socket)
	if err != nil {
		return answer, cmp.Or(ctx.Err(), session.ErrClosed)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := conn.Write(line); err != nil {
		return answer, cmp.Or(ctx.Err(), session.ErrClosed)
	}
	lines := bufio.NewReaderSize(conn, 32<<10)
	if line, err = lines.ReadBytes('\n'); err != nil || json.Unmarshal(line, &answer) != nil {
		return answer, cmp.Or(ctx.Err(), errors.New("the session's worker ended without an answer"))
	}
	switch {
	case answer.Closing:
		return answer, session.ErrClosed
	case answer.Error != "":
		return answer, errors.New(answer.Error)
	case rest != nil:
		rest(lines)
	}
	return answer, nil
}

// Send is as the session's own.
func (c *Client) Send(ctx context.Context, command event.Command) (string, error) {
	if !c.Compatible() {
		return "", fmt.Errorf("another version of tenon (process %d) is at work in this session; wait for its end, or use tenon sessions stop", c.address.PID)
	}
	answer, err := c.call(ctx, event.Event{Body: command}, nil)
	return answer.Text, err
}

// Follow is as the session's own. It also ends when the worker does.
func (c *Client) Follow(ctx context.Context, after int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		_, _ = c.call(ctx, request{Kind: "follow", After: after}, func(lines *bufio.Reader) {
			for {
				line, err := lines.ReadBytes('\n')
				var e event.Event
				if err != nil || e.UnmarshalJSON(line) == nil && !yield(e) {
					return
				}
			}
		})
	}
}

// Stop reports whether the session has been closed, and waits for that.
func (c *Client) Stop(ctx context.Context, when When) bool {
	answer, err := c.call(ctx, request{Kind: "stop", When: when}, func(rest *bufio.Reader) { _, _ = io.Copy(io.Discard, rest) })
	return answer.Stopping || errors.Is(err, session.ErrClosed)
}

// Release has an idle worker let go of a session, so that another process can open it.
func (r Registry) Release(ctx context.Context, id string) {
	if c := r.Find(id); c != nil {
		c.Stop(ctx, Idle)
	}
}

// Note adds a note to a session, and wakes no worker for that.
func (r Registry) Note(ctx context.Context, store journal.Store, id string, note event.Note, redact func(event.Body) event.Body) error {
	if c := r.Find(id); c != nil {
		if _, err := c.Send(ctx, note); !errors.Is(err, session.ErrClosed) {
			return err
		}
	}
	log, _, err := store.Open(id)
	if err != nil {
		return err
	}
	log.Redact = redact
	return errors.Join(session.AddNote(log, note), log.Close())
}
