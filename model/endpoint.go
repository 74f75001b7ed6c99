package model

import (
	"net/url"
	"time"
)

// An Endpoint is one model on one server, and how to call it.
type Endpoint struct {
	// Host is the server's name in messages.
	Host string
	// BaseURL is the address that an adapter adds its own path to.
	BaseURL string
	// Dialect names the kind of server, such as "openrouter", for the few fields
	// that only some kinds take.
	Dialect string
	// Local says that the user runs the server: it may be slow, or not started.
	Local bool

	Key string
	// KeyName is the variable that holds the key, or would.
	KeyName string

	Model string
	// Effort is none, low, medium, high, xhigh or max; empty leaves it to the model.
	Effort string
	// Window and MaxOutput are in tokens; zero leaves them to the server.
	Window, MaxOutput int
	// NoImages and NoTools say what the model is known to lack. Harden finds out
	// the rest from the server's refusals.
	NoImages, NoTools bool
	// NativeCalls says that the server parses all of the model's calls, so that
	// call markup in a reply's text can only be a quotation.
	NativeCalls bool

	// MaxConcurrent limits the requests in flight to the server; zero does not.
	MaxConcurrent int
	// FirstByteTimeout limits silence before the reply starts, and IdleTimeout
	// silence within it. Zero means a default, which is longer for a local server.
	FirstByteTimeout, IdleTimeout time.Duration
}

// Address returns the host and port in BaseURL.
func (e Endpoint) Address() string {
	u, err := url.Parse(e.BaseURL)
	if err != nil {
		return ""
	}
	return u.Host
}
