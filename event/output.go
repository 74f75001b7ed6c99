package event

import "tenon/model"

// Output is what a tool call produced. The model sees Text and Images.
type Output struct {
	Text   string        `json:"text"`
	Images []model.Image `json:"images,omitempty"`
	// Failed marks a call that was refused or did not succeed.
	Failed bool `json:"failed,omitempty"`
	// Diff is a unified diff of what a file tool changed.
	Diff    string   `json:"diff,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	// MayWrite marks a command that can also have changed what git ignores.
	MayWrite bool `json:"may_write,omitempty"`
	// Unwatched marks a call whose Changes may be incomplete, as when it left a job running.
	Unwatched bool `json:"unwatched,omitempty"`
	// Seen maps absolute paths to the ids of contents that the model now knows whole.
	Seen map[string]string `json:"seen,omitempty"`
	// GaveUp ends the turn as blocked, with Text as the reason.
	GaveUp bool `json:"gave_up,omitempty"`
}

// A Change records that a call altered the file at an absolute path.
type Change struct {
	Path   string `json:"path"`
	Before File   `json:"before,omitzero"`
	After  File   `json:"after,omitzero"`
}

// A File is one state of a path. The zero File means that nothing was there.
type File struct {
	// ID is git's blob id for the exact bytes, or for a link's target.
	ID   string `json:"id"`
	Link bool   `json:"link,omitempty"`
	// Perm holds the permission bits of a regular file.
	Perm uint32 `json:"perm,omitempty"`
}
