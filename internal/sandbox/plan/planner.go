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
	n.open(p.Rules, n.paths(command, granted[places.Path], p))
	n.hide(p.Rules, granted[places.Credential])
	return p
}

// paths returns the granted paths that may be opened. No grant to write reaches
// a credential or Tenon's own files.
func (n *Planner) paths(command string, granted []string, p Plan) []string {
	if len(granted) == 0 {
		return nil
	}
	closed := slices.Concat(n.places.Own, p.Protected)
	for _, paths := range n.credentials {
		closed = append(closed, paths...)
	}
	granted = slices.DeleteFunc(granted, func(path string) bool { return Covers(closed, path) })
	for _, path := range granted {
		if !Covers([]string{p.Root}, path) && !Covers(n.places.Temp(), path) || Covers([]string{n.places.Home}, path) {
			makeGranted(path, command)
		}
	}
	return granted
}

// open adds what may be written. A folder inside a writable one gets no rule of its
// own, so that it can still be removed.
func (n *Planner) open(rules Rules, granted []string) {
	if Plain(n.places.Home) {
		rules[n.places.Home] = Read
	}
	if Plain(n.places.Root) {
		rules[n.places.Root] = Write
	}
	for _, path := range slices.Sorted(slices.Values(slices.Concat(n.scratch, n.places.GitDirs, granted))) {
		if rules.At(path) != Write && Plain(path) {
			rules[path] = Write
		}
	}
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
