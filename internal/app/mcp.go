package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"tenon/event"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/secret"
	"tenon/internal/session"
)

// Version is the release that this code leads up to.
var Version = "0.1.0"

// ProjectServers returns the path of the project's list of MCP servers.
func (s *Site) ProjectServers() string { return filepath.Join(s.Workspace.Root, ".mcp.json") }

// idle says why a server is not started whoever trusts it, or returns "".
func idle(c mcpclient.Config) string {
	switch {
	case c.Disabled:
		return "disabled"
	case c.Name == "tenon" && len(c.Args) > 1 && c.Args[0] == "mcp" && c.Args[1] == "serve": // as tenon mcp install leaves it for other agents
		return "built in"
	}
	return ""
}

func (s *Site) serverClaims() (claims []string, err error) {
	servers, _, err := mcpclient.Read(s.ProjectServers())
	for _, c := range servers {
		if idle(c) == "" {
			claims = append(claims, c.Claim())
		}
	}
	return claims, err
}

// servers returns the MCP servers to start, and those that are left out. One of the options
// replaces the project's of the same name, and that the user's.
func (s *Site) servers() (used []mcpclient.Config, unused []mcpclient.Status, err error) {
	user, warnings, userErr := mcpclient.Read(s.Folders.Servers())
	project, more, projectErr := mcpclient.Read(s.ProjectServers())
	s.warn(append(warnings, more...)...)
	project = slices.DeleteFunc(project, func(c mcpclient.Config) bool {
		untrusted := idle(c) == "" && !s.trusts(fmt.Sprintf("the MCP server %s in .mcp.json", c.Name), []string{c.Claim()})
		if untrusted {
			unused = append(unused, c.Status("not trusted"))
		}
		return untrusted
	})
	all := slices.Concat(user, project)
	for _, name := range slices.Sorted(maps.Keys(s.Servers)) {
		c := s.Servers[name]
		c.Name = name
		all = append(all, c)
	}
	for i, c := range all {
		if slices.ContainsFunc(all[i+1:], func(later mcpclient.Config) bool { return later.Name == c.Name }) {
			unused = append(unused, c.Status("replaced"))
		} else if why := idle(c); why != "" {
			unused = append(unused, c.Status(why))
		} else {
			used = append(used, c)
		}
	}
	return used, unused, errors.Join(userErr, projectErr)
}

func (s *Site) hub(servers []mcpclient.Config, secrets *secret.Redactor, warn func(string)) *mcpclient.Hub {
	keys, _ := s.Keys() // a store that is set up wrongly fails when it is used
	return mcpclient.New(mcpclient.Options{
		Root: s.Workspace.Root, Cache: s.Folders.Indexes(), Getenv: s.Getenv, Version: Version, Keys: keys, Secrets: secrets, Warn: warn,
	}, servers)
}

// WithServers lends the MCP servers to a command that runs no model. It is also given those that are left out.
func (s *Site) WithServers(use func(*mcpclient.Hub, []mcpclient.Status) error) error {
	used, unused, err := s.servers()
	var secrets secret.Redactor
	if len(used)+len(unused) > 0 {
		secrets.AddVariables(s.Env)
	}
	for i := range unused {
		unused[i].Target = secrets.Redact(unused[i].Target)
	}
	hub := s.hub(used, &secrets, func(string) {})
	defer hub.Close()
	return errors.Join(use(hub, unused), err)
}

// CheckServers connects to each MCP server that is in use, and says how all of them are.
func (s *Site) CheckServers(ctx context.Context) (all []mcpclient.Status, err error) {
	err = s.WithServers(func(hub *mcpclient.Hub, unused []mcpclient.Status) error {
		all = append(hub.Check(ctx), unused...)
		return nil
	})
	return all, err
}

// findServers gives the session its hub, if it has servers. Open starts them.
func (a *assembly) findServers() {
	if a.Only != nil {
		return
	}
	used, _, err := a.servers()
	if err != nil {
		a.warn(fmt.Sprintf("ignored some MCP servers: %v", err))
	}
	if len(used) == 0 {
		return
	}
	// If the journal cannot be written, neither can the session's setup.
	a.mcp = a.hub(used, &a.secrets, func(message string) { _ = a.log.Append(event.Warning{Message: message}) })
	if a.past.offer == nil {
		_ = a.log.Append(a.mcp.Offer())
	}
}

// closeServers leaves them running when a child ends.
func (a *assembly) closeServers() error {
	if a.parent != nil {
		return nil
	}
	return a.mcp.Close()
}

// shelve gives the toolbox the servers' tools.
func (a *assembly) shelve() {
	if a.mcp == nil || a.root.past.offer == nil {
		return
	}
	a.toolbox.Shelf = mcpclient.Shelf{
		Hub: a.mcp, Offer: *a.root.past.offer, Only: a.child.Tools, PageBytes: a.pageBytes(),
		Save: func(text string) (string, error) {
			name, err := a.log.Blobs.Put([]byte(a.secrets.Redact(text)))
			return a.log.Blobs.Path(name), err
		},
	}
	if a.parent == nil {
		a.conclude = append(a.conclude, func(*event.Result) { a.mcp.NameLate() })
	}
}

// serverCommands returns the prompts that the servers last had, to be listed.
func (s *Site) serverCommands() (commands []session.Command) {
	quiet := *s
	quiet.Warnings = nil
	_ = quiet.WithServers(func(hub *mcpclient.Hub, _ []mcpclient.Status) error { // a session names what is wrong
		for _, p := range hub.Prompts() {
			commands = append(commands, session.Command{Name: p.Name, Takes: p.Takes, Help: p.Help})
		}
		return nil
	})
	return commands
}

// serverCommand returns the command for a prompt of a server, which need not be ready yet.
func (a *assembly) serverCommand(name string) (session.Command, bool) {
	fill := a.mcp.Prompt(name)
	return session.Command{Name: name, Run: func(ctx context.Context, args string) (session.Answer, error) {
		text, err := fill(ctx, args)
		if err != nil {
			err = errors.New(a.secrets.Redact(err.Error()))
		}
		return session.Answer{Prompt: text}, err
	}}, fill != nil
}
