package prompt

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/workspace"
)

const nestedSource = "instructions "

// Nested gives the model a subfolder's AGENTS.md when it first reads or changes a file under it.
// It must be given every event.
type Nested struct {
	Workspace *workspace.Workspace
	// Hides names the files that may not be read.
	Hides func(path string) bool

	mu    sync.Mutex
	sight event.Sight
	// touched has the folders to look at, and given those that have been.
	touched, given map[string]bool
}

// Apply takes in the next event.
func (n *Nested) Apply(body event.Body) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.given == nil {
		n.touched, n.given = map[string]bool{}, map[string]bool{}
	}
	for path := range n.sight.Shown(body) {
		// The folders from the working one up are in the system prompt.
		for dir := filepath.Dir(path); workspace.Within(n.Workspace.Root, dir) && !workspace.Within(dir, n.Workspace.Dir); dir = filepath.Dir(dir) {
			n.touched[dir] = true
		}
	}
	switch b := body.(type) {
	case event.Notice:
		if dirs, ok := strings.CutPrefix(b.Source, nestedSource); ok {
			for _, dir := range filepath.SplitList(dirs) {
				n.given[filepath.Join(n.Workspace.Root, dir)] = true
			}
		}
	case event.Summary, event.Rewind:
		clear(n.touched)
		clear(n.given)
	}
}

// Check implements agent.Guard.
func (n *Nested) Check(context.Context) (agent.Verdict, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	var names, sections []string
	for _, dir := range slices.Sorted(maps.Keys(n.touched)) {
		if n.given[dir] {
			continue
		}
		n.given[dir] = true
		if path := instructionFile(dir); path != "" && !n.Hides(path) && !n.Workspace.Ignored(path) { // a dependency's are not the project's
			if text, _ := section(n.Workspace.Root, path); text != "" {
				names, sections = append(names, workspace.Display(n.Workspace.Root, dir)), append(sections, text)
			}
		}
	}
	clear(n.touched)
	return agent.Verdict{Notice: event.Notice{Source: nestedSource + strings.Join(names, string(filepath.ListSeparator)), Text: paragraphs(sections...)}}, nil
}
