package event

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"
)

// A Command is what a front end asks of a session. In JSON it is spelled as an event is.
type Command interface {
	Body
	command()
}

// Interrupt ends the running turn and keeps its progress.
type Interrupt struct{}

// Set changes settings on the spot. The keys and values are those of the flags.
type Set struct {
	Settings map[string]string `json:"settings"`
}

// Undo takes turns back, as tenon undo does.
type Undo struct {
	// To is the last turn that stays, or -1 to go back by one.
	To           int  `json:"to"`
	Files        bool `json:"files,omitempty"`
	Conversation bool `json:"conversation,omitempty"`
	Redo         bool `json:"redo,omitempty"`
}

// Compact summarises the conversation now.
type Compact struct{}

// Btw asks the model a question about the conversation, and leaves that as it is.
type Btw struct {
	Text string `json:"text"`
}

// Run carries out a slash command that an extension adds.
type Run struct {
	Name string `json:"name"`
	Args string `json:"args,omitempty"`
}

// Kind implements Body.
func (Run) Kind() string { return "run" }

func (Run) command()       {}
func (Prompt) command()    {}
func (Answer) command()    {}
func (Note) command()      {}
func (Shell) command()     {}
func (Interrupt) command() {}
func (Set) command()       {}
func (Undo) command()      {}
func (Compact) command()   {}
func (Btw) command()       {}

// Kind implements Body.
func (Interrupt) Kind() string { return "interrupt" }

// Kind implements Body.
func (Set) Kind() string { return "set" }

// Kind implements Body.
func (Undo) Kind() string { return "undo" }

// Kind implements Body.
func (Compact) Kind() string { return "compact" }

// Kind implements Body.
func (Btw) Kind() string { return "btw" }

var commands = kinds(of[Prompt], of[Answer], of[Note], of[Shell], of[Interrupt], of[Set], of[Undo], of[Compact], of[Btw], of[Run])

// ParseCommand reads a command from a JSON object.
func ParseCommand(data json.RawMessage) (Command, error) {
	kind := gjson.GetBytes(data, "kind").Str
	decode, ok := commands[kind]
	if !ok {
		return nil, fmt.Errorf("unknown kind of command %q", kind)
	}
	body, err := decode(data)
	return body.(Command), err
}
