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

// A Sight follows which contents of files the model is shown. It must be given every event.
type Sight struct {
	// waiting has those of the messages that the model has yet to hear.
	waiting map[string]string
}

// Shown returns the contents that the next event shows the model, as in an Output.
func (s *Sight) Shown(body Body) (seen map[string]string) {
	switch b := body.(type) {
	case CallResult:
		return b.Seen
	case Steer:
		s.hold(b.Files)
	case Prompt:
		s.hold(b.Files)
		seen, s.waiting = s.waiting, nil
	case Heard:
		seen, s.waiting = s.waiting, nil
	case Rewind:
		s.waiting = nil
	}
	return seen
}

func (s *Sight) hold(files []Attachment) {
	if s.waiting == nil {
		s.waiting = map[string]string{}
	}
	for _, file := range files {
		maps.Copy(s.waiting, file.Seen)
	}
}
