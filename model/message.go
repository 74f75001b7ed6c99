package model

import (
	"encoding/json"
	"strings"
)

// Role says who wrote a message.
type Role string

// Tool results and notices travel in user messages.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// A Message is one side's turn in a conversation.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts"`
	// Origin names the host, API and model that wrote an assistant message.
	// Reasoning and native data go back only to the same origin.
	Origin string `json:"origin,omitempty"`
}

// Kind says what a part holds.
type Kind string

// The kinds of part, with the fields that each uses.
const (
	Text      Kind = "text"      // Text, and Images in a user message
	Reasoning Kind = "reasoning" // Text
	Call      Kind = "call"      // ID, Name, Args, Fault
	Result    Kind = "result"    // ID, Name, Text, Images, Failed
)

// A Part is one piece of a message.
type Part struct {
	Kind   Kind    `json:"kind"`
	Text   string  `json:"text,omitempty"`
	Images []Image `json:"images,omitempty"`

	// ID pairs a call with its result, and is unique in the conversation.
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Args is a JSON object.
	Args string `json:"args,omitempty"`
	// Fault tells the model why its call must not run, as when the arguments
	// were cut off or were not JSON.
	Fault  string `json:"fault,omitempty"`
	Failed bool   `json:"failed,omitempty"`

	// Native is what only the origin understands, such as a signature.
	Native json.RawMessage `json:"native,omitempty"`
}

// An Image is a picture for the model to look at.
type Image struct {
	MediaType string `json:"media_type"`
	// Hash names the data in the journal, which stores it apart from the events.
	Hash string `json:"hash"`
	Data []byte `json:"-"`
}

// Text joins the message's text parts with blank lines.
func (m *Message) Text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Kind == Text && p.Text != "" {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Calls returns the message's tool calls in order.
func (m *Message) Calls() []Part {
	var calls []Part
	for _, p := range m.Parts {
		if p.Kind == Call {
			calls = append(calls, p)
		}
	}
	return calls
}
