package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/config"
	"tenon/internal/policy"
	"tenon/internal/proof"
	"tenon/internal/sandbox"
	"tenon/internal/session"
	"tenon/internal/workspace"
	"tenon/internal/worktree"
)

// setupTailBytes is how much of a failed setup command's output its error holds.
const setupTailBytes = 2_000

// Parallel says how a session uses worktrees. At most one of BestOf, Parts and Branch is set.
type Parallel struct {
	// BestOf is a number of attempts, and Parts the path of a file of parts. Jobs limits
	// how many of either run at one time.
	BestOf int
	Parts  string
	Jobs   int
	// Branch gives the session a branch of its own, and PullRequest proposes that too.
	Branch, PullRequest bool
}

// splits reports whether children do all the work.
func (p Parallel) splits() bool { return p.BestOf > 0 || p.Parts != "" }

// planSplit refuses a run of attempts or parts that could not be judged.
func (a *assembly) planSplit() (err error) {
	if !a.Parallel.splits() {
		return nil
	}
	if a.Parallel.Parts != "" {
		if a.parts, err = worktree.ReadParts(a.Parallel.Parts); err != nil {
			return err
		}
	}
	for _, part := range a.parts {
		a.taint.Trust(part.Task)
	}
	switch {
	case a.Settings.Verify == "" || a.Settings.NoVerify:
		return errors.New("--best-of and --parts merge only what passes; name the command that decides with --verify")
	case a.policy.Mode == policy.Plan:
		return errors.New("--best-of and --parts change files, which plan mode does not; choose another --mode")
	}
	return worktree.Check(a.Workspace)
}

// do does a turn's work, in the loop or in worktrees.
func (a *assembly) do(ctx context.Context, p event.Prompt) (event.Result, error) {
	limits := worktree.Limits{Budget: a.rig.Budget, Jobs: a.Parallel.Jobs}
	switch {
	case a.parts != nil:
		return a.crew().Parts(ctx, p, a.parts, limits)
	case a.parent == nil && a.Parallel.BestOf > 0:
		return a.crew().BestOf(ctx, p, a.Parallel.BestOf, limits)
	}
	return a.loop.Run(ctx)
}

func (a *assembly) isolate(ctx context.Context, c session.Child) (event.Result, func(context.Context) string, error) {
	return a.crew().Isolate(ctx, c)
}

func (a *assembly) crew() *worktree.Crew {
	return &worktree.Crew{
		Maker: a.maker(), Spawn: a.spawn, Record: a.log.Append,
		Track: func(ctx context.Context, change func()) error {
			_, err := a.tracker.Around(ctx, event.ByModel, "", change)
			return err
		},
		Prove: func(ctx context.Context) (event.Receipt, error) {
			return a.prover().Prove(a.toolbox.Guard.ForUser(ctx, a.Settings.Verify), a.Settings.Verify)
		},
	}
}

func (a *assembly) maker() *worktree.Maker {
	m := &worktree.Maker{Store: a.worktrees(), Session: a.log.ID, Origin: a.Workspace, Copy: a.Settings.Worktree.Copy}
	if a.Settings.Worktree.Setup != "" {
		m.Setup = a.setUp
	}
	return m
}

func (s *Site) worktrees() worktree.Store {
	return worktree.Store{Worktrees: s.Resolve(s.Folders.Worktrees()), Patches: s.Resolve(s.Folders.Patches())}
}

// in returns the site with its settings in another folder, whatever that holds. From a
// worktree, the site's own files are not to be written. The caller must close it.
func (s *Site) in(ctx context.Context, dir string) *Site {
	return s.at(workspace.Open(ctx, dir, s.commandEnv()))
}

func (s *Site) at(w *workspace.Workspace) *Site {
	site := *s
	site.Workspace = w
	if root := s.Workspace.Root; !workspace.Within(root, w.Dir) {
		site.origins = append(slices.Clip(s.origins), root)
		literal := regexp.MustCompile(`[*?\[\]{}\\]`).ReplaceAllString(filepath.ToSlash(root), `\$0`)
		for _, rule := range []string{"edit(//" + strings.TrimPrefix(literal, "/") + ")", "needs(path:" + root + ")"} {
			site.Settings.Deny = append(slices.Clip(site.Settings.Deny), config.Rule{
				Text: rule, Source: "worktree", Reason: "those are the user's files; change the copy in your working folder",
			})
		}
	}
	return &site
}

// setUp runs the setup command in a new worktree, as a command that the user gave.
func (a *assembly) setUp(ctx context.Context, dir string) error {
	site, command := a.in(ctx, dir), a.Settings.Worktree.Setup
	defer site.Close()
	limits, err := site.Policy()
	if err != nil {
		return err
	}
	runner := sandbox.New(sandbox.Options{Places: limits.Places, Env: site.commandEnv(), Saved: a.log.Blobs.Path("displaced"), Redact: a.secrets.Redact})
	defer runner.Close()
	guard, limit := session.Guard{Policy: limits, Level: a.level}, cmp.Or(a.Settings.VerifyTimeout, proof.DefaultLimit)
	run, err := runner.Run(guard.ForUser(ctx, command), command, limit)
	outcome := fmt.Sprintf("exited with %d", run.Exit)
	switch {
	case err != nil:
		return fmt.Errorf("worktree.setup: %w", err)
	case run.TimedOut:
		outcome = fmt.Sprintf("did not end within %v", limit)
	case run.Exit == 0:
		return nil
	}
	output := strings.Join(append([]string{clip.Output(run.Output, setupTailBytes, true)}, run.Notes...), "\n")
	return fmt.Errorf("worktree.setup failed: `%s` %s\n%s", command, outcome, output)
}
