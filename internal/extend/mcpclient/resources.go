package mcpclient

import (
	"context"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tenon/internal/clip"
	"tenon/internal/mcpname"
	"tenon/model"
	"tenon/tool"
)

// readResource is the tool that Tenon adds to a server that has resources.
const readResource = "read_resource"

func resourceReader(server string, c *catalog) entry {
	name := readResource
	for c.has(mcpname.Tool(server, name)) {
		name += "_"
	}
	return entry{outside: tool.OnlyReads, ToolSpec: model.ToolSpec{
		Name: mcpname.Tool(server, name), Description: "Read a resource of this server, or list them if uri is left out.",
		Schema: []byte(`{"type":"object","properties":{"uri":{"type":"string"}}}`),
	}}
}

func readResources(ctx context.Context, l *link, meta mcp.Meta, uri string) (r reading, err error) {
	if uri == "" {
		return listResources(ctx, l)
	}
	result, err := l.ReadResource(ctx, &mcp.ReadResourceParams{Meta: meta, URI: uri})
	if err != nil {
		return r, err
	}
	for _, contents := range result.Contents {
		r.addResource(contents)
	}
	return r, nil
}

func listResources(ctx context.Context, l *link) (r reading, err error) {
	line := func(uri, name, description string) {
		r.say("%s", strings.TrimSpace(uri+" ("+name+") "+clip.Line(description, 120)))
	}
	resources, err := collect(l.Resources(ctx, nil))
	if err != nil && len(resources) == 0 {
		return r, err
	}
	templates, _ := collect(l.ResourceTemplates(ctx, nil)) // which not every server knows
	for _, t := range templates {
		line(t.URITemplate, t.Name, t.Description)
	}
	for _, resource := range resources {
		line(resource.URI, resource.Name, resource.Description)
	}
	return r, nil
}
