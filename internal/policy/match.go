package policy

import (
	"slices"

	"tenon/internal/places"
	"tenon/internal/policy/argv"
	"tenon/internal/policy/effect"
)

// names reports whether a rule is about the tool that is called.
func (j *judgement) names(r Rule) bool {
	if j.server() != "" {
		return j.namesOutside(r)
	}
	_, family := lookUp(j.tool)
	return argv.List(r.tool).Matches(j.tool) || r.tool == family
}

// restricts reports whether a deny or ask rule matches a step, however the step is spelled.
func (j *judgement) restricts(r Rule, s *step) bool {
	switch {
	case r.family == familyNeeds:
		return s.need != nil && j.matchesNeed(r, *s.need, true)
	case r.specifier == "":
		return j.names(r)
	case r.family == familySh:
		return s.command != nil && slices.ContainsFunc(s.spellings(), func(t string) bool { return j.matchesCommand(r, t) })
	case r.family == familyRead, r.family == familyEdit:
		return slices.ContainsFunc(s.files, func(f file) bool { return j.restrictsFile(r, f) })
	case r.family == familyFetch:
		return s.remote && r.matchesHost(s.host, true)
	}
	// A call does not say which agent or skill it is for, so the rule cannot be ruled out.
	return j.names(r)
}

func (j *judgement) restrictsFile(r Rule, f file) bool {
	if r.family == familyEdit && !f.writes() || r.family == familyRead && f.writes() && f.op != effect.Edit {
		return false
	}
	if f.op >= effect.Move && r.path.anchor != "" &&
		slices.ContainsFunc(j.bases(j.Places.Root, r.path, true), func(base string) bool { return within(f.path, base) && exists(base) }) {
		return true
	}
	return j.matchesPath(r, f.path, true) || f.named != f.path && j.matchesPath(r, f.named, true)
}

// mayRestrict reports whether a rule on commands could match what is not known of a step.
func (j *judgement) mayRestrict(r Rule, s *step) bool {
	if s.command == nil || argv.Bounded(s.command.Args...) {
		return s.doubt && len(r.commands) > 0
	}
	return slices.ContainsFunc(r.commands, func(w wildcard) bool { return slices.ContainsFunc(s.spellings(), w.mayMatch) })
}

// spellings returns a command as it is written, and without its folder and global flags.
func (s *step) spellings() []string {
	c := s.command
	name := []string{argv.Program(c.Args[0])}
	all := []string{text(c.Args), text(c.Via, c.Args), text(c.Env, c.Args), text(name, c.Args[1:])}
	for _, tail := range argv.Verbs(c.Args[1:]) {
		all = append(all, text(name, tail))
	}
	return all
}

// words returns a command with all that can change what it does, as an allow rule must match it.
func (s *step) words() []string {
	if s.grave {
		return slices.Concat(s.command.Env, s.command.Args)
	}
	return slices.Concat(s.command.Env, s.effect.Plain)
}

// clears reports whether an allow rule vouches for a step.
func (j *judgement) clears(r Rule, s *step) bool {
	switch {
	case s.tainted:
		return false
	case s.need != nil:
		return r.family == familyNeeds && j.matchesNeed(r, *s.need, false)
	case r.specifier == "":
		return j.names(r)
	case s.remote:
		return r.family == familyFetch && r.matchesHost(s.host, false)
	case s.command != nil:
		return j.clearsCommand(r, s)
	case len(s.files) > 0:
		f := s.files[0]
		return (r.family == familyEdit && f.writes() || r.family == familyRead && !f.writes()) &&
			argv.Bounded(f.path) && j.matchesPath(r, f.path, false)
	}
	return false
}

func (j *judgement) clearsCommand(r Rule, s *step) bool {
	c := s.command
	if j.matchesCommand(r, text(s.words())) || j.matchesCommand(r, text(c.Env, c.Args)) {
		return true
	}
	// A rule may spell out the wrappers too, but must then go on to name the program.
	env := slices.DeleteFunc(slices.Clone(c.Env), func(setting string) bool { return slices.Contains(c.Via, setting) })
	return len(c.Via) > 0 && j.matchesCommand(r, text(env, c.Via, c.Args)) &&
		!j.matchesCommand(r, text(env, c.Via, []string{argv.Unknown}))
}

// matchesNeed reports whether a rule covers a grant. A wide match also counts a
// grant that holds the rule's path.
func (j *judgement) matchesNeed(r Rule, g places.Grant, wide bool) bool {
	if r.specifier == "" || r.specifier == string(g.Kind)+":*" {
		return true
	}
	own, err := j.Places.ParseGrant(r.specifier)
	switch {
	case err != nil || own.Kind != g.Kind:
		return false
	case g.Kind == places.Path:
		return within(own.Value, g.Value) || wide && within(g.Value, own.Value)
	}
	return own == g || g.Kind == places.GitSetting && argv.List(own.Value).Matches(g.Value)
}
