package wiring

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// An entry is a server's registration, as it is decoded.
type entry map[string]any

// A field is a key and its value, as a format decodes it.
type field struct {
	key   string
	value any
}

func serveArgs() []any { return []any{"mcp", "serve"} }

func (e entry) text(key string) string {
	text, _ := e[key].(string)
	return text
}

func (e entry) list(key string) []any {
	items, _ := e[key].([]any)
	return items
}

// serves reports whether the entry's arguments start the server.
func (e entry) serves() bool {
	args := e.list("args")
	return len(args) >= 2 && args[0] == "mcp" && args[1] == "serve"
}

// isTenon tells a registration of Tenon, however old or broken, from another server of that name.
func (e entry) isTenon() bool {
	command := strings.ToLower(filepath.Base(e.text("command")))
	return e["url"] == nil && (e["command"] == nil || e.serves() || strings.TrimSuffix(command, ".exe") == "tenon")
}

// dir returns the value of the entry's --dir, or "".
func (e entry) dir() (dir string) {
	args := e.list("args")
	for i, arg := range args {
		text, _ := arg.(string)
		if value, ok := strings.CutPrefix(text, "--dir="); ok {
			dir = value
		} else if text == "--dir" && i+1 < len(args) {
			dir, _ = args[i+1].(string)
		}
	}
	return dir
}

// wanted returns the fields that make an entry current. What the user has added to it stays.
func (c *Client) wanted(scope Scope, now entry) []field {
	fields := []field{{"command", c.command(scope)}}
	if !now.serves() {
		fields = append(fields, field{"args", serveArgs()})
	}
	for _, f := range c.extra {
		if items, isList := f.value.([]any); isList {
			have := now.list(f.key)
			f.value = slices.Concat(have, slices.DeleteFunc(slices.Clone(items), func(item any) bool { return slices.Contains(have, item) }))
		}
		fields = append(fields, f)
	}
	return fields
}

// command spells the program. A project's settings are shared, so they name no path if they
// need not. The user's name one, as an editor may have another PATH; that in the PATH is
// preferred because it outlasts an upgrade by a package manager.
func (m Machine) command(scope Scope) string {
	switch found := m.lookPath("tenon"); {
	case !sameFile(found, m.Program):
		return m.Program
	case scope == Project:
		return "tenon"
	default:
		return found
	}
}

// lookPath returns the program that a command names, or "".
func (m Machine) lookPath(command string) string {
	folders := filepath.SplitList(m.Getenv("PATH"))
	if filepath.IsAbs(command) {
		folders = []string{""}
	} else if filepath.Base(command) != command {
		folders = []string{m.Dir}
	}
	for _, folder := range folders {
		if path := filepath.Join(folder, command); filepath.IsAbs(path) {
			if found, err := exec.LookPath(path); err == nil {
				return found
			}
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	one, err := os.Stat(a)
	other, otherErr := os.Stat(b)
	return cmp.Or(err, otherErr) == nil && os.SameFile(one, other)
}

// Registration returns the settings that most other clients take.
func Registration(m Machine, scope Scope) any {
	return map[string]any{"mcpServers": map[string]entry{serverName: {"command": m.command(scope), "args": serveArgs()}}}
}
