package session

import (
	"context"

	"tenon/agent"
	"tenon/event"
)

// A Child describes a session that another one starts for a single task. It has its
// parent's settings and rules, and never more rights.
type Child struct {
	// Name is what front ends call it.
	Name string
	Task event.Prompt
	// Dir is its working folder. If that is "", it works in its parent's files, and its
	// changes count as the parent's.
	Dir    string
	Budget agent.Budget
	// Gated holds its finish to the same gates as a session of the user's.
	Gated bool

	// Instructions are added to its system prompt.
	Instructions string
	// Tools names its tools, or is nil for all. ReadOnly denies every call that is not.
	Tools    []string
	ReadOnly bool
	// Model is the name of a role, the id of a model on the parent's host, or "" for the parent's.
	Model string
	// Watch, if set, is given its events.
	Watch func(event.Event)
}

// Spawn runs a child to its end, and records that and its cost in the parent's journal.
// Cancelling ctx interrupts the child.
type Spawn func(ctx context.Context, c Child) (event.Result, error)
