package event

import (
	"maps"

	"tenon/model"
)

// Output is what a tool call produced. The model sees Text and Images.
type Output struct {
	Text   string        `json:"text"`
	Images []model.Image `json:"images,omitempty"`
	// Failed marks a call that was refused or did not succeed.
	Failed bool `json:"failed,omitempty"`
	// Diff is a unified diff of what a file tool changed.
	Diff string `json:"diff,omitempty"`
	// Changes are what a file tool changed. The journal has them in a Changed event.
	Changes []Change `json:"-"`
	// Seen maps absolute paths to the ids of contents that the model has now been shown.
	Seen map[string]string `json:"seen,omitempty"`
	// Fetched marks text from the web, which anyone may have written.
	Fetched bool `json:"fetched,omitempty"`
	// Halted marks a call that was denied or interrupted.
	Halted bool `json:"halted,omitempty"`
	// Ran marks the output of a command, which is news even if the command failed.
	Ran bool `json:"ran,omitempty"`
	// Waited marks a call that only waited for something else, so that to repeat it is no loop.
	Waited bool `json:"waited,omitempty"`
	// Records names those of the memory that the result gives or writes.
	Records []string `json:"records,omitempty"`
	// Lasting keeps a result from being masked, as it would be costly to get again.
	Lasting bool `json:"lasting,omitempty"`
	// GaveUp ends the turn as blocked, with Text as the reason.
	GaveUp bool `json:"gave_up,omitempty"`
}

// Seen returns the contents that an event shows the model, as in an Output.
func Seen(body Body) (seen map[string]string) {
	switch b := body.(type) {
	case CallResult:
		return b.Seen
	case Prompt:
		seen = map[string]string{}
		for _, file := range b.Files {
			maps.Copy(seen, file.Seen)
		}
	}
	return seen
}
