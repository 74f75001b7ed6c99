package provider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/config"
	"tenon/internal/textfile"
)

const fileSuffix = "_FILE"

// KeyVariables returns every variable that can hold a provider's key or the
// name of a file with one, in order.
func KeyVariables(s config.Settings) []string {
	var names []string
	add := func(name string) {
		if name != "" {
			names = append(names, name, name+fileSuffix)
		}
	}
	for _, p := range presets() {
		add(p.keyEnv)
	}
	for _, host := range s.Hosts {
		add(host.KeyEnv)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// looksLikeKey tells a key from the name of a variable, which errors may show.
func looksLikeKey(name string) bool {
	return strings.Contains(name, "-") || len(name) > 30 && name != strings.ToUpper(name)
}

// keySource returns the variable or its _FILE form, whichever is set, or else "".
func keySource(variable string, getenv func(string) string) string {
	for _, name := range []string{variable, variable + fileSuffix} {
		if variable != "" && strings.TrimSpace(getenv(name)) != "" {
			return name
		}
	}
	return ""
}

// readKey returns "" if no key is set.
func readKey(variable string, getenv func(string) string) (string, error) {
	source := keySource(variable, getenv)
	if source == "" {
		return "", nil
	}
	key := getenv(source)
	if source != variable {
		data, err := textfile.ReadFile(key)
		if err != nil {
			// The path stays out of the message, since it may be a key in the wrong variable.
			return "", fmt.Errorf("set %s to a file that can be read: %w", source, errors.Unwrap(err))
		}
		key = strings.TrimPrefix(string(data), "\uFEFF")
	}
	key = strings.TrimSpace(key)
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("set %s to give the key alone, as one word of ASCII", source)
	}
	return key, nil
}

// KeyVariable returns the variable that holds the key of a preset or a named host.
func KeyVariable(s config.Settings, name string) (string, error) {
	p, host, err := connector{Settings: s, presets: presets()}.lookUp(name)
	if variable := cmp.Or(host.KeyEnv, p.keyEnv); err != nil || variable != "" {
		return variable, err
	}
	return "", fmt.Errorf("%s takes no key; to give it one, first set hosts.%[1]s.key_env to the name of a variable", name)
}
