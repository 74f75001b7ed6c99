// Package policy decides whether a call may run. It runs nothing itself.
//
// A call is cut into steps: its commands, redirects, files and needs. Each step is
// judged alone, by the floor, the rules and the mode, and the strictest verdict holds.
package policy

import (
	"slices"
	"sync"

	"tenon/internal/places"
	"tenon/internal/policy/effect"
	"tenon/tool"
)

// A Mode says what runs without a rule or a question. The zero value acts as Default.
type Mode string

// The modes. Read-only calls run in all of them.
const (
	Default     Mode = "default"      // asks about all else
	AcceptEdits Mode = "accept-edits" // runs ordinary calls, and asks about risky ones
	Plan        Mode = "plan"         // denies all else, but asks about the network tools
)

// A Verdict says whether a call runs.
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// A Class says how much harm a call can do.
type Class int

// The classes, from least to most.
const (
	ReadOnly Class = iota // certainly changes nothing
	Ordinary              // the sandbox contains it, and undo takes it back
	Risky
)

func (c Class) String() string { return [...]string{"read-only", "ordinary", "risky"}[c] }

// A Repo answers questions about the workspace's git repository. It is asked only
// when a decision needs it.
type Repo = effect.Repo

// A Policy judges the calls of one session. It must not be copied, nor its Places or
// Protect changed, after first use.
type Policy struct {
	Mode Mode
	// Yes allows what the mode would ask about. It does not lift what Plan denies.
	Yes    bool
	Places places.Map
	// Readable are folders below Places.Own that file tools may read.
	Readable         []string
	Allow, Ask, Deny []Rule
	// Approved returns the user's approvals. It may be nil.
	Approved func() []Rule
	// Protect holds globs of paths that no call may change. They are written as in an
	// edit rule, but start from the working folder. See [CheckProtect].
	Protect []string
	// Fetched reports whether a command repeats text from a fetched page. It may be nil.
	Fetched func(command string) bool
	// Repo is nil outside a repository.
	Repo Repo

	// These are read from the disk once.
	credentials, agents       lazy[map[string][]string]
	secret, temp, gitSettings lazy[[]string]
	protect                   lazy[[]shield]
	// links holds the resolved form of the folders that rules name.
	links sync.Map
}

// A lazy value is worked out at its first use.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// A Decision is the judgement of one call.
type Decision struct {
	Verdict Verdict
	Class   Class
	// Reason is one sentence for the user and the model.
	Reason string
	// Cleared is set if the call is allowed by rules, approvals or Yes, and not
	// by the mode alone.
	Cleared bool
	// HostNamed is set if the call is allowed, and an allow rule or an approval names
	// its very host. A wildcard, a rule for the whole tool and Yes do not count.
	HostNamed bool
	// Tainted is set if the command repeats text from a fetched page. No rule or
	// approval clears it.
	Tainted bool
	// Grants are what the sandbox must open if the call runs, which for Ask is once
	// the user has agreed.
	Grants []places.Grant
	// For Ask, Exact are the approvals that allow this call again, and Broad those
	// that allow its whole kind. Each is empty if it would be unsafe to remember.
	Exact, Broad []string
}

// Judge decides on a call of a tool. It is safe for concurrent use.
func (p *Policy) Judge(toolName string, a tool.Access) Decision {
	j := p.judgement(toolName)
	j.cut(a)
	for _, s := range j.steps {
		j.rule(s)
	}
	d := Decision{Verdict: Allow}
	for _, s := range j.steps {
		d.Class, d.Tainted = max(d.Class, s.class), d.Tainted || s.tainted
		if s.verdict == Deny || d.Verdict == Allow {
			d.Verdict = s.verdict
		}
	}
	if a.Awaits {
		d.Class = max(d.Class, Ordinary)
	}
	d.Cleared = d.Verdict == Allow && j.cleared()
	d.HostNamed = d.Verdict == Allow && j.namesHost(a.Host)
	d.Reason = j.reason(d)
	if d.Verdict == Ask {
		d.Exact, d.Broad = j.approvals()
	}
	if d.Verdict != Deny && a.Command != "" {
		d.Grants = j.grants(d.Cleared || d.Verdict == Ask)
	}
	return d
}

// MayMatch reports whether a rule, were it a deny rule, would match any step of a call, or could not be ruled out.
func (p *Policy) MayMatch(r Rule, toolName string, a tool.Access) bool {
	j := p.judgement(toolName)
	j.cut(a)
	return slices.ContainsFunc(j.steps, func(s *step) bool { return j.restricts(r, s) || j.mayRestrict(r, s) })
}

// Hides reports whether a search must skip a resolved path: a rule restricts reading
// it, or it is a credential or Tenon's own.
func (p *Policy) Hides(path string) bool {
	restricts := func(r Rule) bool { return r.family == familyRead && p.matchesPath(r, path, true) }
	return p.isCredential(path) || p.isOwn(path) && !p.isReadable(path) ||
		slices.ContainsFunc(p.Deny, restricts) || slices.ContainsFunc(p.Ask, restricts)
}

type noRepo struct{}

func (noRepo) Branches() (string, []string)   { return "", nil }
func (noRepo) Uncommitted(...string) []string { return nil }
func (noRepo) Ignored(string) bool            { return false }
func (noRepo) Alias(string) string            { return "" }
