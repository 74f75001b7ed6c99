package mcpclient

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"tenon/internal/atomicfile"
	"tenon/internal/wiring"
)

// Add writes a new server into a file, and keeps all else as it is. A new file gets perm.
// It returns the entry as it was written.
func Add(path string, perm fs.FileMode, c Config) (_ Config, err error) {
	if c.Type, err = c.transport(); err != nil {
		return c, fmt.Errorf("%s: %w", c.Name, err)
	} else if c.URL != "" && !strings.Contains(c.URL, "${") && !isWeb(c.URL) {
		return c, fmt.Errorf("%q is not an address that starts with http:// or https://", c.URL)
	}
	encoded, _ := json.Marshal(c)
	values, _ := wiring.DecodeJSON(encoded)
	return c, change(path, perm, func(data []byte, entries map[string]any) ([]byte, error) {
		if _, taken := entries[c.Name]; taken {
			return nil, fmt.Errorf("it already has a server %s; choose another name, or first run: tenon mcp remove %[1]s", c.Name)
		}
		return wiring.SetServer(data, c.Name, configKeys, values)
	})
}

// Remove takes a server out of a file.
func Remove(path, name string) error {
	return change(path, 0o600, func(data []byte, _ map[string]any) ([]byte, error) { return wiring.RemoveServer(data, name) })
}

func change(path string, perm fs.FileMode, edit func(data []byte, entries map[string]any) ([]byte, error)) error {
	return atomicfile.UpdateAs(path, perm, func(data []byte) ([]byte, error) {
		entries, err := entriesOf(data)
		if err == nil {
			data, err = edit(data, entries)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return data, nil
	})
}
