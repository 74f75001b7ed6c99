package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/memory"
	"tenon/internal/workspace"
	"tenon/tool"
)

// A project is a bound repository. The zero project serves to describe the tools.
type project struct {
	Binding
	options Options
	site    *app.Site
	memory  memory.Memory
	tools   map[string]tool.Tool

	// seen has the id of what the client was shown of each file, by its path.
	seen sync.Map

	gitDirs []string
	holds   []hold
}

// open creates nothing.
func open(ctx context.Context, o Options, b Binding) (*project, error) {
	site, err := app.Locate(ctx, app.Options{Dir: b.Root, Env: o.Env})
	if err != nil {
		return nil, err
	}
	p := &project{Binding: b, options: o, site: site, tools: map[string]tool.Tool{}, gitDirs: site.Workspace.GitDirs()}
	if err := p.load(); err != nil {
		p.close()
		return nil, err
	}
	for _, t := range p.offers() {
		p.tools[t.name] = t
	}
	return p, nil
}

func (p *project) load() error {
	for _, path := range append([]string{p.Root}, p.gitDirs...) {
		folder, err := os.OpenRoot(path)
		if err != nil {
			return err
		}
		p.holds = append(p.holds, hold{folder})
	}
	if err := p.site.Configure(); err != nil {
		return err
	}
	m, err := p.site.Memory()
	if err == nil {
		p.memory = *m
		p.memory.Model = "" // the client's model is not the one in Tenon's settings
	}
	return err
}

func (p *project) close() {
	for _, h := range p.holds {
		_ = h.Close()
	}
	_ = p.site.Close()
}

// run is the path of every call: it may read only the repository's open files, and gives no secret away.
func (p *project) run(ctx context.Context, name, args string) (output event.Output, err error) {
	action, err := p.tools[name].Prepare(args)
	if err != nil {
		return output, err
	}
	for _, path := range action.Access.Reads {
		switch name := workspace.Display(p.Root, path); {
		case !workspace.Within(p.Root, path) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"):
			return output, fmt.Errorf("%s is outside the files of %s, to which this server is bound", name, p.Root)
		case p.memory.InStore(path):
			return output, fmt.Errorf("%s is in the memory's store; use recall or list_records, which check the evidence", name)
		case p.memory.Hides(path):
			return output, fmt.Errorf("%s may not be read: it holds credentials, or a rule in Tenon's settings closes it", name)
		}
	}
	if output, err = action.Run(ctx); err != nil {
		return output, errors.New(p.memory.Redact(err.Error()))
	}
	if err := p.noteRead(ctx, output.Seen); err != nil {
		output.Text += "\n[Not counted as read: " + err.Error() + "]"
	}
	output.Text = p.memory.Redact(output.Text)
	return output, nil
}
