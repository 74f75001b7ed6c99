package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/parallel"
	"tenon/internal/textfile"
	"tenon/tool"
)

const grepDescription = "Search file contents with a regular expression (RE2; (?i) ignores case). Skips what git ignores."

type grepArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty"`
	Context int    `json:"context,omitempty" jsonschema:"lines around each match"`
}

const (
	maxContext = 50
	// batchFiles are searched side by side, and then added to the page in order.
	batchFiles = 512
)

// Grep returns the tool that searches the text of files.
func Grep(o Options) tool.Tool {
	return tool.New("grep", grepDescription, func(a grepArgs) (tool.Action, error) {
		if a.Pattern == "" {
			return tool.Action{}, errors.New("the pattern is empty")
		}
		if err := checkGlob(a.Glob); err != nil {
			return tool.Action{}, err
		}
		root, err := o.resolve(a.Path)
		return tool.Action{
			Title:  a.Pattern,
			Access: tool.Access{Reads: []string{root}},
			Run:    func(ctx context.Context) (event.Output, error) { return o.grep(ctx, root, a) },
		}, err
	})
}

func (o Options) grep(ctx context.Context, root string, a grepArgs) (event.Output, error) {
	m, note := compile(a.Pattern)
	paths, err := o.files(ctx, root, a.Glob)
	if err != nil {
		return event.Output{}, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path != root && o.Hides(path) })
	m.redact = o.Redact
	found := page{limit: o.PageBytes / 2}
	var skipped []string
	for batch := range slices.Chunk(paths, batchFiles) {
		for i, result := range searchAll(ctx, batch, m, min(max(a.Context, 0), maxContext), found.limit) {
			if result.err != nil && (batch[i] == root || !errors.Is(result.err, textfile.ErrBinary)) {
				skipped = append(skipped, fmt.Sprintf("[not searched: %s %v]", o.display(batch[i]), result.err))
			}
			for _, line := range result.lines {
				found.add(o.display(batch[i]) + line)
			}
		}
		if found.full || ctx.Err() != nil {
			break
		}
	}
	lines := append([]string{note, found.close("No matches.", "[more matches; narrow the pattern, path or glob]")}, skipped[:min(len(skipped), 3)]...)
	return event.Output{Text: strings.TrimPrefix(strings.Join(lines, "\n"), "\n")}, ctx.Err()
}

type fileResult struct {
	lines []string
	err   error
}

func searchAll(ctx context.Context, paths []string, m *matcher, around, limit int) []fileResult {
	results := make([]fileResult, len(paths))
	parallel.Chunks(len(paths), 8, func(from, to int) {
		s := m.searchers.Get().(*searcher)
		defer m.searchers.Put(s)
		for i := from; i < to && ctx.Err() == nil; i++ {
			// A link is not followed, as it could lead out of the folder that policy judged.
			text, err := textfile.Peek(paths[i], &s.buffer)
			results[i] = fileResult{s.search(text, around, limit), err}
		}
	})
	return results
}
