package event

import "tenon/model"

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
	// GaveUp ends the turn as blocked, with Text as the reason.
	GaveUp bool `json:"gave_up,omitempty"`
}
