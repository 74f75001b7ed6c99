package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tenon/event"
	"tenon/internal/prompt"
)

// A Command is a slash command that an extension adds.
type Command struct {
	// Takes says what follows the name.
	Name, Takes, Help string
	// Idle keeps it from running during a turn.
	Idle bool
	// Run is nil for one that is only listed.
	Run func(ctx context.Context, args string) (Answer, error)
}

// An Answer is what a command comes to: Text for the user, a Prompt for the model, or both.
type Answer struct{ Text, Prompt string }

// Command returns the command of a name.
func (s *Session) Command(name string) (Command, bool) {
	if command, ok := s.parts.Unlisted(name); ok {
		return command, true
	}
	commands := s.parts.Commands()
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Run != nil && strings.EqualFold(c.Name, name) })
	if i < 0 {
		return Command{}, false
	}
	return commands[i], true
}

func (s *Session) run(ctx context.Context, r event.Run) (Answer, error) {
	command, ok := s.Command(r.Name)
	if !ok {
		return Answer{}, fmt.Errorf("the session has no command /%s", r.Name)
	} else if busy, _ := s.Busy(); busy && command.Idle {
		return Answer{}, errBusy
	}
	return command.Run(ctx, r.Args)
}

// runCommand sends on the prompt that a command makes.
func (s *Session) runCommand(ctx context.Context, r event.Run) (string, error) {
	answer, err := s.run(ctx, r)
	if err == nil && answer.Prompt != "" {
		_, err = s.Send(ctx, event.Prompt{Text: answer.Prompt, Files: prompt.Mentions(r.Args)})
	}
	return answer.Text, err
}

// Expand returns the prompt that a task stands for if it names a command, and else the task.
func (s *Session) Expand(ctx context.Context, p event.Prompt) (event.Prompt, error) {
	end := strings.IndexFunc(p.Text+" ", unicode.IsSpace)
	name, args := p.Text[:end], p.Text[end:]
	if !strings.HasPrefix(name, "/") {
		return p, nil
	} else if _, ok := s.Command(name[1:]); !ok {
		return p, nil
	}
	answer, err := s.run(ctx, event.Run{Name: name[1:], Args: strings.TrimSpace(args)})
	if p.Text = answer.Prompt; err == nil && p.Text == "" {
		err = Refusal{fmt.Errorf("%s gives the model no task, but says: %s", name, answer.Text)}
	}
	return p, err
}
