package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"tenon/internal/places"
	"tenon/internal/sandbox/hint"
	"tenon/internal/sandbox/plan"
)

// tolerantMkdir goes before a command whose granted folder had to be made for it. A
// call with options still fails, as it could not set the folder's mode.
const tolerantMkdir = `mkdir() { case " $*" in *" -"*) command mkdir "$@";; *) command mkdir -p "$@";; esac; }; `

// launch starts cmd under the context's confinement, and returns the hooks that go
// with that. The caller holds r.mu.
func (r *Runner) launch(ctx context.Context, cmd *exec.Cmd, command string, waited bool) (hooks, error) {
	r.cells.check() // a job may have planted something for this command to run
	c := confinementOf(ctx)
	if c.Level == Off {
		if err := r.needReaper(); err != nil {
			return hooks{}, err
		}
		return hooks{exited: func() {}, over: func() {}, blocked: func([]byte, bool) string { return "" }}, cmd.Start()
	}
	if r.planner == nil {
		r.planner = plan.NewPlanner(r.options.Places)
	}
	p := r.planner.Plan(command, c.Level == Strict, c.Grants)
	if len(p.Made) > 0 && strings.Contains(command, "mkdir") {
		cmd.Args[len(cmd.Args)-1] = tolerantMkdir + cmd.Args[len(cmd.Args)-1]
	}
	cell, err := r.cells.enter(ctx, cellKey{p.Offline, grantsKey(c.Grants), waited}, p)
	if err != nil {
		return hooks{}, err
	}
	done, err := r.startIn(cell, cmd)
	if err != nil {
		r.cells.leave(cell)
		return hooks{}, err
	}
	return hooks{
		exited: func() { r.locked(r.cells.check) },
		over: func() {
			done()
			r.locked(func() { r.cells.leave(cell) })
		},
		blocked: func(output []byte, failed bool) string {
			return hint.Blocked(hint.Outcome{Places: r.options.Places, Plan: p, Command: command, Output: output, Failed: failed, Mark: r.mark})
		},
	}, nil
}

func (r *Runner) startIn(c *cell, cmd *exec.Cmd) (done func(), err error) {
	if !c.Encloses() {
		if err := r.needReaper(); err != nil {
			return nil, err
		}
	}
	return c.Start(cmd)
}

// grantsKey is the same for the same grants in any order, and "" for none but the network.
func grantsKey(grants []places.Grant) string {
	var texts []string
	for _, grant := range grants {
		if grant.Kind != places.Network {
			texts = append(texts, grant.String())
		}
	}
	if texts == nil {
		return ""
	}
	slices.Sort(texts)
	return fmt.Sprintf("%q", slices.Compact(texts))
}

// takeNotes returns the notes since the last call.
func (r *Runner) takeNotes() (notes []string) {
	r.locked(func() { notes, r.cells.notes = r.cells.notes, nil })
	return notes
}
