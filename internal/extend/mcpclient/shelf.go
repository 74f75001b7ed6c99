package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/mcpname"
	"tenon/internal/suggest"
	"tenon/model"
	"tenon/tool"
)

// A Shelf is one session's view of the servers' tools. It implements session.Shelf.
type Shelf struct {
	Hub   *Hub
	Offer event.Offer
	// Only, if not nil, names the servers and tools that the session has.
	Only []string
	// PageBytes is the most text of a result. Save keeps a longer one, and returns its path.
	PageBytes int
	Save      func(text string) (string, error)
}

func (f Shelf) holds(name string) bool {
	server, own, _ := mcpname.Split(name)
	return f.Only == nil || slices.ContainsFunc(f.Only, func(only string) bool {
		onlyServer, onlyTool, _ := mcpname.Split(mcpname.Respell(only))
		return strings.EqualFold(onlyServer, server) && (own == "" || onlyTool == "" || onlyTool == "*" || strings.EqualFold(onlyTool, own))
	})
}

// Specs returns the tools that each request has.
func (f Shelf) Specs() []model.ToolSpec {
	return slices.DeleteFunc(slices.Clone(f.Offer.Tools), func(t model.ToolSpec) bool { return f.server(t.Name) == nil })
}

// Hints names the servers.
func (f Shelf) Hints() (hints []string) {
	for _, s := range f.Hub.servers {
		if hint := f.Offer.Hints[s.prefix]; f.holds(s.prefix) {
			hints = append(hints, s.prefix+" ("+strings.TrimSuffix("lists its tools: "+hint, ": ")+")")
		}
	}
	return hints
}

func (f Shelf) server(name string) *server {
	part, _, ok := mcpname.Split(name)
	if !ok || !f.holds(name) {
		return nil
	}
	return f.Hub.find(part)
}

// Prepare is tool.Tool's for a tool of a server, and also returns its proper name. That is "" if
// the name is no server's.
func (f Shelf) Prepare(name, args string) (string, tool.Action, error) {
	name = mcpname.Respell(name)
	s := f.server(name)
	if s == nil {
		return "", tool.Action{}, nil
	}
	_, own, _ := mcpname.Split(name)
	if own == "" {
		action, _ := f.Describe(name)
		return "use", action, nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(cmp.Or(args, "{}"))) != nil || compact.Bytes()[0] != '{' {
		return name, tool.Action{}, errors.New("the arguments must be a JSON object")
	}
	title := strings.TrimPrefix(compact.String(), "{}") // all of them, since the user may be asked to allow them
	c, current := s.known()
	if name = s.prefix + "__" + own; !current {
		return name, tool.Action{}, tool.Pending{Title: title, Wait: func(ctx context.Context) error {
			_, err := s.await(ctx)
			return err
		}}
	}
	e, err := f.entry(s, c, name)
	if err != nil {
		return name, tool.Action{}, err
	}
	return e.Name, tool.Action{
		Title: title, Access: tool.Access{Outside: e.outside},
		Run: func(ctx context.Context) (event.Output, error) { return f.call(ctx, s, e, compact.Bytes()) },
	}, nil
}

func (f Shelf) entry(s *server, c *catalog, name string) (entry, error) {
	if e, ok := c.find(name); ok && f.holds(e.Name) {
		return e, nil
	}
	var names []string
	for _, e := range c.tools {
		if f.holds(e.Name) {
			names = append(names, e.Name)
		}
	}
	remedy := fmt.Sprintf(`call use with {"tool":%q} to list them`, s.prefix)
	if nearest := suggest.Nearest(name, names); nearest != "" {
		remedy = "the nearest is " + nearest + ", or " + remedy
	}
	return entry{}, fmt.Errorf("%s is not among its server's tools; %s", name, remedy)
}

func (f Shelf) call(ctx context.Context, s *server, e entry, args json.RawMessage) (event.Output, error) {
	failed := false
	r, err := request(ctx, s, func(ctx context.Context, l *link, meta mcp.Meta) (reading, error) {
		if e.own == "" {
			return readResources(ctx, l, meta, gjson.GetBytes(args, "uri").String())
		}
		result, err := l.CallTool(ctx, &mcp.CallToolParams{Meta: meta, Name: e.own, Arguments: args})
		if err != nil {
			return reading{}, err
		}
		failed = result.IsError
		return readResult(result), nil
	})
	if err != nil {
		r.say("%v", err) // which may be the server's words, and of any length
	}
	output := f.page(r.text())
	if output.Images, output.Failed = r.images, failed || err != nil; output.Failed && !fits(args, e.Schema) {
		output.Text += fmt.Sprintf("\n%s takes %s", e.Name, clip.Line(string(e.Schema), f.PageBytes/4))
	}
	return output, nil
}

// page makes a result of a server's words.
func (f Shelf) page(text string) event.Output {
	if len(text) > f.PageBytes {
		path, err := f.Save(text)
		if text = clip.Output([]byte(text), f.PageBytes, false); err == nil {
			text += "\n[the whole result is in " + path + "]"
		}
	}
	return event.Output{Text: cmp.Or(text, "(no content)"), Fetched: true}
}

// Describe returns the action that tells of a tool, or lists those of a server.
func (f Shelf) Describe(name string) (tool.Action, bool) {
	name = mcpname.Respell(name)
	s := f.server(name)
	return tool.Action{Title: name, Run: func(ctx context.Context) (event.Output, error) {
		c, err := s.await(ctx)
		if err != nil {
			return event.Output{}, err
		}
		_, own, _ := mcpname.Split(name)
		if own == "" || own == "*" {
			return f.page(f.listing(c)), nil
		}
		e, err := f.entry(s, c, s.prefix+"__"+own)
		if err != nil {
			return event.Output{}, err
		}
		return f.page(fmt.Sprintf("%s\nCall use with these args: %s", e.Description, e.Schema)), nil
	}}, s != nil
}

// listing says as much of each tool as a page has room for.
func (f Shelf) listing(c *catalog) (text string) {
	for _, detail := range []func(entry) string{
		func(e entry) string { return " " + signature(e.Schema) + " " + clip.Line(e.Description, 160) },
		func(e entry) string { return " " + clip.Line(e.Description, 60) },
		func(entry) string { return "" },
	} {
		lines := []string{"Call use with one of these tools and its args, or without args to have it described in full."}
		for _, e := range c.tools {
			if f.holds(e.Name) {
				lines = append(lines, e.Name+detail(e))
			}
		}
		if c.instructions != "" {
			lines = append(lines, "The server says: "+clip.Output([]byte(c.instructions), f.PageBytes/8, false))
		}
		if text = strings.Join(lines, "\n"); len(text) <= f.PageBytes {
			break
		}
	}
	return text
}
