// Package plan describes a confinement as data, for a back end to translate.
package plan

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tenon/internal/workspace"
)

// A Plan is what one command may reach, on the machine as it is now.
type Plan struct {
	// Dir is the working folder, and Root the project around it.
	Root, Dir string
	// Rules name only paths that exist and that pass through no link.
	Rules Rules
	// Made are the granted paths that were missing, and were made for this plan.
	Made []string
	// Protected are not to be written or made, although Rules may allow it.
	Protected []string
	// GitConfig is a file in which the command may change GitKeys, or "". It is not among Protected.
	GitConfig string
	GitKeys   []string
	// Sockets are the host's Unix sockets that the command may use, and Agents
	// the known ones that it must not.
	Sockets, Agents []string
	// Offline leaves no network but loopback, and on it the host's Ports.
	Offline bool
	Ports   []int
}

// Access is what a command may do with a file. More access is a greater value.
type Access int

// The kinds of access.
const (
	Hidden Access = iota
	Read
	Write
)

// Rules give the access to paths and to all below them. The nearest rule counts,
// and what no rule covers can be read.
type Rules map[string]Access

// At returns the access to a resolved path.
func (r Rules) At(path string) Access {
	if access, ok := r[path]; ok {
		return access
	}
	return r.Around(path)
}

// Around returns the access that a path would have without a rule of its own.
func (r Rules) Around(path string) Access {
	if base := r.Base(path); base != "" {
		return r[base]
	}
	return Read
}

// Base returns the nearest folder above path that has a rule, or "".
func (r Rules) Base(path string) string {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, ok := r[dir]; ok {
			return dir
		}
	}
	return ""
}

// open lets the paths be written. One inside a writable folder gets no rule of its
// own, so that it can still be removed.
func (r Rules) open(paths []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if r.At(path) != Write && Plain(path) {
			r[path] = Write
		}
	}
}

// Paths returns the paths that have a rule, each before those below it.
func (r Rules) Paths() []string { return slices.Sorted(maps.Keys(r)) }

// Pins returns the writable folders above the paths. To rename one of them would
// take a path out from under its rule.
func (r Rules) Pins(paths []string) []string {
	var pins []string
	for _, path := range paths {
		for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
			if !slices.Contains(pins, dir) && r.At(dir) == Write {
				pins = append(pins, dir)
			}
		}
	}
	slices.Sort(pins)
	return pins
}

// Plain reports whether a path exists and passes through no link. A rule on any
// other path could be led, by a command, to where it was not meant.
func Plain(path string) bool {
	resolved, ok := Existing(path)
	return ok && resolved == path
}

// Existing returns the resolved form of a path, if there is such a file.
func Existing(path string) (string, bool) {
	if _, err := os.Stat(path); err != nil {
		return "", false
	}
	if direct(path) {
		return filepath.Clean(path), true
	}
	resolved, err := filepath.EvalSymlinks(path)
	return resolved, err == nil
}

// Covers reports whether the path is one of the folders or lies in one.
func Covers(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(dir string) bool { return workspace.Within(dir, path) })
}
