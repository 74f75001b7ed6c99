package event

// Mask replaces the results of calls with a short note in what the model sees.
type Mask struct {
	Calls []string `json:"calls"`
	Shrink
}

// Summary replaces the conversation that the model sees with the user's own words,
// a note, and the last exchanges.
type Summary struct {
	Note string `json:"note"`
	// Keep is how many of the model's replies stay, each with the message after it.
	Keep int `json:"keep"`
	// Without lists the turns whose words are too long to stay.
	Without []int `json:"without,omitempty"`
	Shrink
}

// Clip cuts the texts that the model has not answered yet to a number of bytes each.
type Clip struct {
	Bytes int `json:"bytes"`
	Shrink
}

// Shrink gives the estimated tokens of the next request before and after a rewrite.
type Shrink struct {
	Before int `json:"before"`
	After  int `json:"after"`
}

// Tasks is the model's task list. It replaces the one before.
type Tasks struct {
	Items []Task `json:"items"`
}

// A Task is one item of the list.
type Task struct {
	Text string `json:"text"`
	// Status is todo, doing, done or dropped.
	Status string `json:"status"`
}

// String returns the list with one item a line.
func (t Tasks) String() (text string) {
	for i, task := range t.Items {
		if i > 0 {
			text += "\n"
		}
		text += "[" + task.Status + "] " + task.Text
	}
	return text
}

// Kind implements Body.
func (Mask) Kind() string { return "mask" }

// Kind implements Body.
func (Summary) Kind() string { return "summary" }

// Kind implements Body.
func (Clip) Kind() string { return "clip" }

// Kind implements Body.
func (Tasks) Kind() string { return "tasks" }
