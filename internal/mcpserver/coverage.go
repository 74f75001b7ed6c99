package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/memory"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// noteRead takes in what a call has shown the client. A file may be read before it is in
// a subsystem, so the server remembers it.
func (p *project) noteRead(ctx context.Context, seen map[string]string) error {
	for path, id := range seen {
		p.seen.Store(path, id)
	}
	return p.markRead(ctx, seen)
}

// markAllRead gives a new subsystem the files that were read before it was written.
func (p *project) markAllRead(ctx context.Context) error {
	seen := map[string]string{}
	for path, id := range p.seen.Range {
		seen[path.(string)] = id.(string)
	}
	return p.markRead(ctx, seen)
}

// markRead counts only the files that were seen whole, and as they still are.
func (p *project) markRead(ctx context.Context, seen map[string]string) error {
	var names []string
	for path, id := range seen {
		if now, err := textfile.Load(path); err == nil && workspace.BlobID(now.Data) == id {
			names = append(names, workspace.Display(p.Root, path))
		}
	}
	if names == nil {
		return nil
	}
	return p.memory.Shared().MarkRead(ctx, names)
}

func (p *project) seenID(path string) string {
	id, _ := p.seen.Load(path)
	text, _ := id.(string)
	return text
}

type coverageArgs struct {
	Subsystem string `json:"subsystem,omitempty" jsonschema:"list this one's unread files"`
	Skip      int    `json:"skip,omitempty" jsonschema:"how many lines to pass over"`
}

func (p *project) coverage(ctx context.Context, a coverageArgs) (string, error) {
	c, err := p.memory.Read(ctx).Coverage()
	if err != nil {
		return "", err
	}
	progress := func(area memory.Area) string { return area.Name + ": " + area.Progress() }
	if a.Subsystem != "" {
		i := slices.IndexFunc(c.Areas, func(area memory.Area) bool { return strings.EqualFold(area.Name, a.Subsystem) })
		if i < 0 {
			return "", fmt.Errorf("there is no subsystem %q; leave it out to list them all", a.Subsystem)
		}
		return page(progress(c.Areas[i]), headed("Unread:", c.Areas[i].Unread), a.Skip), nil
	}
	var lines []string
	for _, area := range c.Areas {
		lines = append(lines, progress(area))
	}
	return page(c.Summary(), append(lines, headed("In no subsystem:", c.Unmapped)...), a.Skip), nil
}

func headed(head string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{head}, lines...)
}

// Method returns how to survey a codebase with the server's tools.
func Method() string {
	return "Use the tools of the MCP server `tenon`. First call `get_project_info`, and stop if its root is not the repository that you\n" +
		"were asked about. `get_coverage` shows what is left to do. Read code with `read_file`, as no other reading counts.\n\n" + memory.SurveyMethod
}

func method(context.Context, struct{}) (string, error) { return Method(), nil }
