package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/app"
)

// A Binding is the repository that a server works on.
type Binding struct {
	Root string `json:"root"`
	// Source says what named it: --dir, roots or working folder.
	Source string `json:"bound_by"`
}

const fromRoots = "roots"

// Predict returns the binding of a server that is started in a folder, by a client that
// names no other. A folder of "" is the working one.
func Predict(ctx context.Context, o Options, folder string) (Binding, error) {
	return choose(ctx, o, folder, nil)
}

// choose takes a folder that is no repository only from --dir, as clients start servers in
// places such as / and the home folder.
func choose(ctx context.Context, o Options, folder string, roots []string) (Binding, error) {
	if o.Dir != "" {
		dir := o.Dir
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(folder, dir)
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return Binding{}, fmt.Errorf("--dir %q is not a folder", o.Dir)
		}
		root, _, err := rootOf(ctx, o, dir)
		return Binding{root, "--dir"}, err
	}
	const remedy = "open one, or start the server with tenon mcp serve --dir DIR"
	own, isRepo, err := rootOf(ctx, o, folder)
	switch offered := repositories(ctx, o, roots); {
	case len(offered) == 1:
		return Binding{offered[0], fromRoots}, nil
	case slices.Contains(offered, own):
		return Binding{own, fromRoots}, nil
	case len(offered) > 1:
		return Binding{}, fmt.Errorf("the client has several repositories open (%s); %s", strings.Join(offered, ", "), remedy)
	case len(roots) > 0:
		return Binding{}, fmt.Errorf("the client's folder is in no git repository (%s); %s", strings.Join(roots, ", "), remedy)
	case err != nil || !isRepo:
		return Binding{}, fmt.Errorf("%s is in no git repository; %s", cmp.Or(own, "the working folder"), remedy)
	}
	return Binding{own, "working folder"}, nil
}

func rootOf(ctx context.Context, o Options, folder string) (root string, isRepo bool, err error) {
	site, err := app.Locate(ctx, app.Options{Dir: folder, Env: o.Env})
	if err != nil {
		return "", false, err
	}
	defer site.Close()
	return site.Workspace.Root, site.Workspace.Repo, nil
}

// repositories returns the roots of those that some folders are in, each once.
func repositories(ctx context.Context, o Options, folders []string) []string {
	found := map[string]bool{}
	for _, folder := range folders {
		if root, isRepo, _ := rootOf(ctx, o, folder); isRepo {
			found[root] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// A hold keeps a folder open, so that no new one can be given its identity.
type hold struct{ *os.Root }

// stands reports whether the folder is still at its path.
func (h hold) stands() bool {
	was, err := h.Stat(".")
	now, gone := os.Lstat(h.Name())
	return err == nil && gone == nil && os.SameFile(was, now)
}

// check refuses a call if the repository is no longer the one that was bound, or the client
// has left it.
func (p *project) check(ctx context.Context, roots []string) error {
	const remedy = "nothing was done; restart this MCP server"
	now, err := app.Locate(ctx, p.site.Options)
	if err == nil {
		defer now.Close()
	}
	if err != nil || now.Workspace.Root != p.Root || !slices.Equal(now.Workspace.GitDirs(), p.gitDirs) ||
		slices.ContainsFunc(p.holds, func(h hold) bool { return !h.stands() }) {
		return fmt.Errorf("the repository at %s has been moved or replaced; %s", p.Root, remedy)
	}
	if len(roots) > 0 && !slices.Contains(repositories(ctx, p.options, roots), p.Root) {
		return fmt.Errorf("the server is bound to %s, but the client now works in %s; %s", p.Root, strings.Join(roots, ", "), remedy)
	}
	return nil
}
