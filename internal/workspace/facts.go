package workspace

import (
	"context"
	"strings"
)

// Committed reports whether git's index holds the content id for path.
func (w *Workspace) Committed(ctx context.Context, path, id string) bool {
	if !w.Repo || !Within(w.Root, path) {
		return false
	}
	entries, _ := w.listing(ctx, gitCall{}, Display(w.Root, path))
	return len(entries) == 1 && entries[0].ID == id
}

// ask returns git's one answer to a quick question, or "".
func (w *Workspace) ask(args ...string) string {
	out, _ := w.git(context.Background(), gitCall{}, args...)
	return strings.TrimSpace(out)
}

// Branches returns the current branch, which is "" if HEAD is detached, and those
// that a remote or git's settings call the default.
func (w *Workspace) Branches() (current string, defaults []string) {
	for ref := range strings.FieldsSeq(w.ask("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD")) {
		defaults = append(defaults, ref)
	}
	defaults = append(defaults, strings.Fields(w.ask("config", "--get", "init.defaultBranch"))...)
	return strings.TrimPrefix(w.ask("symbolic-ref", "-q", "HEAD"), "refs/heads/"), defaults
}

// Uncommitted lists, from the root, the modified, staged and untracked files at or
// below the paths, or everywhere. If git cannot tell, all of the paths count.
func (w *Workspace) Uncommitted(paths ...string) (names []string) {
	ctx := context.Background()
	var below []string
	for _, path := range paths {
		if Within(path, w.Root) {
			below = append(below, ".")
		} else if Within(w.Root, path) {
			below = append(below, Display(w.Root, path))
		}
	}
	if len(paths) == 0 {
		below = []string{"."}
	} else if len(below) == 0 {
		return nil
	}
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return below
	}
	lines, err := w.status(ctx, call, below...)
	if err != nil {
		return below
	}
	for _, line := range lines {
		names = append(names, line[3:])
	}
	return names
}

// Ignored reports whether git ignores a path in the workspace.
func (w *Workspace) Ignored(path string) bool { return w.ignores(context.Background(), path) }

// Alias returns what a git alias stands for, or "".
func (w *Workspace) Alias(name string) string { return w.ask("config", "--get", "alias."+name) }
