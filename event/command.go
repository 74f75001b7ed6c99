package event

// A Command is what a front end asks of a session.
type Command interface {
	command()
}

// Interrupt ends the running turn and keeps its progress.
type Interrupt struct{}

func (Prompt) command()    {}
func (Answer) command()    {}
func (Interrupt) command() {}
