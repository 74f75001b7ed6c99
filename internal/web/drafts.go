package web

import (
	"maps"
	"sync"

	"tenon/internal/chat"
)

// drafts hold the settings of pages that have no session yet, and so no journal to keep them
// while the page connects again. Each page gives itself a name.
type drafts struct {
	mu     sync.Mutex
	byPage map[string]chat.Options
}

// keep notes what a page's chat is like now.
func (d *drafts) keep(page string, c *chat.Chat) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.byPage, page); page != "" && c.ID() == "" {
		d.byPage[page] = c.Draft()
	}
}

func (d *drafts) find(page string) (chat.Options, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	o, ok := d.byPage[page]
	o.Flags = maps.Clone(o.Flags)
	return o, ok
}
