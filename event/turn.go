package event

import (
	"time"

	"tenon/model"
)

// Prompt is the user's message. It starts a turn, which ends with a Result or an Error.
type Prompt struct {
	// Turn counts the session's prompts from 1. The session sets it.
	Turn int    `json:"turn"`
	Text string `json:"text"`
	// Files are those that the message names, and Images the pictures among them.
	Files  []Attachment  `json:"files,omitempty"`
	Images []model.Image `json:"images,omitempty"`
}

// An Attachment is a file's text as the read tool shows it. In a command it has only the path.
type Attachment struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Image says that the file must be a picture, which is then among the prompt's.
	Image bool `json:"image,omitempty"`
	// Seen is as in an Output.
	Seen map[string]string `json:"seen,omitempty"`
}

// Notice is Tenon's own word to the model.
type Notice struct {
	// Source names the guard or gate that speaks.
	Source string `json:"source"`
	Text   string `json:"text"`
}

// Reply is one answer of the model.
type Reply struct {
	model.Reply
	// Cost is in US dollars, and zero if the model has no known price.
	Cost float64 `json:"cost,omitempty"`
	// Model is the id of the model, and Started the time of the request.
	Model   string    `json:"model,omitempty"`
	Started time.Time `json:"started,omitzero"`
}

// Aside is a model's answer to a question of Tenon's own, outside the conversation.
type Aside struct {
	// Purpose is summary, criteria, review, approval or btw.
	Purpose string `json:"purpose"`
	Reply
}

// Retry says that a request failed and will be sent again.
type Retry struct {
	Reason string `json:"reason"`
	WaitMS int64  `json:"wait_ms"`
}

// Call says that a tool call is about to be handled. If no CallResult follows,
// its outcome is unknown.
type Call struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
}

// CallResult is the outcome of a tool call.
type CallResult struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Output
}

// Result ends a turn that ran its course or was stopped.
type Result struct {
	Finished bool   `json:"finished"`
	Text     string `json:"text"`
	Steps    int    `json:"steps"`
	// Tokens is what the budget counts: cached input weighs a tenth.
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost,omitempty"`
	// Verified is nil when nothing was checked.
	Verified *bool  `json:"verified"`
	Stopped  Stop   `json:"stopped,omitempty"`
	Session  string `json:"session"`
	// Changed lists files relative to the working folder.
	Changed []string `json:"changed"`
	// TestsChanged lists those that held tests before, or that decide what verify runs.
	TestsChanged []string `json:"tests_changed,omitempty"`
	// Unproven lists what Text claims and the journal does not bear out.
	Unproven []string `json:"unproven,omitempty"`
	// Review is the reviewer's last verdict: pass, fail or unusable.
	Review string `json:"review,omitempty"`
	// Attempts and Parts are those of a turn that was done in worktrees.
	Attempts []Outcome `json:"attempts,omitempty"`
	Parts    []Outcome `json:"parts,omitempty"`
	// Branch is the session's own, if it has one, and PullRequest the address of its proposal.
	Branch      string `json:"branch,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
}

// Stop names an early end of a turn.
type Stop string

// The early ends.
const (
	StopBudget   Stop = "budget"   // the tokens or the money ran out
	StopMaxSteps Stop = "maxSteps" // the steps ran out
	StopAborted  Stop = "aborted"  // the user interrupted
	StopStuck    Stop = "stuck"    // the model made no progress
	StopBlocked  Stop = "blocked"  // the model gave up or refused
)

// Error ends a turn that could not go on.
type Error struct {
	Message string `json:"message"`
}

func (e Error) Error() string { return e.Message }

// Kind implements Body.
func (Prompt) Kind() string { return "prompt" }

// Kind implements Body.
func (Notice) Kind() string { return "notice" }

// Kind implements Body.
func (Reply) Kind() string { return "reply" }

// Kind implements Body.
func (Aside) Kind() string { return "aside" }

// Kind implements Body.
func (Retry) Kind() string { return "retry" }

// Kind implements Body.
func (Call) Kind() string { return "call" }

// Kind implements Body.
func (CallResult) Kind() string { return "call_result" }

// Kind implements Body.
func (Result) Kind() string { return "result" }

// Kind implements Body.
func (Error) Kind() string { return "error" }
