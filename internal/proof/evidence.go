// Package proof holds a model to its word. It makes receipts, and stands at the
// end of a turn as the verify gate.
package proof

import (
	"maps"
	"slices"

	"tenon/event"
	"tenon/internal/workspace"
)

// Evidence folds a journal into what is known of the work. It may be read only
// while no call runs.
type Evidence struct {
	// changes holds, by path, the net change of this turn.
	changes map[string]event.Change
	// unsure is set if files may have changed that changes does not list: in an
	// earlier turn that was cut short, or out of sight.
	unsure bool
	// receipt is the latest one, and checked says whether it is of this turn.
	receipt event.Receipt
	checked bool
	// editedSince and ranSince say whether, after receipt, files changed or a
	// command ran that may have changed something else.
	editedSince, ranSince bool
	// failures counts this turn's failed receipts, and streak those at its end
	// with no change between them.
	failures, streak int
	// running is set from a checkpoint until what changed after it is known.
	running bool
	// concluded is set if the last turn came to its own end.
	concluded bool
}

// Apply takes in the next event.
func (e *Evidence) Apply(body event.Body) {
	switch b := body.(type) {
	case event.Prompt:
		*e = Evidence{
			unsure:  !e.concluded && (e.MayHaveChanged() || e.running),
			receipt: e.receipt, editedSince: e.editedSince, ranSince: e.ranSince || e.running,
		}
	case event.Checkpoint:
		e.running = true
	case event.Changed:
		if e.running = false; b.By != event.ByVerify {
			e.applyChanges(b)
		}
	case event.Shell:
		e.ranSince = true
	case event.Rewind:
		e.editedSince = e.editedSince || len(b.Changes) > 0
		e.concluded = e.concluded || len(b.Files) > 0 && !b.Redo
	case event.Receipt:
		if b.Imported {
			return
		}
		e.receipt, e.checked, e.editedSince, e.ranSince = b, true, false, false
		if !b.Passed() {
			e.failures++
			e.streak++
		}
	case event.Result:
		e.concluded = b.Stopped == ""
	}
}

func (e *Evidence) applyChanges(changed event.Changed) {
	e.unsure, e.concluded = e.unsure || changed.Partial, false
	e.ranSince = e.ranSince || changed.Command != "" || changed.Partial
	if e.changes == nil {
		e.changes = map[string]event.Change{}
	}
	for _, c := range changed.Files {
		if earlier, ok := e.changes[c.Path]; ok {
			c.Before = earlier.Before
		}
		e.changes[c.Path] = c
		e.editedSince, e.streak = true, 0
	}
}

// Changes returns, sorted by path, what this turn left other than it found it.
func (e *Evidence) Changes() (net []event.Change) {
	for _, path := range slices.Sorted(maps.Keys(e.changes)) {
		if c := e.changes[path]; c.Before != c.After {
			net = append(net, c)
		}
	}
	return net
}

// MayHaveChanged reports whether there is work to check.
func (e *Evidence) MayHaveChanged() bool { return e.unsure || len(e.Changes()) > 0 }

// Conclude says in a result what changed, and whether that is verified.
func (e *Evidence) Conclude(w *workspace.Workspace, r *event.Result) {
	r.Verified, r.Changed = e.Verified(), []string{}
	for _, c := range e.Changes() {
		r.Changed = append(r.Changed, w.Name(c.Path))
	}
}

// Receipt returns this turn's last receipt, if it has one.
func (e *Evidence) Receipt() (event.Receipt, bool) { return e.receipt, e.checked }

// Verified reports whether this turn's last receipt passed and still holds. It
// returns nil if the turn has no receipt.
func (e *Evidence) Verified() *bool {
	if !e.checked {
		return nil
	}
	return new(e.receipt.Passed() && !e.editedSince)
}

// reusable returns the latest receipt if running its command again would tell
// nothing new. A tree id does not cover ignored files, so nothing is reused after
// the model may have written one. Nor is a failure of an earlier turn, as the user
// may have installed what was missing.
func (e *Evidence) reusable(command, dir, tree string) (event.Receipt, bool) {
	r := e.receipt
	fresh := tree != "" && r.Tree == tree && r.Command == command && r.Dir == dir && !e.editedSince && !e.ranSince
	return r, fresh && (r.Passed() || e.checked)
}
