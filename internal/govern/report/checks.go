package report

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/handoff"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/govern/setup"
	"tenon/internal/memory"
)

// The areas of a report, and the dimensions of an assessment.
const (
	governance, evidence, continuity, safety, maintenance = "governance", "evidence", "continuity", "safety", "maintenance"

	adequacy, discipline, coverage = "context adequacy", "lifecycle discipline", "verification coverage"
	integrity, improvement         = "delivery integrity", "improvement loop"
)

// A check counts for an area, a dimension or both.
type check struct {
	id, area, dimension string
	// expected is what holds when it passes.
	expected string
	run      func(facts) finding
}

const sessionsCheck = "sessions"

func checks() []check {
	wiki := func(name string) string { return setup.WikiFolder + "/" + name + ".md" }
	return []check{
		{"instructions", governance, adequacy, "Agents have instructions that were written for this project.", written(setup.AgentsFile)},
		{"context", maintenance, adequacy, "The wiki says what the project is and how it is laid out.", written(wiki("context"), wiki("system-map"), wiki("glossary"))},
		{"runbook", maintenance, adequacy, "The wiki says how to run and test the project.", written(wiki("runbook"), wiki("verification"))},
		{"memory", maintenance, adequacy, "The project has memory, and none of it is stale.", facts.memory},
		{"plans", governance, discipline, "Each started feature has a plan that is written out.", facts.plans},
		{"confirmations", governance, discipline, "Each started feature's plan is confirmed as it stands.", facts.confirmations},
		{"claims", evidence, discipline, "The list claims no status that the records do not bear out.", facts.claims},
		{sessionsCheck, continuity, discipline, "Work is tracked in sessions, and the latest has a feature.", facts.sessions},
		{"commands", evidence, coverage, "Each feature has a command that can fail, and does not fail at random.", facts.commands},
		{"receipts", evidence, coverage, "Each started feature has a passing receipt for the files that count.", facts.receipts},
		{"ci", safety, coverage, "CI checks what each change claims.", facts.ci},
		{"approvals", governance, integrity, "Accepted work has a signed approval.", facts.approvals},
		{"ledger", safety, integrity, "There are records, and their chains are whole.", facts.ledger},
		{"signers", safety, "", "The project lists the keys that may approve.", facts.signers},
		{"hook", safety, "", "A commit with a false claim is stopped.", facts.guarded},
		{"handoff", continuity, integrity, "There is a hand-off, whole and up to date.", facts.handedOff},
		{"progress", continuity, "", "Decisions and loose ends are written down.", written(setup.ProgressFile, setup.HandoffNote)},
		{"baseline", "", improvement, "An assessment is saved to compare with.", facts.baseline},
		{"improvements", "", improvement, "A finding has a plan that is written out.", facts.improvements},
		{"follow-through", "", improvement, "A finding that was planned for is resolved.", facts.followThrough},
	}
}

func listed(*lifecycle.State) bool { return true }

func started(s *lifecycle.State) bool { return s.Status != govern.NotStarted }

func startedWith(gate string) func(*lifecycle.State) bool {
	return func(s *lifecycle.State) bool { return started(s) && s.Gate(gate).Name != "" }
}

func (f facts) plans() finding {
	return f.each("that is started and needs a plan", govern.GatePlan, startedWith(govern.GatePlan), func(s *lifecycle.State) *fault.Fault {
		return cmp.Or(s.Gate(govern.GatePlan).Fault, s.ThinPlan())
	})
}

func (f facts) confirmations() finding {
	return f.each("that is started and needs a confirmation", govern.GateConfirm, startedWith(govern.GateConfirm), func(s *lifecycle.State) *fault.Fault {
		return s.Gate(govern.GateConfirm).Fault
	})
}

func (f facts) claims() finding { return f.each("at all", "", listed, (*lifecycle.State).FalseClaim) }

func (f facts) commands() finding {
	return f.each("at all", "", listed, func(s *lifecycle.State) *fault.Fault { return cmp.Or(asFault(s.Runnable()), s.WeakEvidence()) })
}

func (f facts) receipts() finding {
	return f.each("that is started", govern.GateVerify, started, (*lifecycle.State).Unproven)
}

func (f facts) approvals() finding {
	return f.each("that was approved and accepted", govern.GateApprove, func(s *lifecycle.State) bool {
		return s.Status == govern.Accepted && s.Gate(govern.GateApprove).Met
	}, (*lifecycle.State).Unsigned)
}

func (f facts) memory() finding {
	var stale []string
	for _, r := range f.records {
		if r.Status == memory.Stale {
			stale = append(stale, "the memory record "+r.Name+" is stale")
		}
	}
	switch {
	case len(stale) > 0:
		return cite("tenon memory check", stale)
	case len(f.records) == 0:
		return fail("tenon memory add --help", "%s has no record", memory.ProjectFolder)
	}
	return pass("%s: %s", memory.ProjectFolder, memory.Tally(f.records))
}

func (f facts) sessions() finding {
	s, err := f.Session("")
	switch {
	case err != nil:
		return fail("tenon gov session start --goal GOAL", "%s has no session", ledger.Folder).unless(asFault(err))
	case s.Feature == "":
		return fail("tenon gov next", "the session %s has no feature", s.ID)
	}
	return pass("the session %s is for %s", s.ID, s.Feature)
}

func (f facts) ci() finding {
	for _, name := range f.audit.CI {
		text, _ := f.Text(name) // what cannot be read shows nothing
		for i, line := range strings.Split(text, "\n") {
			if line, _, _ = strings.Cut(line, "#"); strings.Contains(line, "gov hooks check") && !strings.Contains(line, "--warn-only") {
				return pass("%s:%d runs tenon gov hooks check", name, i+1)
			}
		}
	}
	if len(f.audit.CI) == 0 {
		return fail(govern.Edit(".github/workflows/governance.yml"), "no file of CI was found, so none runs tenon gov hooks check")
	}
	return fail(govern.Edit(f.audit.CI[0]), "none of %s runs tenon gov hooks check", strings.Join(f.audit.CI, ", "))
}

func (f facts) ledger() finding {
	if f.chains.Records == 0 {
		return fail("tenon gov next", "%s has no record", ledger.Folder).unless(f.chains.Faults...)
	}
	return pass("%s: %d records in %d whole chains", ledger.Folder, f.chains.Records, f.chains.Ledgers).unless(f.chains.Faults...)
}

func (f facts) signers() finding {
	if slices.ContainsFunc(strings.Split(string(f.rules.Signers), "\n"), func(line string) bool {
		words := strings.Fields(line)
		return len(words) >= 3 && words[0][0] != '#'
	}) {
		return pass("%s lists a key", govern.SignersFile)
	}
	return fail(govern.Edit(govern.SignersFile), "%s lists no key", govern.SignersFile)
}

func (f facts) guarded() finding {
	if !f.hook.Installed || f.hook.WarnOnly {
		return fail("tenon gov hooks install", "git's pre-commit hook has no guard that blocks")
	}
	return pass("git's pre-commit hook has the guard")
}

func (f facts) handedOff() finding {
	return pass("%s matches its manifest and the files", handoff.Folder).unless(f.handoff...)
}
