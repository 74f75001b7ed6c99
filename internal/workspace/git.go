package workspace

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// gitTimeout bounds one call, so that a huge folder cannot stall a session.
const gitTimeout = 10 * time.Second

var errTooLarge = errors.New("is too large")

// TooLarge reports whether err comes from the size of a folder, so that trying again is no use.
func TooLarge(err error) bool { return errors.Is(err, errTooLarge) }

// gitEnv replaces git's own variables in env with ones under which git writes
// nothing unasked and starts no program that a repository names.
func gitEnv(env []string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG_") && !strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	return append(kept, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
}

// A gitCall is the optional part of one run of git.
type gitCall struct {
	env, options []string
	stdin        string
}

// git runs a command that only reads, within the time limit.
func (w *Workspace) git(ctx context.Context, call gitCall, args ...string) (string, error) {
	in := *w
	if !w.Repo {
		var err error
		if in.gitDir, err = w.scratch.path(); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, gitTimeout, fmt.Errorf("%s %w: git took over %v", w.Root, errTooLarge, gitTimeout))
	defer cancel()
	return output(ctx, in.gitCommand(ctx, call, args...), args[0])
}

// withoutFilters returns the options that switch off the content filters which
// the repository itself configures. Any call that hashes files needs them.
func (w *Workspace) withoutFilters(ctx context.Context) (gitCall, error) {
	out, err := w.git(ctx, gitCall{}, "config", "--list", "--show-scope", "--name-only", "-z")
	var call gitCall
	fields := records(out)
	for i := 0; i+1 < len(fields); i += 2 {
		scope, key := fields[i], fields[i+1]
		if (scope == "local" || scope == "worktree") && strings.HasPrefix(key, "filter.") {
			// Unlike -c, this form takes a name that holds an equals sign.
			call.options = append(call.options, "--config-env="+key+"=TENON_EMPTY")
			call.env = []string{"TENON_EMPTY="}
		}
	}
	return call, err
}

// records splits output that git wrote with -z.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

func (w *Workspace) ignores(ctx context.Context, path string) bool {
	_, err := w.git(ctx, gitCall{env: []string{"GIT_LITERAL_PATHSPECS=0"}}, "check-ignore", "-q", "--", "./"+Display(w.Root, path))
	return err == nil
}

// status returns lines "XY PATH", where X compares the index with HEAD, and Y the file with the index.
func (w *Workspace) status(ctx context.Context, call gitCall, paths ...string) ([]string, error) {
	out, err := w.git(ctx, call, append([]string{"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--"}, paths...)...)
	return records(out), err
}

// differing lists the paths whose files are not as the index has them, untracked
// ones included. An untracked repository ends with a slash; submodules are left out.
func (w *Workspace) differing(ctx context.Context, call gitCall) ([]string, error) {
	lines, err := w.status(ctx, call)
	var paths []string
	for _, line := range lines {
		if line[1] != ' ' {
			paths = append(paths, line[3:])
		}
	}
	return paths, err
}

func gitMissing(err error) bool { return errors.Is(err, exec.ErrNotFound) }
