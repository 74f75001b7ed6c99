package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/guard"
	"tenon/internal/govern/handoff"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/govern/setup"
	"tenon/internal/memory"
)

// facts are all that the checks look at.
type facts struct {
	*lifecycle.Book
	states  []*lifecycle.State
	rules   govern.Rules
	audit   setup.Audit
	chains  ledger.Verdict
	handoff []*fault.Fault
	records []memory.Checked
	hook    guard.Hook
}

func gather(ctx context.Context, p *govern.Project) (f facts, err error) {
	if f.Book, err = lifecycle.Open(p); err != nil {
		return f, err
	}
	var errs [6]error
	f.states, errs[0] = f.All(ctx)
	f.rules, errs[1] = p.Rules()
	f.audit, errs[2] = setup.Inspect(ctx, p)
	f.chains, errs[3] = ledger.Verify(ctx, p.Workspace, "")
	f.handoff, errs[4] = handoff.Validate(p, handoff.Folder)
	f.records, errs[5] = p.Memory(ctx)
	f.hook, _ = guard.Find(p) // one that cannot be found is not installed
	return f, cmp.Or(errs[:]...)
}

// A finding is what one check saw. It passes if there is no command to mend it.
type finding struct {
	evidence []string
	command  string
}

func pass(format string, args ...any) finding { return fail("", format, args...) }

func fail(command, format string, args ...any) finding {
	return finding{[]string{fmt.Sprintf(format, args...)}, command}
}

// mostCited bounds the evidence of a check.
const mostCited = 5

func cite(command string, evidence []string) finding {
	if more := len(evidence) - mostCited; more > 0 {
		evidence = append(evidence[:mostCited:mostCited], fmt.Sprintf("and %d more", more))
	}
	return finding{evidence, command}
}

// unless fails on any of the faults, and else is the given finding.
func (f finding) unless(faults ...*fault.Fault) finding {
	var messages []string
	faults = fault.Distinct(faults)
	for _, why := range faults {
		messages = append(messages, why.Message)
	}
	if len(faults) == 0 {
		return f
	}
	return cite(faults[0].Remedy, messages)
}

// each passes if some features are among the chosen, and none of those has a fault. Nothing is earned by having none.
// It cites what meets a gate or, for "", the list.
func (f facts) each(what, gate string, chosen func(*lifecycle.State) bool, faultOf func(*lifecycle.State) *fault.Fault) finding {
	var faults []*fault.Fault
	var cited []string
	for _, s := range f.states {
		if chosen(s) {
			listed := fmt.Sprintf("%s, and %s has it as %s with the command %s", s.Status, govern.ListFile, s.Claimed, s.Command())
			faults, cited = append(faults, faultOf(s)), append(cited, s.ID+": "+cmp.Or(s.Gate(gate).Evidence, listed))
		}
	}
	if len(cited) == 0 {
		return fail("tenon gov next", "%s has no feature %s", govern.ListFile, what)
	}
	return cite("", cited).unless(faults...)
}

func written(names ...string) func(facts) finding {
	return func(f facts) finding {
		var faults []*fault.Fault
		for _, d := range setup.Documents() {
			if slices.Contains(names, d.Name) {
				faults = append(faults, d.Check(f.Project))
			}
		}
		return pass("written: %s", strings.Join(names, ", ")).unless(faults...)
	}
}

func asFault(err error) *fault.Fault {
	why, _ := errors.AsType[*fault.Fault](err)
	return why
}
