// Package environ reads an environment that is a list of NAME=VALUE.
package environ

import (
	"slices"
	"strings"
)

// Get returns a variable's last value, which is the one that a command would get, or "".
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}
