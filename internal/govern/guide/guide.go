// Package guide finds the one command to run next, from set-up to hand-off. It writes nothing.
package guide

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/handoff"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/govern/setup"
	"tenon/internal/policy/argv"
	"tenon/internal/proof"
)

// Advice is the next step, and the work that it is for.
type Advice struct {
	Focus lifecycle.Focus `json:"focus"`
	// Status is that of the feature in focus.
	Status string `json:"status,omitempty"`
	lifecycle.Step
	// Done is set once every feature is accepted and handed off.
	Done bool `json:"done"`
}

// Next advises on the feature or session that is named, or else on the one in focus.
func Next(ctx context.Context, p *govern.Project, feature, session string) (a Advice, err error) {
	a.Focus = lifecycle.Focus{Kind: "project", Reason: "its records cannot be read"}
	if p.Has(ledger.Folder) { // git scans the files while the records are read, and has ended on return
		defer govern.Meanwhile(p.TreeID)() //nolint:errcheck // the error comes again where the id is needed
	}
	err = a.find(ctx, p, feature, session)
	if bad, ok := errors.AsType[*fault.Fault](err); ok {
		a.Step, err = lifecycle.Step{Command: bad.Remedy, Remedy: bad.Message + "."}, nil
	}
	return a, err
}

func (a *Advice) find(ctx context.Context, p *govern.Project, feature, session string) error {
	b, err := lifecycle.Open(p)
	if err != nil {
		return err
	}
	focus, err := b.Focus(ctx, feature, session)
	if err != nil {
		return err
	}
	if a.Focus = focus; focus.Feature != "" {
		s, err := b.State(ctx, focus.Feature)
		if err != nil {
			return err
		} else if a.Status, a.Step = s.Status, s.Next(); a.Command != "" {
			return nil
		} else if focus.Waiting > 0 {
			a.Step = lifecycle.Step{Command: "tenon gov next", Remedy: s.ID + " is accepted, and others wait."}
			return nil
		}
	} else if len(b.Features) == 0 || focus.Goal != "" {
		a.Step = begin(b, focus.Goal)
		return nil
	}
	return a.handOff(p)
}

func begin(b *lifecycle.Book, goal string) lifecycle.Step {
	switch {
	case !b.Has(govern.ListFile):
		return lifecycle.Step{Command: "tenon gov init", Remedy: "There is no " + govern.ListFile + " yet."}
	case len(b.Features) == 0 && !b.Has(setup.WikiFolder):
		return lifecycle.Step{Command: "tenon gov wiki", Remedy: "There is no " + setup.WikiFolder + " yet."}
	}
	id := "F001"
	for n := len(b.Features) + 1; govern.Index(b.Features, id) >= 0; n++ {
		id = fmt.Sprintf("F%03d", n)
	}
	// With no command the step is refused, which is better than a stand-in that passes.
	return lifecycle.Step{
		Command: "tenon gov feature add --id " + id + " --title " + argv.Quote(cmp.Or(goal, "The tests pass")) + " --verify " + argv.Quote(proof.Detect(b.Workspace)),
		Remedy:  "The work needs a feature. Give it a title, and the command that shows it to work.",
	}
}

func (a *Advice) handOff(p *govern.Project) error {
	faults, err := handoff.Validate(p, handoff.Folder)
	if a.Done = len(faults) == 0; a.Done {
		a.Step = lifecycle.Step{Command: "tenon gov handoff validate", Remedy: "Every feature is accepted and handed off. Commit the work with its records."}
	} else {
		a.Step = lifecycle.Step{Command: faults[0].Remedy, Remedy: "The work is to be handed off: " + faults[0].Message + "."}
	}
	return err
}
