package places

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/workspace"
)

// usual gives the folder that a variable stands for when it is not set.
func usual(variable string) string {
	switch variable {
	case "XDG_CONFIG_HOME":
		return ".config"
	case "XDG_DATA_HOME":
		return ".local/share"
	case "XDG_CACHE_HOME":
		return ".cache"
	case "CARGO_HOME":
		return ".cargo"
	case "DOCKER_CONFIG":
		return ".docker"
	case "GRADLE_USER_HOME":
		return ".gradle"
	case "GOPATH":
		return "go"
	}
	return ""
}

// Env returns a variable of the user's environment.
func (m Map) Env(name string) string {
	if m.Getenv == nil {
		return ""
	}
	return m.Getenv(name)
}

// locate returns the resolved paths that the entries of a table stand for. An
// entry starts with /, ~ or a $VARIABLE, and has + for a space. A variable yields
// its usual folder too, as files stay behind there when it is set.
//
// A path that holds the home folder or the workspace is left out: to hide or
// open all of either is never what a variable was set for.
func (m Map) locate(entries string) []string {
	var paths []string
	for entry := range strings.FieldsSeq(entries) {
		head, rest, _ := strings.Cut(strings.ReplaceAll(entry, "+", " "), "/")
		for _, base := range m.bases(head) {
			path := resolve(filepath.Join(base, rest))
			if filepath.IsAbs(path) && !workspace.Within(path, m.Home) && !workspace.Within(path, m.Root) &&
				!strings.HasPrefix(path, "/dev/") {
				paths = append(paths, path)
			}
		}
	}
	return sorted(paths)
}

func (m Map) bases(head string) []string {
	var bases []string
	switch {
	case head == "":
		return []string{"/"}
	case head != "~":
		bases = pathsIn(m.Env(head[1:]))
		head = usual(head[1:])
	}
	if m.Home != "" && head != "" {
		bases = append(bases, filepath.Join(m.Home, strings.TrimPrefix(head, "~")))
	}
	return bases
}

// pathsIn returns the absolute paths in a variable's value: a list of paths, or
// an address such as unix:///a, unix:path=/a,guid=1 or /a,1,0.
func pathsIn(value string) []string {
	for _, scheme := range []string{"unix://", "unix:path="} {
		value = strings.TrimPrefix(value, scheme)
	}
	if strings.Contains(value, "://") {
		return nil
	}
	value, _, _ = strings.Cut(value, ",")
	return slices.DeleteFunc(filepath.SplitList(value), func(path string) bool { return !filepath.IsAbs(path) })
}

// locateAll locates a table whose lines each start with a name.
func (m Map) locateAll(table string) map[string][]string {
	named := map[string][]string{}
	for line := range strings.Lines(strings.TrimSpace(table)) {
		name, entries, _ := strings.Cut(line, " ")
		named[name] = sorted(append(named[name], m.locate(entries)...))
	}
	return named
}

// resolve follows the links of an absolute path as far as it may look.
func resolve(path string) string {
	if resolved, err := workspace.Resolve("", path); err == nil {
		return resolved
	}
	return path
}

func flatten(named map[string][]string) []string {
	return sorted(slices.Concat(slices.Collect(maps.Values(named))...))
}

func sorted(paths []string) []string {
	slices.Sort(paths)
	return slices.Compact(paths)
}
