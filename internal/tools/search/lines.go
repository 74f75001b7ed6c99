package search

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/workspace"
)

// Lines returns, as "PATH: LINE", all that a regular expression matches in the workspace's
// files, or in those of a glob or a folder. Paths are from the root, and lines are trimmed.
// It stops once it has more than limit.
func (o Options) Lines(ctx context.Context, pattern, glob string, skip func(name string) bool, limit int) (lines []string, err error) {
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	if err := checkGlob(glob); err != nil {
		return nil, err
	}
	root, top := o.Workspace.Root, *o.Workspace
	top.Dir, o.Workspace = root, &top
	paths, err := o.files(ctx, root, glob)
	if len(paths) == 0 && err == nil && glob != "" {
		paths, err = o.files(ctx, root, strings.TrimSuffix(glob, "/")+"/**")
	}
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return skip(workspace.Display(root, path)) || o.Hides(path) })
	if len(paths) == 0 && glob != "" { // or to find nothing would pass for a result
		return nil, fmt.Errorf("there is no file to search in %s", glob)
	}
	m, _ := compile(pattern)
	for batch := range slices.Chunk(paths, batchFiles) {
		for i, result := range searchAll(ctx, batch, m, 0, (limit+1)*2*maxLineBytes) {
			for _, line := range result.lines {
				_, text, _ := strings.Cut(line[1:], ":")
				lines = append(lines, workspace.Display(root, batch[i])+": "+strings.TrimSpace(text))
			}
		}
		if len(lines) > limit {
			break
		}
	}
	return lines, ctx.Err()
}
