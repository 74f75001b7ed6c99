package event

import "strings"

// An Act is a call that a plugin has made. The model is not told of it.
type Act struct {
	Source string `json:"source"`
	Name   string `json:"name"`
	Title  string `json:"title"`
	Failed bool   `json:"failed,omitempty"`
	// Fetched is the result, if anyone may have written that.
	Fetched string `json:"fetched,omitempty"`
}

// A Card is what a plugin shows the user. The model is not told of it.
type Card struct {
	Source  string   `json:"source"`
	Title   string   `json:"title"`
	Text    string   `json:"text,omitempty"`
	Actions []Action `json:"actions,omitempty"`
}

// An Action offers the user a [Run] command.
type Action struct {
	Label string `json:"label"`
	Name  string `json:"name"`
	Args  string `json:"args,omitempty"`
}

// Line is what the user would type for it.
func (a Action) Line() string { return strings.TrimSpace("/" + a.Name + " " + a.Args) }

// Kind implements Body.
func (Act) Kind() string { return "act" }

// Kind implements Body.
func (Card) Kind() string { return "card" }
