//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
)

// A Step is one model reply, described without reference to any agent.
type Step struct {
	// Do is "text", "tool", or a key of a profile's tool mapping:
	// "shell", "read", "edit", "write", "search" or "glob".
	Do string `json:"do"`

	Command string `json:"command,omitempty"` // shell
	Path    string `json:"path,omitempty"`    // read, edit, write
	Old     string `json:"old,omitempty"`     // edit
	New     string `json:"new,omitempty"`     // edit
	Content string `json:"content,omitempty"` // write
	Pattern string `json:"pattern,omitempty"` // search, glob
	Text    string `json:"text,omitempty"`    // text

	// Name and Args describe a "tool" step, which is sent untranslated.
	Name string          `json:"name,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`

	// Expect must occur in the tool result that the agent sends back.
	Expect string `json:"expect,omitempty"`
}

func loadScenario(path string) ([]Step, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var steps []Step
	if err := decodeStrict(data, &steps); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return steps, nil
}

func decodeStrict(data []byte, v any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	return dec.Decode(v)
}
