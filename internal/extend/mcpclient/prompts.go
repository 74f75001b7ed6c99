package mcpclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/clip"
	"tenon/internal/mcpname"
)

// A Prompt is a server's, as a slash command shows it.
type Prompt struct {
	Name  string `json:"name"`
	Takes string `json:"takes,omitempty"`
	Help  string `json:"help,omitempty"`
}

func (s *server) describe(p *mcp.Prompt) Prompt {
	var takes []string
	for _, a := range p.Arguments {
		if name := strings.ToUpper(clip.Line(a.Name, 40)); a.Required {
			takes = append(takes, name)
		} else {
			takes = append(takes, "["+name+"]")
		}
	}
	return Prompt{strings.ToLower(mcpname.Tool(s.Name, p.Name)), strings.Join(takes, " "), clip.Line(cmp.Or(p.Description, p.Title), 80)}
}

// Prompts returns those that the servers had when they were last ready. It starts none.
func (h *Hub) Prompts() (all []Prompt) {
	for _, s := range h.all() {
		m, _ := s.memo().Read()
		all = append(all, m.Prompts...)
	}
	return all
}

// Prompt returns the function that fills in a prompt, or nil if the name is no server's.
func (h *Hub) Prompt(name string) func(ctx context.Context, args string) (string, error) {
	part, own, ok := mcpname.Split(name)
	s := h.find(part)
	if !ok || s == nil {
		return nil
	}
	return func(ctx context.Context, args string) (string, error) {
		c, err := s.await(ctx)
		if err != nil {
			return "", err
		}
		var names []string
		for _, p := range c.prompts {
			command := s.describe(p).Name
			if names = append(names, "/"+command); strings.EqualFold(p.Name, own) || strings.EqualFold(command, name) {
				return s.fill(ctx, p, args)
			}
		}
		return "", fmt.Errorf("the MCP server %s has no prompt %q; it has %s", s.Name, own, cmp.Or(strings.Join(names, ", "), "none"))
	}
}

func (s *server) fill(ctx context.Context, p *mcp.Prompt, args string) (string, error) {
	values, err := bind(p.Arguments, args)
	if usage := s.describe(p); err != nil {
		return "", fmt.Errorf("%w; write /%s", err, strings.TrimSpace(usage.Name+" "+usage.Takes))
	}
	result, err := request(ctx, s, func(ctx context.Context, l *link, meta mcp.Meta) (*mcp.GetPromptResult, error) {
		return l.GetPrompt(ctx, &mcp.GetPromptParams{Meta: meta, Name: p.Name, Arguments: values})
	})
	if err != nil {
		return "", err
	}
	r := reading{textOnly: true}
	for _, m := range result.Messages {
		if m != nil {
			r.add(m.Content)
		}
	}
	if strings.TrimSpace(r.text()) == "" {
		return "", fmt.Errorf("the prompt %s is empty", p.Name)
	}
	return r.text(), nil
}

// bind gives words to a prompt's arguments, by NAME=VALUE or in order. The last takes all that are left.
func bind(arguments []*mcp.PromptArgument, line string) (map[string]string, error) {
	values, open := map[string]string{}, slices.Clone(arguments)
	var loose []string
	for _, word := range words(line) {
		name, value, named := strings.Cut(word, "=")
		if i := slices.IndexFunc(open, func(a *mcp.PromptArgument) bool { return named && strings.EqualFold(a.Name, name) }); i >= 0 {
			values[open[i].Name] = value
			open = slices.Delete(open, i, i+1)
		} else {
			loose = append(loose, word)
		}
	}
	if len(open) == 0 && len(loose) > 0 {
		return nil, fmt.Errorf("%q is one argument too many", loose[0])
	}
	for i, a := range open {
		switch {
		case i >= len(loose) && a.Required:
			return nil, fmt.Errorf("%s is missing", strings.ToUpper(a.Name))
		case i >= len(loose):
		case i == len(open)-1:
			values[a.Name] = strings.Join(loose[i:], " ")
		default:
			values[a.Name] = loose[i]
		}
	}
	return values, nil
}

// words cuts a line at the spaces outside double quotes.
func words(line string) (all []string) {
	quoted := false
	cut := strings.Map(func(r rune) rune {
		if quoted = quoted != (r == '"'); !quoted && r == ' ' {
			return 0
		}
		return r
	}, line)
	for word := range strings.FieldsFuncSeq(cut, func(r rune) bool { return r == 0 }) {
		if before, inside, found := strings.Cut(word, `"`); found && strings.HasSuffix(inside, `"`) && (before == "" || strings.HasSuffix(before, "=")) {
			word = before + strings.TrimSuffix(inside, `"`)
		}
		all = append(all, word)
	}
	return all
}
