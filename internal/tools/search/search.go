// Package search holds the tools that find files and text: glob and grep. Both
// skip what git ignores.
package search

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/workspace"
)

// Options ties the tools to a session.
type Options struct {
	Workspace *workspace.Workspace
	// Home stands for a leading ~/.
	Home string
	// Hides reports whether policy keeps a file's content from a search.
	Hides func(path string) bool
	// Redact takes secrets out of a line, before a cut can split one.
	Redact func(string) string
	// PageBytes is the most text that one result may hold.
	PageBytes int
}

func (o Options) resolve(path string) (string, error) {
	return workspace.Resolve(o.Workspace.Dir, workspace.ExpandHome(o.Home, cmp.Or(path, ".")))
}

func (o Options) display(path string) string { return workspace.Display(o.Workspace.Dir, path) }

// files returns the paths at or below root that pattern matches, or all of them
// if it is empty. As in .gitignore, a pattern with no slash applies at any depth.
func (o Options) files(ctx context.Context, root, pattern string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, fmt.Errorf("%s does not exist; paths start at %s", o.display(root), o.Workspace.Dir)
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	names, err := o.Workspace.Files(ctx, root)
	if workspace.TooLarge(err) {
		return nil, fmt.Errorf("%w; search a smaller folder", err)
	} else if err != nil {
		return nil, err
	}
	if pattern != "" {
		pattern, exclude := strings.CutPrefix(pattern, "!")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		// Models write a pattern from the searched folder or from the working one.
		prefix := o.display(root) + "/"
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), prefix)
		names = slices.DeleteFunc(names, func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) == exclude })
	}
	root = strings.TrimSuffix(root, string(filepath.Separator)) + string(filepath.Separator)
	for i, name := range names {
		names[i] = root + filepath.FromSlash(name)
	}
	return names, nil
}

func checkGlob(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%q is not a glob; close each [ and {, as in src/**/*.{js,ts}", pattern)
	}
	return nil
}

// A page collects lines up to a size.
type page struct {
	text  strings.Builder
	limit int
	full  bool
}

// add reports whether the line fitted.
func (p *page) add(line string) bool {
	if p.full = p.full || p.text.Len()+len(line) >= p.limit; !p.full {
		p.text.WriteString(line + "\n")
	}
	return !p.full
}

// close returns the lines, or ifEmpty, and after a full page ifFull.
func (p *page) close(ifEmpty, ifFull string) string {
	if p.full {
		return p.text.String() + ifFull
	}
	return cmp.Or(strings.TrimSuffix(p.text.String(), "\n"), ifEmpty)
}
