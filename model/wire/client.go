// Package wire is the transport that all adapters share. An adapter supplies a
// Protocol: how to write a request and how to read the events of a reply. This
// package does HTTP, framing, time limits, errors and the caching of encodings.
package wire

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/internal/memo"
)

// An Object is JSON on its way out.
type Object = map[string]any

// A Protocol is one wire format.
type Protocol struct {
	// Name is the format's name in settings.
	Name string
	// Path is added to the endpoint's base URL.
	Path string
	// Header holds what the format needs beyond the usual headers.
	Header http.Header

	// Fields returns the request's body without its history.
	Fields func(model.Request, *Options) Object
	// History is the key of the body's list of items.
	History string
	// System returns the first item, if the system prompt is one.
	System func(prompt string, o *Options) Object
	// Items returns the items for one message. The result is cached.
	Items func(Turn, *Options) []Object
	// Breakpoints says that Items wants to know where a cached prefix ends.
	Breakpoints bool
	// Stale lists phrases by which a server refuses reasoning that it once sent.
	Stale []string

	// NewDecoder returns a reader for the events of one reply.
	NewDecoder func(*Draft) Decoder
}

// A Decoder writes the events of one reply into a Draft.
type Decoder interface {
	// Event reads one JSON event of the given type, or a whole reply that came in
	// place of a stream. It reports whether no event can follow.
	Event(kind string, event gjson.Result) (last bool)
}

// New returns a model that speaks p to e.
func New(e model.Endpoint, p Protocol) model.Model {
	return &client{endpoint: e, protocol: p, origin: e.Address() + " " + p.Name + " " + e.Model}
}

type client struct {
	endpoint model.Endpoint
	protocol Protocol
	origin   string

	mu       sync.Mutex
	options  Options
	encoded  memo.Table[turnKey, []byte]
	disowned memo.Table[*model.Message, bool] // messages whose reasoning the server refused
	changes  int                              // counts adaptations
}

func (c *client) Stream(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	for {
		body, changes, err := c.encode(req)
		if err != nil {
			return model.Reply{}, err
		}
		draft := &Draft{emit: emit, oneCall: req.OneCall}
		err = c.exchange(ctx, body, draft)
		if err == nil {
			return draft.reply(c.origin), nil
		}
		refused, ok := errors.AsType[*refusal](err)
		if !ok {
			return model.Reply{}, err
		}
		change := c.adapt(req, refused.text, changes)
		if change == "" {
			return model.Reply{}, refused.error
		}
		emit(model.Delta{Retry: &model.Retry{Reason: c.endpoint.Host + " refused " + change + "; trying another way"}})
	}
}

// adapt gives up whatever the text of a refusal blames, and names it. It returns
// "" when there is nothing left to give up.
func (c *client) adapt(req model.Request, text string, changes int) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if changes != c.changes {
		return "an option" // a request beside this one has adapted already
	}
	change := "earlier reasoning"
	if !containsAny(text, c.protocol.Stale...) || !c.disown(req.Messages) {
		change = c.options.refuse(text)
	}
	if change != "" {
		c.changes++
		c.encoded = memo.Table[turnKey, []byte]{}
	}
	return change
}

// disown treats the messages as another origin's from now on, and reports
// whether that changes any. Later reasoning still goes back.
func (c *client) disown(messages []*model.Message) (changed bool) {
	for _, m := range messages {
		if c.owns(m) {
			c.disowned.Set(m, true)
			changed = true
		}
	}
	return changed
}

func (c *client) owns(m *model.Message) bool {
	disowned, _ := c.disowned.Get(m)
	return m.Origin == c.origin && !disowned
}
