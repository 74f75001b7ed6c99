package places

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/workspace"
)

// A Grant opens one thing that the sandbox would keep from a command. Its text
// form is KIND:VALUE.
type Grant struct {
	Kind  Kind
	Value string
}

// Kind says what a grant opens.
type Kind string

// The kinds of grant, with what each value is.
const (
	Path       Kind = "path"       // a resolved file or folder, to write
	Port       Kind = "port"       // a TCP port on the machine's loopback
	Socket     Kind = "socket"     // the resolved path of a Unix socket
	Credential Kind = "credential" // the name of a credential, to read
	GitSetting Kind = "git"        // a key of the repository's git config, to set; * is a wildcard
	Network    Kind = "network"    // no value: the network as such
)

func (g Grant) String() string {
	if g.Value == "" {
		return string(g.Kind)
	}
	return string(g.Kind) + ":" + g.Value
}

// ParseGrant reads a grant's text form. A path may start with ~, or be relative to
// the working folder.
func (m Map) ParseGrant(text string) (Grant, error) {
	kind, value, _ := strings.Cut(strings.TrimSpace(text), ":")
	g := Grant{Kind(kind), strings.TrimSpace(value)}
	switch {
	case g.Kind == Network && g.Value == "":
		return g, nil
	case g.Value == "":
	case g.Kind == Path, g.Kind == Socket:
		path, err := workspace.Resolve(m.Dir, workspace.ExpandHome(m.Home, g.Value))
		if err != nil {
			return Grant{}, fmt.Errorf("%q: %w", text, err)
		}
		return Grant{g.Kind, path}, nil
	case g.Kind == Port:
		if port, err := strconv.ParseUint(g.Value, 10, 16); err == nil && port > 0 {
			return Grant{Port, strconv.FormatUint(port, 10)}, nil
		}
	case g.Kind == Credential:
		known := Map{}.Credentials()
		if _, ok := known[g.Value]; ok {
			return g, nil
		}
		return Grant{}, fmt.Errorf("%q names no known credential; use credential:NAME with one of %s",
			text, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	case g.Kind == GitSetting && strings.Contains(g.Value, ".") && !strings.ContainsAny(g.Value, "=\n"):
		return g, nil
	}
	return Grant{}, fmt.Errorf("%q is not a need; use network, path:FILE_OR_FOLDER, port:NUMBER, socket:PATH, credential:NAME or git:SECTION.KEY", text)
}
