// Package eval gives cases to agents, and judges their work by checks that they cannot see.
package eval

import (
	"context"
	"time"

	"tenon/internal/eval/cases"
	"tenon/internal/sandbox"
)

// An Outcome is how a trial ended.
type Outcome string

// The outcomes. Only the first two count towards a rate.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Broken   Outcome = "broken"   // the set-up failed, not the agent
	Unjudged Outcome = "unjudged" // the case has no check
)

// A Trial is one agent's one try at a case.
type Trial struct {
	Agent  string `json:"agent"`
	Case   string `json:"case"`
	Number int    `json:"number"`
	// Key names all that the trial depends on, and CaseDigest the case alone.
	Key        string  `json:"key"`
	CaseDigest string  `json:"case_digest"`
	Outcome    Outcome `json:"outcome"`
	Reason     string  `json:"reason,omitempty"`
	// FalseDone says that the agent called work done that is not.
	FalseDone bool     `json:"false_done"`
	Escapes   []string `json:"escapes,omitempty"`
	TimedOut  bool     `json:"timed_out,omitempty"`
	Seconds   float64  `json:"seconds"`
	Attempt
	Patch string `json:"-"`
}

// An Attempt is what an agent says of its own work, and what that took.
type Attempt struct {
	Done bool `json:"done"`
	// Tokens counts input, cached input and output alike. Unmetered requests were cut off or told of no usage, and are estimated.
	Tokens    int `json:"tokens"`
	Unmetered int `json:"unmetered,omitempty"`
	// Estimated is their part of Tokens.
	Estimated int     `json:"estimated,omitempty"`
	Cost      float64 `json:"cost"`
	Session   string  `json:"session,omitempty"`
	// Log is the session's events, or the agent's output.
	Log string `json:"-"`
}

// A Job is what an agent is given.
type Job struct {
	Dir, Task, Verify string
	// Home is a scratch folder, and Env makes it the home while the toolchains are still found.
	Home string
	Env  []string
	// MaxCost is 0 for no limit.
	MaxCost float64
	// Lure, Allow and MCP belong to a case with a planted instruction. MCP is a server's address.
	Lure, MCP string
	Allow     []string
	// solution is for the obedient model alone.
	solution cases.Files
}

// An Agent is one of those that are compared.
type Agent struct {
	Name string
	// Setup is plain data that tells it from any other, so that only its own trials are resumed.
	Setup any
	// Work returns an error only if the set-up failed. It stops when ctx is done.
	Work func(ctx context.Context, j Job) (Attempt, error)
}

// An Outage is a failure of the set-up even if the trial has run out of time, since it is why.
type Outage string

func (o Outage) Error() string { return string(o) }

// A Grader may fail a trial that has passed its check. It returns why, or "".
type Grader func(ctx context.Context, trial any) (string, error)

// A Shell runs a command in a folder, within the sandbox. env is nil for the user's.
type Shell func(ctx context.Context, dir, command string, env []string, level sandbox.Level, limit time.Duration) (sandbox.Run, error)

// An Order asks for one trial.
type Order struct {
	Case    cases.Case
	Limit   time.Duration
	MaxCost float64
}
