// Package tui is the full-screen chat. It shows what a chat's back end reports, and
// hands it what the user does.
package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/tui/styled"
)

// Options say how a screen starts.
type Options struct {
	// Env is the environment, and Theme light, dark or auto.
	Env   []string
	Theme string
	// Prompt is sent at once if it is not "". Images are the paths of pictures for the first message.
	Prompt string
	Images []string
}

// A backend is what the screen needs of a chat.
type backend interface {
	session
	completer
	position
	History() []string
	Remember(line string)
	TempFile(ext string, data []byte) (path string, err error)
}

type session interface {
	Next(context.Context) (chat.Update, error)
	Submit(ctx context.Context, line string, images []string) (chat.Outcome, error)
	Answer(context.Context, event.Answer) error
	Interrupt(context.Context) error
	CycleMode(context.Context) error
	Status() chat.Status
}

// A position is how far the back end has got: its session, and the number of that one's last event.
type position interface {
	ID() string
	Last() int
}

type completer interface {
	Complete(line string) []chat.Completion
	Files(context.Context) []string
}

// Run shows a chat on the process's terminal until the user leaves.
func Run(ctx context.Context, c *chat.Chat, o Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, c, o)
	if err := errors.Join(show(ctx, m, o), m.failure); err != nil {
		return err
	}
	select { // a message that was entered just before leaving must still arrive
	case <-m.requests.Clear():
	case <-ctx.Done():
	case <-time.After(10 * time.Second):
	}
	if m.farewell == nil {
		m.farewell = new(c.Farewell())
	}
	if text := strings.TrimRight(*m.farewell, "\n"); text != "" {
		fmt.Println(styled.Escape(text))
	}
	return nil
}

// show runs a screen. A signal that ends it is no error.
func show(ctx context.Context, screen tea.Model, o Options) error {
	_, err := tea.NewProgram(screen,
		tea.WithContext(ctx), tea.WithEnvironment(o.Env), tea.WithFPS(120),
		// Left to itself, Bubble Tea would read terminfo and run tmux before the first frame.
		tea.WithColorProfile(profile(o.Env)),
	).Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		err = nil
	}
	return err
}
