package search

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/event"
	"tenon/tool"
)

const globDescription = "List files by name, such as *.go (any depth) or src/**/*.ts. Skips what git ignores."

type globArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
}

// Glob returns the tool that lists files by name.
func Glob(o Options) tool.Tool {
	return tool.New("glob", globDescription, func(a globArgs) (tool.Action, error) {
		if err := checkGlob(a.Pattern); err != nil {
			return tool.Action{}, err
		}
		folder, pattern := a.split()
		root, err := o.resolve(folder)
		return tool.Action{
			Title:  a.Pattern,
			Access: tool.Access{Reads: []string{root}},
			Run:    func(ctx context.Context) (event.Output, error) { return o.glob(ctx, root, pattern) },
		}, err
	})
}

// split moves the fixed folders at the start of the pattern into the path. That
// narrows the listing, and lets a pattern reach into an ignored or outside folder.
func (a globArgs) split() (folder, pattern string) {
	if a.Path != "" || !strings.Contains(a.Pattern, "/") {
		return a.Path, a.Pattern
	}
	folder, pattern = doublestar.SplitPattern(filepath.ToSlash(a.Pattern))
	if pattern == "" {
		return folder, ""
	}
	return folder, "./" + pattern
}

func (o Options) glob(ctx context.Context, root, pattern string) (event.Output, error) {
	paths, err := o.files(ctx, root, pattern)
	if err != nil {
		return event.Output{}, err
	}
	found, rest := page{limit: o.PageBytes / 2}, 0
	for i, path := range paths {
		if _, err := os.Lstat(path); err == nil && !found.add(o.display(path)) {
			rest = len(paths) - i
			break
		}
	}
	return event.Output{Text: found.close("No files match.", fmt.Sprintf("[%d more; narrow the pattern]", rest))}, nil
}
