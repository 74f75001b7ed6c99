// Package wiring registers Tenon's MCP server and its skill with other agents, and finds out
// what such an agent makes of its settings. It changes nothing else in their files.
package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tenon/internal/workspace"
)

// serverName is the server's key in a client's settings.
const serverName = "tenon"

// A Scope says for whom a server is registered.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	// local is Claude Code's scope for one user in one project.
	local Scope = "local"
)

// A Machine is where a client runs.
type Machine struct {
	Getenv func(string) string
	// Home is the user's folder, Dir is where the client is started, and Root is the top of that project.
	Home, Dir, Root string
	// Program is the path of Tenon's own executable.
	Program string
	// Backups is the folder for what is rewritten.
	Backups string
	// Method is the body of the skill.
	Method string
}

// A Client is one agent on a machine.
type Client struct {
	Machine
	Name string

	format format
	// layers are the places of a registration, the weakest first. Unless merges is set, the
	// strongest that has one counts alone.
	layers []layer
	merges bool
	// needsTrust is set if a project's layers count only when the user's settings trust it,
	// expands if a registration may hold variables, and hasRoots if the client names its folders.
	needsTrust, expands, hasRoots bool
	// extra is what a registration has besides its command.
	extra []field
	// skills are the folders that are searched for skills, the strongest first. If listsAll
	// is set, skills of one name do not hide each other, and the model is shown them all.
	skills   []skillFolder
	listsAll bool
	// process is the name of the client's program.
	process string
}

// A layer is a table of servers in a file. Tenon writes only to one that is own.
type layer struct {
	scope Scope
	path  string
	table []string
	own   bool
}

func (l layer) key() []string { return append(slices.Clone(l.table), serverName) }

type skillFolder struct {
	scope Scope
	path  string
	own   bool
}

// Find returns the client of a name.
func Find(name string, m Machine) (*Client, error) {
	known := map[string]func(Machine) *Client{"codex": codex, "claude": claude, "vscode": vscode}
	name = strings.ToLower(name)
	switch {
	case known[name] == nil:
		return nil, fmt.Errorf("--client is codex, claude, vscode or generic, not %q", name)
	case !filepath.IsAbs(m.Home):
		return nil, errors.New("there is no home folder to find the client's settings in; set HOME")
	}
	c := known[name](m)
	c.Machine, c.Name = m, name
	return c, nil
}

func codex(m Machine) *Client {
	home, table := cmp.Or(m.Getenv("CODEX_HOME"), filepath.Join(m.Home, ".codex")), []string{"mcp_servers"}
	c := &Client{
		format: tomlFormat{}, merges: true, needsTrust: true, listsAll: true, process: "codex",
		layers: []layer{{User, filepath.Join(home, "config.toml"), table, true}},
		// Codex gives a server only the variables that its registration names.
		extra:  []field{{"env_vars", []any{"TENON_HOME", "TENON_STORAGE_ROOT", "XDG_CONFIG_HOME", "XDG_STATE_HOME"}}},
		skills: []skillFolder{{User, filepath.Join(m.Home, ".agents", "skills"), true}, {User, filepath.Join(home, "skills"), false}},
	}
	for _, dir := range m.descent() {
		c.layers = append(c.layers, layer{Project, filepath.Join(dir, ".codex", "config.toml"), table, dir == m.Root})
		c.skills = append(c.skills, skillFolder{Project, filepath.Join(dir, ".agents", "skills"), dir == m.Root}, skillFolder{Project, filepath.Join(dir, ".codex", "skills"), false})
	}
	return c
}

func claude(m Machine) *Client {
	dir, table := m.Getenv("CLAUDE_CONFIG_DIR"), []string{"mcpServers"}
	file := filepath.Join(cmp.Or(dir, m.Home), ".claude.json")
	c := &Client{
		format: jsonFormat{}, expands: true, hasRoots: true, extra: []field{{"type", "stdio"}}, process: "claude",
		layers: []layer{{User, file, table, true}},
		skills: []skillFolder{{User, filepath.Join(cmp.Or(dir, filepath.Join(m.Home, ".claude")), "skills"), true}},
	}
	for _, dir := range m.descent() {
		c.layers = append(c.layers, layer{Project, filepath.Join(dir, ".mcp.json"), table, dir == m.Root})
		c.skills = append(c.skills, skillFolder{Project, filepath.Join(dir, ".claude", "skills"), dir == m.Root})
	}
	c.layers = append(c.layers, layer{local, file, []string{"projects", filepath.ToSlash(m.Root), "mcpServers"}, false})
	return c
}

func vscode(m Machine) *Client {
	settings, table := cmp.Or(m.Getenv("XDG_CONFIG_HOME"), filepath.Join(m.Home, ".config")), []string{"servers"}
	switch runtime.GOOS {
	case "darwin":
		settings = filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		settings = cmp.Or(m.Getenv("APPDATA"), filepath.Join(m.Home, "AppData", "Roaming"))
	}
	c := &Client{format: jsonFormat{}, expands: true, hasRoots: true, extra: []field{{"type", "stdio"}}, process: "code", layers: []layer{
		{User, filepath.Join(settings, "Code", "User", "mcp.json"), table, true},
		{Project, filepath.Join(m.Root, ".vscode", "mcp.json"), table, true},
	}}
	for i, name := range []string{".github", ".agents", ".claude"} {
		c.skills = append(c.skills, skillFolder{Project, filepath.Join(m.Root, name, "skills"), i == 0})
	}
	for i, name := range []string{".copilot", ".agents", ".claude"} {
		c.skills = append(c.skills, skillFolder{User, filepath.Join(m.Home, name, "skills"), i == 0})
	}
	return c
}

// descent returns the folders from the root down to the one where the client is started.
func (m Machine) descent() (folders []string) {
	for dir := m.Dir; dir != m.Root && workspace.Within(m.Root, dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	folders = append(folders, m.Root)
	slices.Reverse(folders)
	return folders
}

// targets returns where Tenon puts its registration and its skill in a scope.
func (c *Client) targets(scope Scope) (layer, skillFolder, error) {
	l := slices.IndexFunc(c.layers, func(l layer) bool { return l.own && l.scope == scope })
	s := slices.IndexFunc(c.skills, func(s skillFolder) bool { return s.own && s.scope == scope })
	if l < 0 || s < 0 {
		return layer{}, skillFolder{}, fmt.Errorf("--scope is user or project, not %q", scope)
	}
	return c.layers[l], c.skills[s], nil
}
