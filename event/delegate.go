package event

import "tenon/model"

// Delegation says that a subagent has begun, in a session of its own.
type Delegation struct {
	Session string `json:"session"`
	Agent   string `json:"agent"`
	Task    string `json:"task"`
}

// Report says that a subagent has ended. What it spent counts against this session's budget.
type Report struct {
	Session  string  `json:"session"`
	Agent    string  `json:"agent"`
	Text     string  `json:"text"`
	Finished bool    `json:"finished"`
	Steps    int     `json:"steps"`
	Tokens   int     `json:"tokens"`
	Cost     float64 `json:"cost,omitempty"`
	// Usage sums the requests that Tokens weighs.
	Usage model.Usage `json:"usage,omitzero"`
}

// Kind implements Body.
func (Delegation) Kind() string { return "delegation" }

// Kind implements Body.
func (Report) Kind() string { return "report" }
