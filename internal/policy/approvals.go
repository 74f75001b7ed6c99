package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// approves is like clears, but an approval of a whole kind stops short of a grave step.
func (j *judgement) approves(r Rule, s *step) bool {
	return j.clears(r, s) && (!s.grave || r.exact() || r.Text == j.exactRule(s))
}

// approvals returns the rules that would clear what is being asked, for this call and for its kind.
func (j *judgement) approvals() (exact, broad []string) {
	// A yes to a command also lifts those beside it out of the strict sandbox, and so must its approval.
	lifts := slices.ContainsFunc(j.steps, func(s *step) bool { return s.verdict == Ask && s.need == nil })
	wider := false
	for _, s := range j.steps {
		if s.verdict != Ask && (!lifts || !s.uncleared()) {
			continue
		}
		this, kind := j.exactRule(s), j.broadRule(s)
		if this == "" && s.verdict != Ask {
			continue
		}
		wider = wider || kind != ""
		exact, broad = append(exact, this), append(broad, cmp.Or(kind, this))
	}
	if !wider {
		broad = nil
	}
	return storable(exact), storable(broad)
}

// storable returns the distinct rules, or none if any is missing or could not be read back.
func storable(rules []string) []string {
	var distinct []string
	for _, text := range rules {
		if _, err := ParseRule(text); err != nil || len(distinct) > 50 {
			return nil
		}
		if !slices.Contains(distinct, text) {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

func (j *judgement) exactRule(s *step) string {
	switch {
	case s.doubt, s.tainted, strings.Contains(s.host, "*"):
		return ""
	case s.host != "":
		return familyFetch + "(" + domainPrefix + s.host + ")"
	case s.need != nil:
		return "needs(" + s.need.String() + ")"
	case s.command != nil:
		if words := s.words(); !s.effect.Opaque && argv.Known(words...) {
			return "sh(" + argv.Join(words) + ")"
		}
		return ""
	case len(s.files) > 0:
		return j.pathRule(s.files[0], s.files[0].path, "")
	}
	return j.tool
}

func (j *judgement) broadRule(s *step) string {
	switch {
	case s.grave, s.doubt, s.need != nil:
	case s.host != "":
		return j.tool
	case j.server() != "":
		return j.server()
	case s.command != nil:
		kind := slices.Concat(s.command.Env, s.effect.Kind)
		if s.effect.Kind != nil && !s.effect.Opaque && argv.Known(kind...) && argv.Bounded(s.command.Args...) {
			return "sh(" + argv.Join(kind) + " *)"
		}
	case len(s.files) > 0 && s.class == Ordinary && workspace.Within(j.Places.Root, s.files[0].path):
		return "edit(/**)"
	case len(s.files) > 0:
		if dir := filepath.Dir(s.files[0].path); j.vital(dir) == "" && !workspace.Within(dir, j.Places.Root) {
			return j.pathRule(s.files[0], dir, "/**")
		}
	}
	return ""
}

func (j *judgement) pathRule(f file, path, suffix string) string {
	if !argv.Known(path) {
		return ""
	}
	family := familyRead
	if f.writes() {
		family = familyEdit
	}
	anchor := "./"
	if !workspace.Within(j.Places.Root, path) {
		anchor = "//"
	}
	path = strings.TrimPrefix(filepath.ToSlash(workspace.Display(j.Places.Root, path)), "/")
	return family + "(" + anchor + quotePath(path) + suffix + ")"
}
