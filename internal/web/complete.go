package web

import (
	"context"
	"strings"
	"sync"

	"tenon/internal/chat"
	"tenon/internal/prompt"
	"tenon/internal/tui/fuzzy"
)

const mostSuggestions = 30

// A suggestion replaces the end of the text before the caret, which is Replaces, with Value.
type suggestion struct {
	Label    string `json:"label"`
	Help     string `json:"help"`
	Replaces string `json:"replaces"`
	Value    string `json:"value"`
}

// A completer keeps the list of files from the first mention to the end of the next turn.
type completer struct {
	mu    sync.Mutex
	names []string
	index *fuzzy.Index
}

func (c *completer) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index = nil
}

func (c *completer) suggest(ctx context.Context, from *chat.Chat, before string) (all []suggestion) {
	query, isMention := prompt.Mentioning(before)
	if !isMention {
		if strings.HasPrefix(before, "/") {
			for _, command := range from.Complete(before) {
				all = append(all, suggestion{command.Label, command.Help, before, command.Line})
			}
		}
		return all
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.index == nil {
		c.names = from.Files(ctx)
		c.index = fuzzy.New(c.names)
	}
	for _, i := range c.index.Paths(strings.TrimPrefix(query, `"`), mostSuggestions) {
		all = append(all, suggestion{Label: c.names[i], Replaces: query, Value: prompt.Mention(c.names[i]) + " "})
	}
	return all
}
