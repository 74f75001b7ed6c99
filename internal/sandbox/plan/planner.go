package plan

import (
	"path/filepath"
	"slices"
	"strconv"

	"tenon/internal/places"
)

// A Planner makes the plans of one session. Where things could be is worked out
// once, and which of them exist is looked up for each plan.
type Planner struct {
	places          places.Map
	credentials     map[string][]string
	agents, scratch []string
}

// NewPlanner returns a planner. It makes the caches that installed toolchains would
// make, as a confined command cannot.
func NewPlanner(m places.Map) *Planner {
	caches := m.Caches()
	makeCaches(m, caches)
	return &Planner{places: m, credentials: m.Credentials(), agents: m.AgentSockets(), scratch: slices.Concat(m.Temp(), caches)}
}

// Plan returns what a command with these grants may reach. It makes the granted
// paths that are missing, as only what exists can be opened.
func (n *Planner) Plan(command string, offline bool, grants []places.Grant) Plan {
	granted := map[places.Kind][]string{}
	for _, grant := range grants {
		granted[grant.Kind] = append(granted[grant.Kind], grant.Value)
	}
	p := Plan{
		Root: n.places.Root, Dir: n.places.Dir, Rules: Rules{}, Protected: n.places.Protected(),
		Offline: offline && granted[places.Network] == nil,
		Sockets: existing(granted[places.Socket]),
	}
	p.Agents = slices.DeleteFunc(existing(n.agents), func(path string) bool { return Covers(p.Sockets, path) })
	for _, value := range granted[places.Port] {
		if port, err := strconv.Atoi(value); err == nil && p.Offline && !slices.Contains(p.Ports, port) {
			p.Ports = append(p.Ports, port)
		}
	}
	if dirs := n.places.GitDirs; len(dirs) > 0 && granted[places.GitSetting] != nil {
		p.GitConfig, p.GitKeys = filepath.Join(dirs[len(dirs)-1], "config"), granted[places.GitSetting]
		p.Protected = slices.DeleteFunc(p.Protected, func(path string) bool { return path == p.GitConfig })
	}
	paths := n.openable(granted[places.Path], p.Protected)
	n.openUsual(p.Rules)
	p.Rules.open(paths) // so that nothing is made inside a folder that is granted too
	for _, path := range paths {
		if p.Rules.At(path) != Write && makeGranted(path, command) {
			p.Made = append(p.Made, path)
		}
	}
	p.Rules.open(paths)
	n.hide(p.Rules, granted[places.Credential])
	return p
}

// openable returns the granted paths that may be opened. No grant to write reaches
// a credential, a protected path or Tenon's own files.
func (n *Planner) openable(granted, protected []string) []string {
	if len(granted) == 0 {
		return nil
	}
	closed := slices.Concat(n.places.Own, protected)
	for _, paths := range n.credentials {
		closed = append(closed, paths...)
	}
	return slices.DeleteFunc(granted, func(path string) bool { return Covers(closed, path) })
}

// openUsual adds what every command may write. The home folder may lie in a temp folder.
func (n *Planner) openUsual(rules Rules) {
	for _, path := range append([]string{n.places.Home}, n.places.ReadOnly...) {
		if Plain(path) {
			rules[path] = Read
		}
	}
	if Plain(n.places.Root) {
		rules[n.places.Root] = Write
	}
	rules.open(slices.Concat(n.scratch, n.places.GitDirs))
}

// hide adds the credentials and Tenon's own files.
func (n *Planner) hide(rules Rules, granted []string) {
	for _, paths := range n.credentials {
		for _, path := range existing(paths) {
			rules[path] = Hidden
		}
	}
	for _, name := range granted {
		for _, path := range existing(n.credentials[name]) {
			if !Covers(n.places.Own, path) {
				rules[path] = Read
			}
		}
	}
	for _, path := range n.places.Own {
		if rules.At(path) == Write {
			makeOwn(path)
		}
	}
	for _, path := range existing(n.places.Own) {
		rules[path] = Hidden
	}
}

func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		if resolved, ok := Existing(path); ok {
			found = append(found, resolved)
		}
	}
	return found
}
