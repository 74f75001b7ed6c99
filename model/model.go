// Package model is the provider-neutral vocabulary for talking to a language
// model. Its subpackages adapt it to each provider's wire format.
package model

import (
	"context"
	"encoding/json"
	"time"
)

// A Model answers requests.
type Model interface {
	// Stream sends req, passes the reply to emit as it arrives, and returns the
	// whole of it. It calls emit from the calling goroutine only.
	Stream(ctx context.Context, req Request, emit func(Delta)) (Reply, error)
}

// A Request is everything that a model sees.
type Request struct {
	System string
	Tools  []ToolSpec
	// Messages start and end with a user message and alternate in role. Each
	// call is answered at the start of the next message. A message never changes
	// once it was sent, so its address can key a cache of its encoding.
	Messages []*Message
	// NoCalls asks for a reply in words alone.
	NoCalls bool
	// OneCall asks for one call at most. A reply that starts another is ended there.
	OneCall bool
	// CacheKey is the same for all requests that share a prefix.
	CacheKey string
}

// A ToolSpec describes a tool to a model.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// A Reply is one complete answer. Its message may have no parts.
type Reply struct {
	Message
	Stop  Stop  `json:"stop"`
	Usage Usage `json:"usage"`
}

// Stop says why a reply ended.
type Stop string

// The ways in which a reply ends.
const (
	StopEnd     Stop = "end"     // the model was done, with or without calls
	StopLength  Stop = "length"  // the output limit or the window cut it off
	StopRefusal Stop = "refusal" // the provider declined to answer
)

// Usage counts the tokens of one request. The four counts do not overlap.
type Usage struct {
	Input      int `json:"input"`
	CacheRead  int `json:"cache_read,omitempty"`
	CacheWrite int `json:"cache_write,omitempty"`
	Output     int `json:"output"`
}

// Prompt returns the tokens of the request, cached or not.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.CacheWrite }

// Plus returns the sum of each count.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Output + v.Output}
}

// A Delta is news from a reply in progress. One field is set.
type Delta struct {
	Text      string
	Reasoning string
	// Retry says that the request starts over, which voids earlier deltas.
	Retry *Retry
}

// A Retry announces another attempt at a request.
type Retry struct {
	Reason string
	Wait   time.Duration
}
