package event

// Steer is a message that the user sent during a turn. The model gets it at the next
// Heard or Prompt.
type Steer struct{ Prompt }

// Heard says that the model's next request has the messages that were waiting.
type Heard struct{}

// Note is background from outside the session. It starts no turn, and the model gets it
// with the next one. It is both the command and its record.
type Note struct {
	Source string `json:"source,omitempty"`
	Text   string `json:"text"`
}

// Shell is a command that the user runs between turns, and the model is told of. As a
// command it has no outcome yet.
type Shell struct {
	Command string `json:"command"`
	Output  string `json:"output,omitempty"`
	Exit    int    `json:"exit,omitempty"`
}

// Live is what goes on in a session between its events. It is never stored, has no
// number, and replaces the one before.
type Live struct {
	// Busy is true during a turn, and during a command that takes a while.
	Busy bool `json:"busy,omitempty"`
	// Text and Reasoning are the reply so far.
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	// Command is the user's own command, while it runs.
	Command string `json:"command,omitempty"`
	// Output is the end of what the running command has printed.
	Output string `json:"output,omitempty"`
}

// Kind implements Body.
func (Steer) Kind() string { return "steer" }

// Kind implements Body.
func (Heard) Kind() string { return "heard" }

// Kind implements Body.
func (Note) Kind() string { return "note" }

// Kind implements Body.
func (Shell) Kind() string { return "shell" }

// Kind implements Body.
func (Live) Kind() string { return "live" }
