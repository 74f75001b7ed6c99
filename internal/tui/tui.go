// Package tui is the full-screen chat.
package tui

import (
	"context"
	"errors"

	"tenon/internal/chat"
)

// Options are what the chat starts with.
type Options struct {
	Env   []string
	Theme string
	// Prompt is sent at once, with Images, unless it is "".
	Prompt string
	Images []string
}

var errMissing = errors.New("the full-screen chat is not built in; use --plain")

// Run shows the chat until the user leaves it.
func Run(context.Context, *chat.Chat, Options) error { return errMissing }

// Pick lets the user choose an item, and returns its index, or -1 if they cancel.
func Pick(context.Context, string, []string, Options) (int, error) { return -1, errMissing }
