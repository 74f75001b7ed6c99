package proof

import (
	"context"
	"time"

	"tenon/event"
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
	Limit     time.Duration
	// TailBytes is the most output that a receipt holds.
	TailBytes int
}

// Prove records and returns a receipt for command on the present tree. It runs
// the command unless a fresh receipt says how that would end.
func (p *Prover) Prove(ctx context.Context, command string) (event.Receipt, error) {
	dir := workspace.Display(p.Workspace.Root, p.Workspace.Dir)
	tree, err := p.treeID(ctx)
	if err != nil {
		return event.Receipt{}, err
	}
	if receipt, ok := p.Evidence.reusable(command, dir, tree); ok {
		receipt.Reused = true
		return receipt, p.Log.Append(receipt)
	}
	if err := p.Log.Append(event.Verify{Command: command}); err != nil {
		return event.Receipt{}, err
	}
	started := time.Now()
	run, err := p.Runner.Run(ctx, command, p.Limit)
	if err != nil {
		return event.Receipt{}, err
	}
	receipt := event.Receipt{
		Command: command, Dir: dir, Tree: tree, Exit: run.Exit, TimedOut: run.TimedOut,
		Started: started.UTC().Truncate(time.Millisecond), DurationMS: time.Since(started).Milliseconds(),
	}
	receipt.Tail = clip.Output(run.Output, p.TailBytes, !receipt.Passed())
	if receipt.Digest, err = p.Log.Blobs.Put(run.Output); err != nil {
		return event.Receipt{}, err
	}
	return receipt, p.Log.Append(receipt)
}

// treeID returns "" with a warning if git cannot tell. The command's verdict
// still counts then, but its receipt is never fresh.
func (p *Prover) treeID(ctx context.Context) (string, error) {
	tree, err := p.Workspace.TreeID(ctx)
	if err == nil || ctx.Err() != nil {
		return tree, err
	}
	return "", p.Log.Append(event.Warning{Message: "the receipt has no tree id: " + err.Error()})
}
