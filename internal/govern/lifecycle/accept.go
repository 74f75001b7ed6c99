package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
)

// An acceptance holds all that is needed to judge the gates again as they stood.
type acceptance struct {
	Basis Basis `json:"basis"`
	// Records are the hashes of those that met the gates.
	Records []string `json:"records"`
}

// takeAcceptance makes a state an accepted one if an acceptance holds up, and else notes why none does.
func (b *Book) takeAcceptance(ctx context.Context, s *State, rules govern.Rules) (bool, error) {
	var why *fault.Fault
	for _, a := range ledger.Entries[acceptance](s.Records, kindAccept) {
		var gates []Gate
		if gates, why = b.rehear(ctx, s, a, rules); why != nil && why.Code == fault.BadSigner && !b.Strict {
			// A key that is retired later, or signers that come later, take nothing back.
			added, err := b.Workspace.Additions(ctx, a.File)
			if err != nil {
				return false, err
			} else if len(added) > 0 {
				then, err := b.RulesAt(ctx, added[0].Commit+"^")
				if err != nil {
					return false, err
				}
				gates, why = b.rehear(ctx, s, a, then)
			}
		}
		if why == nil {
			s.Status, s.Gates, s.Basis, s.AcceptedTree = govern.Accepted, gates, a.Value.Basis, a.Value.Basis.Tree
			return true, nil
		}
	}
	if why != nil {
		s.Faults = append(s.Faults, why)
	}
	return false, nil
}

func (b *Book) rehear(ctx context.Context, s *State, a ledger.Entry[acceptance], rules govern.Rules) ([]Gate, *fault.Fault) {
	basis := a.Value.Basis
	// An approval covers the list of gates. Without one, the list must be the route's.
	if gates := basis.Terms.Gates; !slices.Contains(gates, govern.GateVerify) ||
		!slices.Contains(gates, govern.GateApprove) && !slices.Equal(gates, s.Basis.Terms.Gates) {
		return nil, fault.NotAccepted.New(command("accept", s.ID), "the acceptance at %s skips gates of the route %s", a.Place(), s.Route)
	}
	cited := slices.DeleteFunc(slices.Clone(s.Records), func(r ledger.Record) bool { return !slices.Contains(a.Value.Records, r.Hash) })
	gates := b.judge(ctx, s.ID, basis, cited, rules)
	for _, g := range gates {
		if !g.Met {
			return nil, g.Fault.Code.New(command("next", s.ID), "the acceptance at %s does not hold: %s", a.Place(), g.Fault.Message)
		}
	}
	return gates, nil
}

// Check notes that all gates are met, or returns the first that is not.
func (b *Book) Check(ctx context.Context, s *State) error {
	if why := s.Obstacle(""); why != nil {
		return why
	} else if s.Status == govern.Accepted || s.checked() {
		return nil
	}
	_, err := b.Record(ctx, FeatureLedgers, s.ID, kindChecked, s.Basis)
	return err
}

func (s *State) checked() bool {
	return slices.ContainsFunc(ledger.Entries[Basis](s.Records, kindChecked), func(e ledger.Entry[Basis]) bool {
		return e.Value.binding(govern.GateApprove, s.ID) == s.Basis.binding(govern.GateApprove, s.ID)
	})
}

// Accept records the present tree as accepted, if all gates are met.
func (b *Book) Accept(ctx context.Context, s *State) error {
	if why := cmp.Or(s.blocked(), s.Obstacle("")); why != nil {
		return why
	} else if s.Status != govern.Accepted {
		a := acceptance{Basis: s.Basis}
		for _, g := range s.Gates {
			if g.Record.Hash != "" {
				a.Records = append(a.Records, g.Record.Hash)
			}
		}
		if _, err := b.Record(ctx, AcceptedLedgers, s.ID, kindAccept, a); err != nil {
			return err
		}
	}
	return b.Claim(s.ID, govern.Accepted, fmt.Sprintf("accepted on the tree %.12s", s.Basis.Tree))
}

func (s *State) blocked() *fault.Fault {
	if s.Status != govern.Blocked {
		return nil
	}
	return fault.NotAccepted.New(govern.Edit(govern.ListFile), "%s is marked as blocked; set its status to in_progress once it is free", s.ID)
}
