package chat

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"tenon/internal/atomicfile"
	"tenon/internal/secret"
)

const (
	maxHistory   = 500
	maxLineBytes = 10_000
)

func (c *Chat) history() atomicfile.JSON[[]string] {
	sum := sha256.Sum256([]byte(c.site.Workspace.Project()))
	return atomicfile.JSON[[]string]{Path: filepath.Join(c.site.Folders.History(), fmt.Sprintf("%x.json", sum[:6])), Version: 1}
}

// History returns what was typed in this project's chats, the oldest first.
func (c *Chat) History() []string {
	lines, _ := c.history().Read() // a chat works without it
	return lines
}

// Remember adds a line to the history, unless it is very long or has a token in it.
func (c *Chat) Remember(line string) {
	var known secret.Redactor
	if known.AddVariables(c.options.Env); line == "" || len(line) > maxLineBytes || known.Redact(line) != line {
		return
	}
	_ = c.history().Update(func(lines *[]string) error {
		kept := append(slices.DeleteFunc(*lines, func(old string) bool { return old == line }), line)
		*lines = kept[max(0, len(kept)-maxHistory):]
		return nil
	})
}

// forget takes lines out of the history.
func (c *Chat) forget(said []string) error {
	return c.history().Update(func(lines *[]string) error {
		*lines = slices.DeleteFunc(*lines, func(line string) bool { return slices.Contains(said, line) })
		return nil
	})
}
