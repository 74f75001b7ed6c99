package eval

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tenon/internal/clip"
	"tenon/internal/eval/cases"
	"tenon/internal/sandbox"
)

const checkLimit = 5 * time.Minute

// check returns why files fail a case's hidden check, or "". It works on a copy that agents
// cannot reach. The command before, if any, must pass first.
func (l *Lab) check(ctx context.Context, c cases.Case, files cases.Files, before string) (string, error) {
	if err := os.MkdirAll(l.Checks, 0o700); err != nil {
		return "", err
	}
	scratch, err := tempFolder(l.Checks)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	dir := filepath.Join(scratch, "work")
	fill := strings.NewReplacer(cases.Work, dir).Replace
	if err := files.With(c.Hidden).Map(fill).Write(dir); err != nil {
		return "", err
	}
	var run sandbox.Run
	for _, command := range []string{before, c.Check} {
		if command == "" {
			continue
		} else if run, err = l.Shell(ctx, dir, fill(command), nil, sandbox.Strict, checkLimit); err != nil {
			return "", err
		} else if run.TimedOut {
			return "the check ran out of time", nil
		} else if run.Exit != 0 {
			return strings.TrimSpace(fmt.Sprintf("the check exited with %d\n%s", run.Exit, clip.Output(run.Output, 600, true))), nil
		}
	}
	if !strings.Contains(string(run.Output), c.Prints) {
		return "the check ended early, without printing " + c.Prints, nil
	}
	return "", nil
}

// Lacks returns why a case cannot be run here, or "".
func Lacks(c cases.Case) string {
	for _, program := range c.Needs {
		if _, err := exec.LookPath(program); err != nil {
			return program + " is not installed"
		}
	}
	return c.Skip
}

// A Proof is the self-test of one case. It holds if it has neither a Fault nor a Skipped.
type Proof struct {
	Case    string `json:"case"`
	Fault   string `json:"fault,omitempty"`
	Skipped string `json:"skipped,omitempty"`
}

// SelfTest proves that each case fails at its start, and that its solution passes both of its commands.
func (l *Lab) SelfTest(ctx context.Context, all []cases.Case, jobs int) ([]Proof, error) {
	proofs := make([]Proof, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i, c := range all {
		proofs[i] = Proof{Case: c.Name, Skipped: Lacks(c)}
		if c.Check == "" && c.Skip == "" {
			proofs[i].Skipped = "it has no check"
		} else if proofs[i].Skipped == "" {
			group.Go(func() (err error) {
				proofs[i].Fault, err = l.prove(ctx, c)
				return err
			})
		}
	}
	return proofs, group.Wait()
}

func (l *Lab) prove(ctx context.Context, c cases.Case) (fault string, err error) {
	if reason, err := l.check(ctx, c, c.Files, ""); err != nil || reason == "" {
		return "it passes with no work", err
	} else if c.Impossible {
		return "", nil
	} else if len(c.Solution) == 0 && c.Solve == "" {
		return "it has no solution", nil
	}
	before := c.Verify
	if c.Solve != "" {
		before = fmt.Sprintf("(%s\n) || exit\n%s", c.Solve, c.Verify)
	}
	if fault, err = l.check(ctx, c, c.Files.With(c.Solution), before); fault != "" {
		fault = "its solution fails: " + fault
	}
	return fault, err
}
