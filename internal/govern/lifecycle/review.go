package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
)

// Review lists what is wrong with a feature's plan and its evidence.
func (s *State) Review() []*fault.Fault {
	found := slices.Clone(s.Faults)
	for _, g := range s.Gates {
		found = append(found, g.Fault)
	}
	return fault.Distinct(append(found, s.FalseClaim(), s.ThinPlan(), s.WeakEvidence(), s.Unsigned()))
}

// FalseClaim is nil unless the list says more than the records bear out.
func (s *State) FalseClaim() *fault.Fault {
	switch field, was := s.Altered(); {
	case s.Claimed == govern.Accepted && s.Status != govern.Accepted:
		return fault.NotAccepted.New(s.Next().Command, "the list has %s as accepted, but it is %s", s.ID, s.Status)
	case field != "":
		return fault.Drift.New(govern.Edit(govern.ListFile), "%s was accepted with another %s than the list has: %s", s.ID, field, was)
	case s.Claimed == govern.Passing && s.Status != govern.Passing && s.Status != govern.Accepted:
		return fault.Drift.New(verifyCommand(s.ID), "the list has %s as passing, but it is %s", s.ID, s.Status)
	}
	return nil
}

// Altered names what the list has changed in a feature since its acceptance, with the accepted value. The field is "" if nothing.
func (s *State) Altered() (field, was string) {
	switch accepted := s.Basis.Terms; {
	case s.Status != govern.Accepted:
	case s.Command() != accepted.Command:
		return "command", accepted.Command
	case s.Title != accepted.Title:
		return "title", accepted.Title
	case s.Behavior != accepted.Behavior:
		return "behaviour", accepted.Behavior
	case !slices.Equal(s.Paths, accepted.Paths):
		return "scope", cmp.Or(strings.Join(accepted.Paths, " "), "all files")
	}
	return "", ""
}

// ThinPlan is nil unless there is a plan that is not written out.
func (s *State) ThinPlan() *fault.Fault {
	switch todo := slices.IndexFunc(strings.Split(s.Plan.Text, "\n"), govern.IsTODO); {
	case s.Plan.Digest == "":
	case !govern.Written(s.Plan.Text):
		return fault.Template.New(govern.Edit(s.Plan.File), "%s is still the template", s.Plan.File)
	case todo >= 0:
		return fault.Template.New(govern.Edit(s.Plan.File), "%s:%d is still to be filled in", s.Plan.File, todo+1)
	}
	return nil
}

// WeakEvidence is nil unless the command plainly cannot fail, or has both passed and failed on the files that count.
func (s *State) WeakEvidence() *fault.Fault {
	if slices.ContainsFunc(s.Verification, cannotFail) {
		return fault.WeakEvidence.New(govern.Edit(govern.ListFile), "a command of %s cannot fail: %s", s.ID, s.Command())
	}
	for _, r := range s.Receipts() {
		if s.Gate(govern.GateVerify).Met && r.Value.Scope == s.Basis.Scope && r.Value.Command == s.Basis.Terms.Command && !r.Value.Passed() {
			return fault.WeakEvidence.New(verifyCommand(s.ID), "the command of %s also failed on the files that it passed on (%s)", s.ID, r.Place())
		}
	}
	return nil
}

// cannotFail looks only at the last command, which decides the exit code unless && leads to it.
func cannotFail(script string) bool {
	script = strings.NewReplacer("||", ";", "\n", ";").Replace(strings.TrimRight(script, "; \n"))
	last := strings.TrimSpace(script[strings.LastIndex(script, ";")+1:])
	return last == "true" || last == ":" || last == "exit 0" || strings.HasPrefix(last, "echo ") && !strings.ContainsAny(last, "|&")
}

// Unsigned is nil unless the approval that counts has no checked signature.
func (s *State) Unsigned() *fault.Fault {
	if g := s.Gate(govern.GateApprove); g.Met && !g.Signed {
		return fault.Unsigned.New(govern.Edit(govern.SignersFile), "the approval of %s is unsigned (%s)", s.ID, g.Record.Place())
	}
	return nil
}
