package app

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tenon/internal/config"
	"tenon/internal/consent"
)

// Describe spells a session on one line, with a tab after its id and none elsewhere.
func (l Listed) Describe(withDir bool) string {
	text := l.Updated.Format("2006-01-02 15:04") + "  "
	if l.State != "" {
		text += "[" + l.State + "] "
	}
	if l.Parent != "" {
		text += "(subagent of " + l.Parent + ") "
	}
	if text += cmp.Or(l.Title, "(no message yet)"); withDir {
		text += "  in " + l.Dir
	}
	return l.ID + "\t" + strings.NewReplacer("\t", " ", "\n", " ", "\r", " ").Replace(text)
}

// Permissions are all that allows or limits calls in a project.
type Permissions struct {
	Rules     []ListedRule       `json:"rules"`
	Approvals []consent.Approval `json:"approvals"`
	Trusted   []string           `json:"trusted"`
}

// A ListedRule is a rule with the list that it is in.
type ListedRule struct {
	List   string `json:"list"`
	Rule   string `json:"rule"`
	ID     string `json:"id,omitempty"`
	Reason string `json:"reason,omitempty"`
	Source string `json:"source"`
}

// Permissions lists those of a site that is configured.
func (s *Site) Permissions() (Permissions, error) {
	given, err := s.Consent.Read()
	_, ruleErr := s.Policy()
	p := Permissions{[]ListedRule{}, append([]consent.Approval{}, given.Approvals...), append([]string{}, given.Trusted...)}
	for i, rules := range [][]config.Rule{s.Settings.Deny, s.Settings.Ask, s.Settings.Allow} {
		for _, r := range rules {
			p.Rules = append(p.Rules, ListedRule{[]string{"deny", "ask", "allow"}[i], r.Text, r.ID, r.Reason, r.Source})
		}
	}
	return p, errors.Join(err, ruleErr)
}

// Lines spells the permissions.
func (p Permissions) Lines() (lines []string) {
	for _, r := range p.Rules {
		lines = append(lines, fmt.Sprintf("%-8s  %s  (%s)", r.List, r.Rule, strings.TrimSpace(r.Source+" "+r.ID+" "+r.Reason)))
	}
	for _, a := range p.Approvals {
		scope := "this repository"
		if a.Session != "" {
			scope = "session " + a.Session
		}
		lines = append(lines, fmt.Sprintf("approved  %s  (id %s, for %s)", a.Rule, a.ID, scope))
	}
	for _, claim := range p.Trusted {
		lines = append(lines, "trusted   "+claim)
	}
	if len(lines) == 0 {
		return []string{"No rules, approvals or trust."}
	}
	return lines
}
