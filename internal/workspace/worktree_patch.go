package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/textfile"
)

// Snapshot stores the working files that git does not ignore as a tree, and returns its
// id. It leaves out what is at or below the named paths, and does not touch the index.
func (w *Workspace) Snapshot(ctx context.Context, leaveOut []string) (tree string, err error) {
	err = w.withSnapshot(ctx, leaveOut, func(_ gitCall, id string) error {
		tree = id
		return nil
	})
	return tree, err
}

// withSnapshot gives use the snapshot, and a call under which a temporary index holds it.
func (w *Workspace) withSnapshot(ctx context.Context, leaveOut []string, use func(call gitCall, tree string) error) error {
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return err
	}
	temp, err := w.copyIndex(ctx)
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	call = call.withEnv("GIT_INDEX_FILE=" + filepath.Join(temp, "index"))
	if err := w.store(ctx, call, leaveOut); err != nil {
		return err
	}
	tree, err := w.gitID(ctx, call, "write-tree")
	if err != nil {
		return err
	}
	return use(call, tree)
}

// store stages the working files. Those of an untracked repository count as plain files,
// and what a killed save left does not count.
func (w *Workspace) store(ctx context.Context, call gitCall, leaveOut []string) error {
	paths, err := w.differing(ctx, call)
	if err != nil {
		return err
	}
	var files []string
	for _, path := range paths {
		if !strings.HasSuffix(path, "/") {
			files = append(files, path)
			continue
		}
		inner, err := w.Files(ctx, filepath.Join(w.Root, path))
		if err != nil {
			return err
		}
		for _, name := range inner {
			files = append(files, path+name)
		}
	}
	files = slices.DeleteFunc(files, func(name string) bool { return below(leaveOut, name) || textfile.IsTemp(name) })
	if err := w.updateIndex(ctx, call, files, "--add", "--remove", "--replace"); err != nil || len(leaveOut) == 0 {
		return err
	}
	tracked, err := w.git(ctx, call, "ls-files", "-z")
	if err != nil {
		return err
	}
	return w.updateIndex(ctx, call, slices.DeleteFunc(records(tracked), func(name string) bool { return !below(leaveOut, name) }), "--force-remove")
}

func (w *Workspace) updateIndex(ctx context.Context, call gitCall, names []string, how ...string) (err error) {
	if len(names) > 0 {
		_, err = w.gitWrite(ctx, call.withStdin(strings.Join(names, "\x00")+"\x00"), slices.Concat([]string{"update-index"}, how, []string{"-z", "--stdin"})...)
	}
	return err
}

// below reports whether a name is one of the paths, or lies in one.
func below(paths []string, name string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		rest, ok := strings.CutPrefix(name, path)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// Patch returns what leads from one tree to another, with modes, links and binary files.
func (w *Workspace) Patch(ctx context.Context, from, to string) (string, error) {
	return w.gitWrite(ctx, gitCall{}, "diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", from, to)
}

// A Conflict is the error of a patch that does not fit the files. None was changed.
type Conflict struct{ Reason string }

func (c Conflict) Error() string { return c.Reason }

// Merge brings all of a patch into the working files, or none of it. Where they have
// changed since the patch was made, it merges three ways. It returns what it did to the
// files as another patch, which Revert takes.
func (w *Workspace) Merge(ctx context.Context, patch string) (applied string, err error) {
	if patch == "" {
		return "", nil
	}
	err = w.withSnapshot(ctx, nil, func(call gitCall, before string) error {
		// The merge is made in the temporary index, so its conflicts reach no file.
		if err := w.apply(ctx, w.withoutMergeDrivers(call), patch, "--cached", "--3way"); err != nil {
			return err
		}
		after, err := w.gitID(ctx, call, "write-tree")
		if err != nil {
			return err
		}
		if applied, err = w.Patch(ctx, before, after); err != nil {
			return err
		}
		return w.apply(context.WithoutCancel(ctx), call, applied)
	})
	return applied, err
}

// Revert takes all of a patch back out of the working files, or none of it.
func (w *Workspace) Revert(ctx context.Context, applied string) error {
	call, err := w.withoutFilters(ctx)
	if err != nil {
		return err
	}
	return w.apply(ctx, call, applied, "--reverse")
}

func (w *Workspace) apply(ctx context.Context, call gitCall, patch string, how ...string) error {
	if patch == "" {
		return nil
	}
	_, err := w.gitWrite(ctx, call.withStdin(patch), append([]string{"apply", "--whitespace=nowarn", "--no-ignore-whitespace"}, how...)...)
	if err == nil || ctx.Err() != nil {
		return err
	}
	var reasons []string
	for line := range strings.Lines(err.Error()) {
		if name, ok := strings.CutPrefix(line, "U "); ok {
			reasons = append(reasons, strings.TrimSpace(name)+" has other changes in the same place")
		} else if _, reason, ok := strings.Cut(line, "error: "); ok && !strings.HasPrefix(reason, "patch failed") {
			reasons = append(reasons, strings.NewReplacer("in index", "any more", "\n", "").Replace(reason))
		}
	}
	if len(reasons) == 0 {
		return err
	}
	return Conflict{strings.Join(reasons, "; ")}
}

// withoutMergeDrivers makes a conflict of each merge that would run a configured program.
func (w *Workspace) withoutMergeDrivers(call gitCall) gitCall {
	for _, key := range records(w.ask("config", "-z", "--name-only", "--get-regexp", `^merge\..*\.driver$`)) {
		call.options = append(slices.Clip(call.options), fmt.Sprintf("--config-env=%s=TENON_FALSE", key))
	}
	return call.withEnv("TENON_FALSE=false")
}
