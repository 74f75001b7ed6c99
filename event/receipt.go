package event

import "time"

// Verify says that the verify command is about to run.
type Verify struct {
	Command string `json:"command"`
}

// A Receipt is evidence that Tenon observed: a command ran on a tree of files
// and ended in a certain way. It is fresh while the tree id is the same.
type Receipt struct {
	Command string `json:"command"`
	// Dir is where the command ran, relative to the root of the tree.
	Dir string `json:"dir"`
	// Tree is the id of the files when the command began, or "" if git could not tell.
	Tree     string `json:"tree"`
	Exit     int    `json:"exit"`
	TimedOut bool   `json:"timed_out,omitempty"`
	// Digest is the SHA-256 of the stored output, and its name among the blobs.
	Digest string `json:"digest"`
	// Tail is the useful part of the output.
	Tail       string    `json:"tail"`
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	// Reused marks an earlier receipt that stood in for a new run.
	Reused bool `json:"reused,omitempty"`
	// Imported marks one that came in a bundle. It is history, and proves nothing here.
	Imported bool `json:"imported,omitempty"`
}

// Passed reports whether the command succeeded.
func (r Receipt) Passed() bool { return r.Exit == 0 && !r.TimedOut }

// Kind implements Body.
func (Verify) Kind() string { return "verify" }

// Kind implements Body.
func (Receipt) Kind() string { return "receipt" }
