package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/worktree"
)

func addParallel(cmd *cobra.Command, p *app.Parallel) {
	flags := cmd.Flags()
	flags.IntVar(&p.BestOf, "best-of", 0, "make `N` attempts in worktrees, and apply the first that passes --verify")
	flags.StringVar(&p.Parts, "parts", "", "do the tasks in `FILE` in worktrees, and merge each that passes --verify")
	flags.IntVar(&p.Jobs, "jobs", 0, fmt.Sprintf("run `N` attempts or parts at a time (default %d)", worktree.DefaultJobs))
	flags.BoolVar(&p.Branch, "worktree", false, "work in a worktree, on a new branch from HEAD")
	flags.BoolVar(&p.PullRequest, "pr", false, "as --worktree, then push the branch and open a pull request with gh")
}

// checkParallel refuses flags that contradict each other.
func checkParallel(cmd *cobra.Command, p app.Parallel) error {
	given := cmd.Flags().Changed
	switch {
	case given("best-of") && p.BestOf < 1:
		return errors.New("--best-of needs a number of attempts, 1 or more")
	case given("jobs") && p.Jobs < 1:
		return errors.New("--jobs needs a number, 1 or more")
	case given("jobs") && !given("best-of") && !given("parts"):
		return errors.New("--jobs is for --best-of and --parts; add one of them or leave it out")
	}
	for _, clash := range [][]string{
		{"best-of", "parts", "worktree", "pr", "continue", "resume", "bundle"},
		{"parts", "worktree", "pr", "continue", "resume", "bundle"},
		{"bundle", "worktree", "pr"},
	} {
		for _, other := range clash[1:] {
			if given(clash[0]) && given(other) {
				return fmt.Errorf("--%s and --%s do not go together; leave one out", clash[0], other)
			}
		}
	}
	return nil
}

// outcome shows the rest of a reason too, which is the output of what failed.
func (v *view) outcome(o event.Outcome) {
	v.note("%s", o)
	if _, output, _ := strings.Cut(o.Reason, "\n"); strings.TrimSpace(output) != "" {
		v.tail(strings.TrimSpace(output))
	}
}

func (v *view) branch(b event.Branch) {
	text := fmt.Sprintf("tenon: branch %s is at %.12s", b.Name, b.Commit)
	if b.PullRequest != "" {
		text += ", pull request " + clip.Line(b.PullRequest, lineWidth)
	}
	v.note("%s", text)
}
