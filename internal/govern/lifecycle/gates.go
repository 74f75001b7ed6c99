package lifecycle

import (
	"context"
	"fmt"
	"slices"

	"tenon/event"
	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
)

// Terms say what a feature is held to.
type Terms struct {
	// Title and Behavior are what it promises.
	Title    string `json:"title,omitempty"`
	Behavior string `json:"behavior,omitempty"`

	Command string   `json:"command"`
	Paths   []string `json:"paths,omitempty"`
	Gates   []string `json:"gates"`
}

// Digest changes with any of the terms.
func (t Terms) Digest() string {
	return ledger.Digest(fmt.Appendf(nil, "%q %q %q %q %q", t.Command, t.Paths, t.Gates, t.Title, t.Behavior))
}

// A Basis is the content that records must be bound to if they are to count.
type Basis struct {
	Terms Terms  `json:"terms"`
	Plan  string `json:"plan"`
	// Tree is the id of all files, and Scope that of the ones at the feature's paths.
	Tree  string `json:"tree"`
	Scope string `json:"scope"`
}

func (b Basis) binding(act, id string) govern.Binding {
	binding := govern.Binding{Act: act, Subject: id, Plan: b.Plan, Terms: b.Terms.Digest()}
	if act == govern.GateApprove {
		binding.Tree = b.Tree
	}
	return binding
}

// A Receipt is a run of a feature's command.
type Receipt struct {
	event.Receipt
	// Scope is the id of the files at the feature's paths when the run began, or "".
	Scope string `json:"scope"`
}

// Outcome says in a few words how the run ended.
func (r Receipt) Outcome() string {
	switch {
	case r.Passed():
		return "passed"
	case r.TimedOut:
		return "timed out"
	}
	return fmt.Sprintf("failed with exit code %d", r.Exit)
}

// A Gate is one condition of a route.
type Gate struct {
	Name string `json:"name"`
	Met  bool   `json:"met"`
	// Evidence says what meets it, and Fault why nothing does.
	Evidence string       `json:"evidence,omitempty"`
	Fault    *fault.Fault `json:"fault,omitempty"`
	// Signed is set for a sign-off whose signature was checked.
	Signed bool `json:"signed,omitempty"`

	// Record is the one that meets it, if it takes one.
	Record ledger.Record `json:"-"`
}

// Line spells the gate for a person.
func (g Gate) Line() string {
	if g.Met {
		return fmt.Sprintf("%-9s  met   %s", g.Name, g.Evidence)
	}
	return fmt.Sprintf("%-9s  open  %s", g.Name, g.Fault.Message)
}

func met(r ledger.Record, format string, args ...any) Gate {
	return Gate{Met: true, Record: r, Evidence: fmt.Sprintf(format, args...) + " (" + r.Place() + ")"}
}

// A hearing holds one feature's records against a basis.
type hearing struct {
	Basis
	id      string
	records []ledger.Record
	// all are the receipts, and runs those of the present command.
	all, runs []ledger.Entry[Receipt]
}

func (b *Book) judge(ctx context.Context, id string, basis Basis, records []ledger.Record, rules govern.Rules) (gates []Gate) {
	h := hearing{Basis: basis, id: id, records: records, all: Receipts(records)}
	h.runs = slices.DeleteFunc(slices.Clone(h.all), func(r ledger.Entry[Receipt]) bool {
		return r.Value.Command != basis.Terms.Command || r.Value.Imported
	})
	for _, name := range basis.Terms.Gates {
		var g Gate
		switch name {
		case govern.GatePlan:
			g = h.planned()
		case govern.GateConfirm, govern.GateApprove:
			g = h.signedOff(name, rules.Signers != nil, func(s govern.Signoff) (string, error) { return b.Vouched(ctx, rules, s) })
		case govern.GateReproduce:
			g = h.reproduced()
		case govern.GateBaseline:
			g = h.baseline()
		default:
			g = h.verified()
		}
		g.Name = name
		gates = append(gates, g)
	}
	return gates
}

func (h hearing) planned() Gate {
	if h.Plan == "" {
		return Gate{Fault: fault.NoPlan.New(command("plan", h.id), "%s has no plan", h.id)}
	}
	return Gate{Met: true, Evidence: fmt.Sprintf("the plan %.12s", h.Plan)}
}

func (h hearing) signedOff(act string, signers bool, vouched func(govern.Signoff) (string, error)) Gate {
	code, remedy, noun := fault.NotApproved, command("approve", h.id), "approval"
	if act == govern.GateConfirm {
		code, remedy, noun = fault.NotConfirmed, confirmCommand(h.id), "confirmation"
	}
	want, given := h.binding(act, h.id), ledger.Entries[govern.Signoff](h.records, act)
	if len(given) == 0 {
		return Gate{Fault: code.New(remedy, "%s has no %s", h.id, noun)}
	}
	why := code.New(remedy, "%s changed after the %s of %s", difference(given[len(given)-1].Value.Binding, want), noun, h.id)
	for _, s := range slices.Backward(given) {
		if s.Value.Binding != want {
			continue
		}
		who, err := vouched(s.Value)
		if err == nil {
			g := met(s.Record, "by %s", who)
			g.Signed = signers
			return g
		}
		why = fault.BadSigner.New(remedy, "the %s of %s at %s %v", noun, h.id, s.Place(), err)
	}
	return Gate{Fault: why}
}

func difference(given, want govern.Binding) string {
	switch {
	case given.Subject != want.Subject:
		return "the feature"
	case given.Plan != want.Plan:
		return "the plan"
	case given.Terms != want.Terms:
		return "the title, the behaviour, the command, the paths or the route"
	}
	return "the files"
}

// latest returns the place among the runs of the last one on these files, or -1.
func (h hearing) latest() int {
	for i, r := range slices.Backward(h.runs) {
		if r.Value.Scope == h.Scope && h.Scope != "" {
			return i
		}
	}
	return -1
}

func (h hearing) verified() Gate {
	lacks := func(remedy, why string, args ...any) Gate {
		return Gate{Fault: fault.NoEvidence.New(remedy, "%s has no passing receipt: %s", h.id, fmt.Sprintf(why, args...))}
	}
	switch i, again := h.latest(), verifyCommand(h.id); {
	case h.Terms.Command == "":
		return lacks(govern.Edit(govern.ListFile), "it has no command under verification")
	case len(h.all) == 0:
		return lacks(again, "its command has never run")
	case len(h.runs) == 0:
		return lacks(again, "its command is not the one that ran")
	case h.Scope == "":
		return lacks(workCommand(h.id), "its paths match no file")
	case i < 0:
		return lacks(again, "the files are not those that its command ran on")
	case !h.runs[i].Value.Passed():
		return lacks(workCommand(h.id), "its command %s on these files (%s)", h.runs[i].Value.Outcome(), h.runs[i].Place())
	default:
		return met(h.runs[i].Record, "passed on the tree %.12s", h.runs[i].Value.Tree)
	}
}

// before returns a run that fits and came before the present pass, on other files. While
// there is no such pass, any run that fits will do.
func (h hearing) before(fits func(Receipt) bool) (r ledger.Entry[Receipt], found bool) {
	runs, passing := h.runs, false
	if i := h.latest(); i >= 0 && h.runs[i].Value.Passed() {
		runs, passing = runs[:i], true
	}
	for _, r := range runs {
		if fits(r.Value) && (!passing || r.Value.Scope != h.Scope) {
			return r, true
		}
	}
	return r, false
}

func (h hearing) reproduced() Gate {
	const cannotRun, notFound = 126, 127
	if r, found := h.before(func(r Receipt) bool { return r.Exit != 0 && !r.TimedOut && r.Exit != cannotRun && r.Exit != notFound }); found {
		return met(r.Record, "failed on the tree %.12s", r.Value.Tree)
	} else if h.latest() >= 0 {
		return Gate{Fault: fault.NotReproduced.New(verifyCommand(h.id), "the command of %s has never shown the bug; first make it fail on the code without the fix", h.id)}
	}
	return Gate{Fault: fault.NotReproduced.New(verifyCommand(h.id), "%s has no failing receipt from before the fix", h.id)}
}

func (h hearing) baseline() Gate {
	if r, found := h.before(Receipt.Passed); found {
		return met(r.Record, "passed on the earlier tree %.12s", r.Value.Tree)
	} else if h.verified().Met {
		return Gate{Fault: fault.NoBaseline.New(workCommand(h.id), "%s has passed only on these files; they are the baseline once the change is made", h.id)}
	}
	return Gate{Fault: fault.NoBaseline.New(verifyCommand(h.id), "%s has no passing receipt from before the change", h.id)}
}
