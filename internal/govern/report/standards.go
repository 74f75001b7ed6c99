package report

import (
	"fmt"
	"slices"
	"strings"
)

// Standard is the list that [Report.Standards] maps to.
const Standard = "OWASP Top 10 for Agentic Applications 2026"

// A Mapping says what tenon gov does about one risk, and what it leaves open.
type Mapping struct {
	ID   string `json:"id"`
	Risk string `json:"risk"`
	// Coverage is partial if the control's checks pass, inactive if one fails, and none if there is no control. It is never full.
	Coverage string   `json:"coverage"`
	Control  string   `json:"control,omitempty"`
	Gap      string   `json:"gap"`
	Checks   []Result `json:"checks"`
}

// Standards maps the report to the risks of the standard.
func (r Report) Standards() (all []Mapping) {
	for i, row := range [][4]string{ // risk, checks, control, gap
		{"Agent Goal Hijack", "plans confirmations", "A person confirms the plan, and a change to it ends that.", "Nothing detects injected instructions, or holds the code against the plan."},
		{"Tool Misuse and Exploitation", "", "", "Records do not limit tools. Tenon's policy does, but only for its own agent and for loops."},
		{"Identity and Privilege Abuse", "signers approvals", "Approvals are signed with a person's key.", "An agent that can use that key can sign. Its own credentials are not managed."},
		{"Agentic Supply Chain Vulnerabilities", "", "", "Models, tools and dependencies are not checked."},
		{"Unexpected Code Execution", "commands confirmations", "A feature's command is confirmed with its plan, and runs in the sandbox, only on request.", "It can run before it is confirmed. What another agent runs is not seen."},
		{"Memory and Context Poisoning", "memory", "Memory whose evidence has changed is reported, and its text is not handed on.", "A false record with unchanged evidence passes."},
		{"Insecure Inter-Agent Communication", "handoff", "A hand-off has hashes, and is bound to the files.", "It is not signed. Messages between running agents are not covered."},
		{"Cascading Failures", "receipts ci", "A change cannot claim to pass without a receipt, and a loop runs once for each approval.", "Nothing watches deployed systems."},
		{"Human-Agent Trust Exploitation", "claims receipts", "Status comes from receipts, not from what an agent says.", "A person can still approve unread, and weak tests still pass."},
		{"Rogue Agents", "ledger ci approvals", "Records are chained, and acceptance needs a signature that CI checks.", "Receipts are not signed. Nothing detects or stops a rogue agent."},
	} {
		m := Mapping{ID: fmt.Sprintf("ASI%02d", i+1), Risk: row[0], Coverage: "partial", Control: row[2], Gap: row[3], Checks: []Result{}}
		for id := range strings.FieldsSeq(row[1]) {
			c, _ := r.result(id)
			m.Checks = append(m.Checks, c)
		}
		if len(m.Checks) == 0 {
			m.Coverage = "none"
		} else if slices.ContainsFunc(m.Checks, func(c Result) bool { return !c.Passed }) {
			m.Coverage = "inactive"
		}
		all = append(all, m)
	}
	return all
}

// Lines spells the mapping for a terminal.
func (m Mapping) Lines() []string {
	lines := []string{fmt.Sprintf("%s %s: %s", m.ID, m.Risk, m.Coverage)}
	if m.Control != "" {
		lines = append(lines, "  control: "+m.Control)
	}
	for _, c := range m.Checks {
		lines = append(lines, fmt.Sprintf("  %s %s: %s", c.word(), c.ID, strings.Join(c.Evidence, "; ")))
	}
	return append(lines, "  gap: "+m.Gap)
}
