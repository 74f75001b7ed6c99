package chat

import (
	"context"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/worker"
)

// poll is how often the journal of a session that is not live is looked at.
const poll = 200 * time.Millisecond

// An Update is what has happened since the last one.
type Update struct {
	// Reset says that the events are those of another session, from its start.
	Reset bool
	// Events may end with a Live.
	Events []event.Event
	// Recap says that the user has just come back to the session.
	Recap bool
}

// A view is what a chat has seen of its session. The chat's mutex guards it.
type view struct {
	events []event.Event
	dir    string
	setup  event.Setup
	live   event.Live
	// used says that the session has had a message, inTurn that its last turn has no
	// recorded end, and connected that it is live.
	used, inTurn, connected bool

	// next is the update in the making, whose events are those from handed on.
	next                Update
	handed              int
	liveIsNew, recapDue bool
	// news and haste each hold a signal: for Next, and for the follower.
	news, haste chan struct{}
	unwatch     func()
	// reader is nil until there is a session.
	reader *journal.Reader
}

func newView() view {
	return view{news: make(chan struct{}, 1), haste: make(chan struct{}, 1), unwatch: func() {}}
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (v *view) hurry() { signal(v.haste) }

func (c *Chat) reset(id string) {
	c.id, c.view = id, view{news: c.news, haste: c.haste, unwatch: func() {}, next: Update{Reset: c.id != "" || c.next.Reset}}
	signal(c.news)
}

// Next waits until there is an update. Only one goroutine may call it, or Pending.
func (c *Chat) Next(ctx context.Context) (Update, error) {
	for {
		if u := c.Pending(); u.Reset || u.Recap || len(u.Events) > 0 {
			return u, nil
		}
		select {
		case <-c.News():
		case <-ctx.Done():
			return Update{}, ctx.Err()
		}
	}
}

// Pending takes the update as it stands, which may be empty.
func (c *Chat) Pending() Update {
	c.mu.Lock()
	defer c.mu.Unlock()
	u := c.next
	if u.Events = slices.Clip(c.events[c.handed:]); c.liveIsNew {
		u.Events = append(u.Events, event.Event{Time: time.Now(), Body: c.live})
	}
	c.next, c.handed, c.liveIsNew = Update{}, len(c.events), false
	return u
}

// News gets a signal when something may be Pending.
func (c *Chat) News() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.news
}

// recorded returns the session's events so far.
func (c *Chat) recorded() []event.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.events)
}

// watch reads a session's journal, and follows it from then on.
func (c *Chat) watch(prefix string, recap bool) error {
	reader, err := c.site.Sessions().Reader(prefix)
	if err != nil {
		return err
	}
	events, err := reader.More()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	c.mu.Lock()
	unwatch := c.unwatch
	c.mu.Unlock()
	unwatch()
	c.reading.Lock()
	c.mu.Lock()
	c.reset(reader.ID)
	c.reader, c.recapDue, c.unwatch = reader, recap, func() { cancel(); <-done }
	c.take(events) // with the reset, or they would seem new
	c.mu.Unlock()
	c.reading.Unlock()
	go func() {
		defer close(done)
		c.follow(ctx, reader)
	}()
	return nil
}

// follow takes events from the live session, and from the journal while there is none.
func (c *Chat) follow(ctx context.Context, reader *journal.Reader) {
	for mayBeHeld := true; ctx.Err() == nil; {
		if live := c.find(); live != nil && isCompatible(live) {
			c.stream(ctx, live, reader)
			mayBeHeld = true
		}
		// A process that does not share the session shows only by its lock. That is looked at
		// first, so that a turn which ends meanwhile does not seem cut short.
		after := c.Last()
		held := mayBeHeld && reader.Held()
		var grown bool
		if grown, mayBeHeld = c.read(reader); grown {
			continue
		}
		if ctx.Err() != nil || !c.show(event.Live{Busy: held && mayBeHeld}, after, false) {
			continue
		}
		c.mu.Lock()
		c.inTurn, mayBeHeld = c.inTurn && held, mayBeHeld && held
		haste := c.haste
		c.mu.Unlock()
		select {
		case <-haste:
		case <-time.After(poll):
		case <-ctx.Done():
		}
	}
}

// stream takes events from a live session until that ends.
func (c *Chat) stream(ctx context.Context, live conn, reader *journal.Reader) {
	after := c.Last()
	for e := range live.Follow(ctx, after) {
		if state, ok := e.Body.(event.Live); !ok {
			c.publish(reader, e)
			after = e.Seq
		} else {
			c.show(state, after, true)
		}
	}
}

// show takes in the state that held after an event, unless CatchUp has found a later one meanwhile.
func (c *Chat) show(live event.Live, after int, connected bool) (taken bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if after < c.last() {
		return false
	}
	c.liveIsNew, c.next.Recap = c.liveIsNew || live != c.live || c.recapDue || c.inTurn, c.next.Recap || c.recapDue
	c.live, c.connected, c.recapDue = live, connected, false
	signal(c.news)
	return true
}

// CatchUp takes in what a command has just recorded, so that the next one builds on it.
func (c *Chat) CatchUp() {
	c.mu.Lock()
	reader := c.reader
	c.mu.Unlock()
	if reader != nil {
		c.read(reader)
	}
}

// read takes in what is new in a journal. It reports whether there was any, and whether a turn has no end yet.
func (c *Chat) read(reader *journal.Reader) (grown, inTurn bool) {
	c.reading.Lock()
	defer c.reading.Unlock()
	events, _ := reader.More() // a session that was deleted has no more
	return len(events) > 0, c.publish(reader, events...)
}

func isCompatible(live conn) bool {
	client, remote := live.(*worker.Client)
	return !remote || client.Compatible()
}

// Last returns the number of the latest event that the chat has.
func (c *Chat) Last() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last()
}

func (v *view) last() int {
	if len(v.events) == 0 {
		return 0
	}
	return v.events[len(v.events)-1].Seq
}

// publish takes in the events that are new, and reports whether a turn has no end yet.
func (c *Chat) publish(from *journal.Reader, events ...event.Event) (inTurn bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from == c.reader {
		c.take(events)
	}
	return c.inTurn
}

// take is publish for a caller that holds c.mu.
func (c *Chat) take(events []event.Event) {
	for _, e := range events {
		if e.Seq <= c.last() {
			continue
		}
		// A Live holds only for the event that it follows.
		c.events, c.liveIsNew = append(c.events, e), false
		switch b := e.Body.(type) {
		case event.Session:
			c.dir = b.Dir
		case event.Setup:
			c.setup = b
		case event.Prompt:
			c.used, c.inTurn = true, true
		case event.Note, event.Shell:
			c.used = true
		case event.Result, event.Error:
			c.inTurn = false
		}
	}
	signal(c.news)
}
