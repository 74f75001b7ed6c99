package web

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/app"
	"tenon/internal/page"
)

const (
	listEvery    = time.Second
	mostSessions = 100
)

// A listing is read once for all pages.
type listing struct {
	mu     sync.Mutex
	read   time.Time
	listed []app.Listed
}

func (s *Server) listed(maxAge time.Duration) []app.Listed {
	s.list.mu.Lock()
	defer s.list.mu.Unlock()
	if time.Since(s.list.read) >= maxAge {
		s.list.listed, _ = s.Site.List(s.All) // what cannot be read is left out
		s.list.read = time.Now()
	}
	return s.list.listed
}

// check keeps a page to the sessions that it may list.
func (s *Server) check(id string) error {
	named := func(l app.Listed) bool { return strings.HasPrefix(l.ID, id) }
	if id == s.Watch || slices.ContainsFunc(s.listed(listEvery), named) || slices.ContainsFunc(s.listed(0), named) {
		return nil
	}
	return fmt.Errorf("there is no session %q here; for those of other projects, start tenon web with --scope all", id)
}

func (s *Server) sessions(current string) g.Node {
	if s.Watch != "" {
		return nil
	}
	var rows g.Group
	for _, l := range s.listed(listEvery / 2) {
		if l.ID != current && (len(rows) >= mostSessions || l.Parent != "" && l.State == "") {
			continue
		}
		where := l.Updated.Format("Jan 2, 15:04")
		if l.Parent != "" {
			where += " · subagent"
		} else if s.All {
			where += " · " + filepath.Base(l.Dir)
		}
		rows = append(rows, h.A(h.Href("#"+l.ID), g.If(l.ID == current, h.Aria("current", "page")),
			h.Span(h.Class("name"), text(cmp.Or(l.Title, "No message yet"))), h.Small(text(where), page.Badge(l.State))))
	}
	return rows
}
