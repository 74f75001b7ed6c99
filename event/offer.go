package event

import "tenon/model"

// Offer is what a session's requests say of its MCP servers. A resumed session keeps it, so
// that its requests keep their prefix.
type Offer struct {
	// Tools are those that are given in full.
	Tools []model.ToolSpec `json:"tools,omitempty"`
	// Hints has a few words on some of the servers, under mcp__SERVER.
	Hints map[string]string `json:"hints,omitempty"`
}

// Kind implements Body.
func (Offer) Kind() string { return "offer" }
