package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"tenon/internal/policy/argv"
)

// unclear is why a step is asked about that a deny or ask rule only might match.
const unclear = "is not known well enough to rule out a match"

// rule gives a step its verdict: by the floor, the deny, ask and allow rules, and then the mode.
func (j *judgement) rule(s *step) {
	if s.floor != "" || s.verdict == Deny {
		s.verdict = Deny
		return
	}
	if s.by = j.first(j.Deny, s, j.restricts); s.by != nil {
		s.verdict = Deny
		return
	}
	s.verdict = j.byMode(s)
	if s.by = j.first(j.Ask, s, j.restricts); s.by != nil {
		s.verdict, s.grave = Ask, true
	} else if s.by = j.first(slices.Concat(j.Deny, j.Ask), s, j.mayRestrict); s.by != nil && s.verdict != Deny {
		s.verdict, s.grave, s.why = Ask, true, unclear
	} else if s.by = j.first(j.Allow, s, j.clears); s.by != nil {
		s.verdict = Allow
		return
	}
	if approval := j.first(j.approved, s, j.approves); approval != nil && (s.verdict == Ask || s.verdict == Allow && j.Mode != Plan) {
		s.verdict, s.by = Allow, approval
	}
}

func (j *judgement) first(rules []Rule, s *step, matches func(Rule, *step) bool) *Rule {
	if i := slices.IndexFunc(rules, func(r Rule) bool { return matches(r, s) }); i >= 0 {
		return &rules[i]
	}
	return nil
}

func (j *judgement) byMode(s *step) Verdict {
	switch {
	case s.class == ReadOnly, s.covered:
		return Allow
	case j.Mode == Plan && !s.fetches:
		return Deny
	case j.Yes, j.Mode == AcceptEdits && s.class == Ordinary:
		return Allow
	}
	return Ask
}

// uncleared reports whether a step is a command that nobody vouched for, and
// that is not known to be harmless.
func (s *step) uncleared() bool {
	return s.command != nil && s.class != ReadOnly && !s.covered && (s.by == nil || s.verdict != Allow)
}

// cleared reports whether the user vouched for a call that is allowed.
func (j *judgement) cleared() bool {
	vouched := func(s *step) bool { return s.by != nil && s.need == nil }
	return j.Yes && j.Mode != Plan || slices.ContainsFunc(j.steps, vouched) && !slices.ContainsFunc(j.steps, (*step).uncleared)
}

// reason tells of the weightiest steps among those that led to the verdict.
func (j *judgement) reason(d Decision) string {
	steps := slices.DeleteFunc(slices.Clone(j.steps), func(s *step) bool { return s.verdict != d.Verdict })
	slices.SortStableFunc(steps, func(a, b *step) int { return b.weight() - a.weight() })
	if steps[0].weight() == 0 {
		return "The call only reads."
	}
	var clauses []string
	for _, s := range steps {
		// Only a question must show more than one step: all that the user agrees to.
		if len(clauses) > 0 && (d.Verdict != Ask || s.class != Risky && s.by == nil) {
			break
		}
		if clause := j.clause(s); !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	const told = 4
	if len(clauses) > told {
		clauses = append(clauses[:told], fmt.Sprintf("and there are %d more such steps", len(clauses)-told))
	}
	if i := slices.IndexFunc(j.steps, (*step).uncleared); d.Verdict == Allow && d.Class == Risky && !d.Cleared && i >= 0 && steps[0].need == nil {
		clauses = append(clauses, "but it stays in the strict sandbox, as nothing clears "+j.steps[i].subject)
	}
	return sentence(strings.Join(clauses, "; "))
}

func (s *step) weight() int {
	switch {
	case s.floor != "":
		return 5
	case s.tainted:
		return 4
	case s.by != nil:
		return 3
	}
	return int(s.class)
}

func (j *judgement) clause(s *step) string {
	if s.floor != "" {
		return s.subject + " " + s.floor + ", which no mode or rule allows"
	}
	what := s.subject + " " + cmp.Or(s.why, "only reads")
	switch {
	case s.why == unclear && s.verdict == Ask:
		return what + ", as " + s.by.describe("may apply")
	case s.by != nil:
		return what + ", and " + s.by.describe(map[Verdict]string{Allow: "allows it", Ask: "asks first", Deny: "denies it"}[s.verdict])
	case s.verdict == Deny && j.Mode == Plan:
		return what + ", and plan mode allows only reading"
	case s.verdict == Allow && j.Yes:
		return what + ", which --yes allows"
	case s.verdict == Allow:
		return what + ", which " + string(j.Mode) + " mode allows"
	}
	return what
}

// sentence makes text safe to show on one line.
func sentence(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case !argv.Known(string(r)):
			return '…'
		case unicode.IsControl(r), unicode.Is(unicode.Cf, r):
			return ' '
		}
		return r
	}, text)
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// quote spells a command for a reason.
func quote(args []string) string {
	const limit = 120
	text := argv.Join(args[:min(len(args), limit)])
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return "`" + text + "`"
}
