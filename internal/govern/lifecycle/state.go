// Package lifecycle takes a feature from its plan to its acceptance. Its status is
// derived from receipts and sign-offs, each of which is bound to content.
package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
	"tenon/internal/parallel"
	"tenon/internal/policy/argv"
)

// The groups of ledgers. An acceptance has one of its own, so that a listing tells which features have one.
const (
	FeatureLedgers  = "features"
	AcceptedLedgers = "accepted"
	sessionLedgers  = "sessions"
)

// The kinds of record in a feature's ledgers, besides those named after a gate.
const (
	kindAdded   = "added"
	kindReceipt = "receipt"
	kindChecked = "checked"
	kindAccept  = "accept"
)

// A State is a feature with what its records bear out. Its Status is the derived one.
type State struct {
	govern.Feature
	// Claimed is the status that the list has.
	Claimed string `json:"claimed"`
	Plan    Plan   `json:"plan,omitzero"`
	// Gates are judged on the present files, or on those that were accepted.
	Gates        []Gate `json:"gates"`
	AcceptedTree string `json:"acceptedTree,omitempty"`
	// Faults are those that are no gate's.
	Faults []*fault.Fault `json:"faults,omitempty"`

	// Basis is what the gates were judged on.
	Basis   Basis           `json:"-"`
	Records []ledger.Record `json:"-"`
	// unsound is set if the ledger or the route cannot be used.
	unsound *fault.Fault
}

// A Book derives the states of a project's features.
type Book struct {
	*govern.Project
	Features []govern.Feature
	// Strict judges an acceptance only by the present signers, and not also by those of its time.
	Strict bool
	plans  []Plan
}

// Open reads the feature list, and finds the plans.
func Open(p *govern.Project) (b *Book, err error) {
	b = &Book{Project: p}
	if b.Features, err = p.Features(); err == nil {
		b.plans, err = findPlans(p)
	}
	return b, err
}

// All returns the state of each feature.
func (b *Book) All(ctx context.Context) ([]*State, error) {
	states, errs := make([]*State, len(b.Features)), make([]error, len(b.Features))
	parallel.Chunks(len(states), 8, func(from, to int) {
		for i := from; i < to; i++ {
			states[i], errs[i] = b.derive(ctx, b.Features[i])
		}
	})
	return states, cmp.Or(errs...)
}

// State returns the state of one feature.
func (b *Book) State(ctx context.Context, id string) (*State, error) {
	f, err := govern.Find(b.Features, id)
	if err != nil {
		return nil, err
	}
	return b.derive(ctx, f)
}

func (b *Book) derive(ctx context.Context, f govern.Feature) (*State, error) {
	f.Route = f.RouteName()
	s := &State{Feature: f, Claimed: f.Status, Gates: []Gate{}}
	work, workErr := b.Ledger(FeatureLedgers, f.ID)
	accepted, acceptedErr := b.Ledger(AcceptedLedgers, f.ID)
	rules, rulesErr := b.Rules()
	if err := errors.Join(workErr, acceptedErr, rulesErr, b.readPlan(s)); err != nil {
		return nil, err
	}
	gates, badRoute := rules.Route(f.Route)
	s.Basis = Basis{Terms: Terms{f.Title, f.Behavior, f.Command(), f.Paths, gates}, Plan: s.Plan.Digest}
	s.Records = slices.Concat(work.Records, accepted.Records)
	if s.Faults = slices.Concat(work.Faults, accepted.Faults); len(s.Faults) > 0 {
		s.unsound = s.Faults[0]
	} else if done, err := b.takeAcceptance(ctx, s, rules); done || err != nil {
		return s, err
	} else if s.unsound = badRoute; badRoute != nil {
		s.Faults = append(s.Faults, badRoute)
	}
	if s.unsound == nil {
		if err := b.judgeNow(ctx, s, rules); err != nil {
			return nil, err
		}
	}
	s.Status = s.openStatus()
	return s, nil
}

func (b *Book) judgeNow(ctx context.Context, s *State, rules govern.Rules) (err error) {
	if s.has(kindReceipt, govern.GateApprove) { // else no gate looks at the files
		if s.Basis.Tree, err = b.TreeID(); err != nil {
			return err
		} else if s.Basis.Scope, err = b.ScopeID(s.Paths); err != nil {
			return err
		}
	}
	s.Gates = b.judge(ctx, s.ID, s.Basis, s.Records, rules)
	return nil
}

func (s *State) has(kinds ...string) bool {
	return slices.ContainsFunc(s.Records, func(r ledger.Record) bool { return slices.Contains(kinds, r.Kind) })
}

func (s *State) openStatus() string {
	switch {
	case s.Claimed == govern.Blocked:
		return govern.Blocked
	case s.Gate(govern.GateVerify).Met:
		return govern.Passing
	case s.Claimed == govern.InProgress, s.Plan.File != "", s.has(kindReceipt):
		return govern.InProgress
	}
	return govern.NotStarted
}

// Gate returns the gate of a name, which is the zero Gate if the route has none.
func (s *State) Gate(name string) Gate {
	if i := slices.IndexFunc(s.Gates, func(g Gate) bool { return g.Name == name }); i >= 0 {
		return s.Gates[i]
	}
	return Gate{}
}

// Obstacle returns the first thing in the way of a gate, or of acceptance for "". It is nil if there is none.
func (s *State) Obstacle(gate string) *fault.Fault {
	for _, g := range s.Gates {
		if g.Name == gate {
			break
		} else if !g.Met {
			return g.Fault
		}
	}
	return s.unsound
}

// Unproven says why the feature has no passing receipt, or is nil.
func (s *State) Unproven() *fault.Fault { return cmp.Or(s.unsound, s.Gate(govern.GateVerify).Fault) }

// Receipts returns the feature's receipts, the earliest first.
func (s *State) Receipts() []ledger.Entry[Receipt] { return Receipts(s.Records) }

// Receipts returns those among some records.
func Receipts(records []ledger.Record) []ledger.Entry[Receipt] {
	return ledger.Entries[Receipt](records, kindReceipt)
}

// command spells a command of tenon gov for a feature.
func command(verb, id string) string { return "tenon gov " + verb + " --feature " + argv.Quote(id) }

func verifyCommand(id string) string  { return command("verify", id) + " --execute" }
func confirmCommand(id string) string { return command("gate", id) + " --confirm" }
func workCommand(id string) string    { return "tenon run --feature " + argv.Quote(id) }
