package event

// Checkpoint says that a command which may write is about to run. If no Changed
// follows, Tenon was killed and the command's changes are unknown.
type Checkpoint struct {
	// Manifest names, in the checkpoint store, the list of the files that git could
	// not bring back. It is "" if the checkpoint failed.
	Manifest string `json:"manifest"`
}

// Changed records what one call or command did to the files.
type Changed struct {
	By    Actor    `json:"by"`
	Files []Change `json:"files,omitempty"`
	// Command is the one that ran, if any. It can also have changed what git ignores.
	Command string `json:"command,omitempty"`
	// Partial says that Files may lack something: a checkpoint failed, or a job runs on.
	Partial bool `json:"partial,omitempty"`
}

// An Actor is what changes files.
type Actor string

// The actors.
const (
	ByModel  Actor = "model"
	ByCheck  Actor = "check"
	ByVerify Actor = "verify"
)

// A Change is one file, at an absolute path, before and after.
type Change struct {
	Path   string `json:"path" redact:"no"`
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

// Rewind takes turns back or, as a redo, brings them back.
type Rewind struct {
	// Files and Conversation list the turns whose part of that kind is affected.
	Files        []int `json:"files,omitempty"`
	Conversation []int `json:"conversation,omitempty"`
	Redo         bool  `json:"redo,omitempty"`
	// Changes are what is done to the files. They are recorded before they are made.
	Changes []Change `json:"changes,omitempty"`
}

// Kind implements Body.
func (Checkpoint) Kind() string { return "checkpoint" }

// Kind implements Body.
func (Changed) Kind() string { return "changed" }

// Kind implements Body.
func (Rewind) Kind() string { return "rewind" }
