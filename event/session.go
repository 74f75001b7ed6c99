package event

// Session is the first event of every journal.
type Session struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Dir     string `json:"dir" redact:"no"`
	// Parent is the session that started this one as a subagent, if any.
	Parent string `json:"parent,omitempty"`
}

// Setup records what a process runs the session with, each time one opens it or a setting changes.
type Setup struct {
	// Dir is the working folder, and Root the workspace around it.
	Dir    string `json:"dir" redact:"no"`
	Root   string `json:"root" redact:"no"`
	Host   string `json:"host"`
	URL    string `json:"url,omitempty"`
	API    string `json:"api,omitempty"`
	Model  string `json:"model"`
	Window int    `json:"window"`
	// Why says how the host was chosen.
	Why string `json:"why,omitempty"`
	// Settings holds the choices that a resumed session keeps, by key.
	Settings map[string]string `json:"settings,omitempty"`
	// Environment is the prompt's picture of the folder. A resumed session keeps
	// it, so that its requests keep their prefix.
	Environment string `json:"environment"`
	// Terms tell the model how its work is checked and limited now.
	Terms string `json:"terms,omitempty"`
	// Verify is the command that the user gave, and Fixed the tokens of the prompt and the tools.
	Verify string `json:"verify,omitempty"`
	Fixed  int    `json:"fixed"`
	// Path is the PATH that commands get.
	Path string `json:"path,omitempty" redact:"no"`
	// Mode and Sandbox are the limits on calls.
	Mode    string `json:"mode"`
	Sandbox string `json:"sandbox"`
}

// Warning is for the user alone; the model does not see it.
type Warning struct {
	Message string `json:"message"`
}

// Kind implements Body.
func (Session) Kind() string { return "session" }

// Kind implements Body.
func (Setup) Kind() string { return "setup" }

// Kind implements Body.
func (Warning) Kind() string { return "warning" }
