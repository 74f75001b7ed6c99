package mcpclient

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/clip"
)

// silenceLimit is how long a call may go with neither a result nor progress.
const silenceLimit = 10 * time.Minute

// calls are the requests that a server is working on, by their progress tokens.
type calls struct {
	mu   sync.Mutex
	open map[string]*call
}

type call struct {
	// line is for the user, and alive puts the time limit off.
	line  string
	alive func()
}

func (c *calls) add(one *call) (token string, remove func()) {
	token = rand.Text()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open == nil {
		c.open = map[string]*call{}
	}
	c.open[token] = one
	return token, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.open, token)
	}
}

// show has a line among the progress until it is removed.
func (c *calls) show(line string) (remove func()) {
	_, remove = c.add(&call{line: line, alive: func() {}})
	return remove
}

// watch returns what to make a request with, so that it is cancelled after a silence.
func (c *calls) watch(ctx context.Context, limit time.Duration) (_ context.Context, _ mcp.Meta, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("the call was cancelled, as its server was silent for %v, its timeout", limit))
	})
	token, remove := c.add(&call{alive: func() { timer.Reset(limit) }})
	return ctx, mcp.Meta{"progressToken": token}, func() {
		remove()
		timer.Stop()
		cancel(nil)
	}
}

func (c *calls) progress(p *mcp.ProgressNotificationParams) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p == nil || c.open[fmt.Sprint(p.ProgressToken)] == nil {
		return
	}
	one, count := c.open[fmt.Sprint(p.ProgressToken)], fmt.Sprint(p.Progress)
	if p.Total > 0 {
		count += fmt.Sprint("/", p.Total)
	}
	one.alive()
	one.line = strings.TrimSpace(count + " " + clip.Line(p.Message, 200))
}

func (c *calls) lines() (lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, token := range slices.Sorted(maps.Keys(c.open)) {
		if line := c.open[token].line; line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
