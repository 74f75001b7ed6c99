package script

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"tenon/internal/policy/argv"
)

const (
	wildcards = "*?["
	// maxMatches is how many paths a glob may lead to at any level before it is unknown.
	maxMatches = 2000
)

func quoteGlob(text string) string {
	if !strings.ContainsAny(text, wildcards+`\`) {
		return text
	}
	return strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `\`, `\\`).Replace(text)
}

func match(pattern, name string) bool {
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok
}

// glob returns the paths that a field matches from dir, or else its text.
func (r *reader) glob(f field, dir string) []string {
	if !argv.Known(f.text) || !strings.ContainsAny(f.text, "*?]") {
		return []string{f.text}
	}
	vague := []string{f.text + argv.Unknown}
	if r.looseGlobs || r.spent() || strings.Contains(f.pattern, "[:") || strings.Contains(f.pattern, "[]") ||
		!filepath.IsAbs(f.text) && !argv.Bounded(dir) {
		return vague
	}
	found := []string{""}
	for part := range strings.SplitAfterSeq(f.pattern, "/") {
		var next []string
		for _, parent := range found {
			next = append(next, r.children(dir, parent, part)...)
		}
		if found = next; len(found) > maxMatches {
			return vague
		}
	}
	if len(found) == 0 {
		return []string{f.text}
	}
	return found
}

// children extends a path by each name that one part of a pattern matches.
func (r *reader) children(dir, parent, part string) []string {
	if !strings.ContainsAny(part, wildcards+`\`) {
		if _, err := os.Lstat(Join(dir, parent+part)); err != nil {
			return nil
		}
		return []string{parent + part}
	}
	r.steps++
	pattern := strings.TrimSuffix(part, "/")
	entries, _ := os.ReadDir(Join(dir, parent))
	var found []string
	for _, entry := range entries {
		name := entry.Name()
		if (name[0] != '.' || pattern[0] == '.') && match(pattern, name) {
			found = append(found, parent+name+part[len(pattern):])
		}
	}
	return found
}
