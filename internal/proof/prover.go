package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/clip"
	"tenon/internal/journal"
	"tenon/internal/sandbox"
	"tenon/internal/workspace"
)

// DefaultLimit is the time that a verify command gets unless the user sets another.
const DefaultLimit = 30 * time.Minute

// A Prover runs commands for their receipts.
type Prover struct {
	Log       *journal.Log
	Evidence  *Evidence
	Workspace *workspace.Workspace
	Runner    *sandbox.Runner
	Tracker   *checkpoint.Tracker
	Limit     time.Duration
	// TailBytes is the most output that a receipt holds.
	TailBytes int
	// Turns, if set, holds a value while a command runs. Provers that share it take turns.
	Turns chan struct{}
}

// Prove records and returns a receipt for command on the present tree. It runs
// the command unless a fresh receipt says how that would end.
func (p *Prover) Prove(ctx context.Context, command string) (event.Receipt, error) {
	receipt, altered, err := p.attempt(ctx, command)
	if err != nil || !receipt.Passed() || altered == "" {
		return receipt, err
	}
	// The pass was for files that are no longer so. A formatter or a generator in the
	// command settles at the second run, and a change from elsewhere is tested by it.
	if receipt, altered, err = p.attempt(ctx, command); err == nil && receipt.Passed() && altered != "" {
		err = p.Log.Append(event.Warning{Message: fmt.Sprintf("%s changed during each run of `%s`, so the receipt is for its earlier content", altered, command)})
	}
	return receipt, err
}

// attempt also returns a file that was there at the start, and changed during the run.
func (p *Prover) attempt(ctx context.Context, command string) (r event.Receipt, altered string, err error) {
	r = event.Receipt{Command: command, Dir: workspace.Display(p.Workspace.Root, p.Workspace.Dir)}
	if err := p.Tracker.Settle(ctx); err != nil {
		return r, "", err
	}
	if r.Tree, err = p.treeID(ctx); err != nil {
		return r, "", err
	}
	if earlier, ok := p.Evidence.reusable(command, r.Dir, r.Tree); ok {
		earlier.Reused = true
		return earlier, "", p.Log.Append(earlier)
	}
	if err := p.Log.Append(event.Verify{Command: command}); err != nil {
		return r, "", err
	}
	changes, trackErr := p.Tracker.Around(ctx, event.ByVerify, command, func() { err = p.run(ctx, &r) })
	if err = errors.Join(err, trackErr); err != nil {
		return r, "", err
	}
	if i := slices.IndexFunc(changes, func(c event.Change) bool { return c.Before.ID != "" }); i >= 0 {
		altered = workspace.Display(p.Workspace.Dir, changes[i].Path)
	}
	return r, altered, p.Log.Append(r)
}

// Observe returns a receipt that is evidence for something other than the turn's work. It
// records nothing, and leaves watching the files to its caller.
func (p *Prover) Observe(ctx context.Context, command string) (r event.Receipt, err error) {
	r = event.Receipt{Command: command, Dir: workspace.Display(p.Workspace.Root, p.Workspace.Dir)}
	if r.Tree, err = p.Workspace.TreeID(ctx); err == nil {
		err = p.run(ctx, &r)
	}
	return r, err
}

// run fills in what a receipt says of its command's run.
func (p *Prover) run(ctx context.Context, r *event.Receipt) error {
	if p.Turns != nil {
		select {
		case p.Turns <- struct{}{}:
			defer func() { <-p.Turns }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	started := time.Now()
	run, err := p.Runner.Run(ctx, r.Command, p.Limit)
	if err != nil {
		return err
	}
	r.Exit, r.TimedOut = run.Exit, run.TimedOut
	r.Started, r.DurationMS = started.UTC().Truncate(time.Millisecond), time.Since(started).Milliseconds()
	r.Tail = strings.TrimSpace(clip.Output(run.Output, p.TailBytes, !r.Passed()) + "\n" + strings.Join(run.Notes, "\n"))
	r.Digest, err = p.Log.Blobs.Put(run.Output)
	return err
}

// treeID returns "" with a warning if git cannot tell. The command's verdict
// still counts then, but its receipt is never fresh.
func (p *Prover) treeID(ctx context.Context) (string, error) {
	tree, err := p.Tracker.Watcher.TreeID(ctx)
	if err == nil || ctx.Err() != nil {
		return tree, err
	}
	return "", p.Log.Append(event.Warning{Message: "the receipt has no tree id: " + err.Error()})
}
