// Package control holds the tools with which a model steers its own turn.
package control

import (
	"cmp"
	"context"
	"strings"

	"tenon/event"
	"tenon/tool"
)

const giveUpDescription = "End the task as not done, when something that you cannot fix blocks it. Say what, and what would help."

type giveUpArgs struct {
	Reason string `json:"reason"`
}

// GiveUp returns the tool that ends a turn as blocked.
func GiveUp() tool.Tool {
	return tool.New("give_up", giveUpDescription, func(a giveUpArgs) (tool.Action, error) {
		reason := cmp.Or(strings.TrimSpace(a.Reason), "the model gave up without a reason")
		return tool.Action{
			Access: tool.Access{Ordered: true},
			Run:    func(context.Context) (event.Output, error) { return event.Output{Text: reason, GaveUp: true}, nil },
		}, nil
	})
}
