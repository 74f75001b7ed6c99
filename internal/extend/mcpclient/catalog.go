package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/mcpname"
	"tenon/model"
	"tenon/tool"
)

// maxListed ends a list whose pages never do.
const maxListed = 5_000

// A catalog is what a server had at one time. It never changes.
type catalog struct {
	instructions string
	tools        []entry
	prompts      []*mcp.Prompt
}

// An entry is one tool.
type entry struct {
	model.ToolSpec
	// own is the server's name for it, or "" for the tool that reads resources.
	own     string
	outside tool.Outside
}

// list fetches the catalog.
func (s *server) list(ctx context.Context, l *link) error {
	s.listing.Lock()
	defer s.listing.Unlock()
	c := &catalog{instructions: l.InitializeResult().Instructions}
	has := cmp.Or(l.InitializeResult().Capabilities, &mcp.ServerCapabilities{})
	// Some servers have tools and do not say so.
	tools, err := collect(l.Tools(ctx, nil))
	if err != nil && (has.Tools != nil || !answered(err)) {
		return err
	}
	for _, t := range tools {
		if !s.keeps(t.Name) {
			continue
		}
		if err := c.add(s.Name, t); err != nil {
			s.warn("has a tool that is left out, %s: %v", t.Name, err)
		}
	}
	if reader := resourceReader(s.Name, c); has.Resources != nil && s.keeps(readResource) {
		c.tools = append(c.tools, reader)
	}
	if has.Prompts != nil {
		if c.prompts, err = collect(l.Prompts(ctx, nil)); err != nil {
			s.warn("does not list its prompts: %v", plainly(err))
		}
		c.prompts = slices.DeleteFunc(c.prompts, func(p *mcp.Prompt) bool { return slices.Contains(p.Arguments, nil) })
	}
	s.locked(func() { s.catalog = c })
	s.remember(c)
	return nil
}

func collect[T any](all iter.Seq2[*T, error]) (items []*T, err error) {
	for item, err := range all {
		switch {
		case err != nil:
			return items, err
		case len(items) == maxListed:
			return items, fmt.Errorf("it lists more than %d", maxListed)
		case item != nil:
			items = append(items, item)
		}
	}
	return items, nil
}

// keeps applies the user's filters to a server's own name for a tool.
func (s *server) keeps(name string) bool {
	flat := strings.NewReplacer("/", "\x00") // so that a star matches a slash too
	matches := func(glob string) bool {
		ok, _ := doublestar.Match(flat.Replace(glob), flat.Replace(name))
		return ok || glob == name || glob == mcpname.Tool(s.Name, name)
	}
	return (s.IncludeTools == nil || slices.ContainsFunc(s.IncludeTools, matches)) && !slices.ContainsFunc(s.ExcludeTools, matches)
}

func (c *catalog) add(server string, t *mcp.Tool) error {
	name := mcpname.Tool(server, t.Name)
	if t.Name == "" || c.has(name) {
		return errors.New("it has no name of its own")
	}
	schema, err := adapt(t.InputSchema)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(schema)
	if err == nil {
		spec := model.ToolSpec{Name: name, Description: cmp.Or(t.Description, t.Title, t.Name), Schema: encoded}
		c.tools = append(c.tools, entry{spec, t.Name, outside(t.Annotations)})
	}
	return err
}

func (c *catalog) has(name string) bool {
	return slices.ContainsFunc(c.tools, func(e entry) bool { return e.Name == name })
}

// find returns the tool that a model means. Case and an alias's hash may be off, if that leaves one.
func (c *catalog) find(name string) (entry, bool) {
	var near []entry
	for _, e := range c.tools {
		if e.Name == name {
			return e, true
		} else if strings.EqualFold(e.Name, name) || strings.EqualFold(mcpname.Stem(e.Name), name) {
			near = append(near, e)
		}
	}
	if len(near) != 1 {
		return entry{}, false
	}
	return near[0], true
}

func outside(hints *mcp.ToolAnnotations) tool.Outside {
	says := func(hint *bool, value bool) bool { return hint != nil && *hint == value }
	switch {
	case hints == nil:
	case hints.ReadOnlyHint && says(hints.OpenWorldHint, true):
		return tool.Fetches
	case hints.ReadOnlyHint:
		return tool.OnlyReads
	case says(hints.DestructiveHint, true):
		return tool.Destroys
	case says(hints.DestructiveHint, false) && says(hints.OpenWorldHint, false):
		return tool.Adds
	}
	return tool.Changes
}
