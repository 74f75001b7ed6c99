package hook

import (
	"strings"

	"tenon/internal/policy"
	"tenon/tool"
)

// meets reports whether a call could be one that a script's rule, such as Bash(git push *) or Edit(*.ts), means. A command or
// a path is judged as for a deny rule. That errs towards yes, so it is no ground to allow a call.
func (h Host) meets(condition string, m Moment) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(condition), "(")
	if strings.EqualFold(name, "edit") {
		name = "edit|write"
	}
	if names, err := Matcher(name); err == nil && !(Handler{Matches: names.MatchString}).matchesTool(m.like) {
		return false
	}
	access, known := accessOf(m)
	rule, err := policy.ParseRule(condition)
	return !known || err != nil || h.Policy().MayMatch(rule, m.like, access)
}

// accessOf returns the command or the file of a call, if it has one.
func accessOf(m Moment) (_ tool.Access, known bool) {
	if command, ok := m.Input["command"].(string); ok && m.like == "sh" {
		return tool.Access{Command: command}, true
	}
	resolved, known := m.Input["file_path"].(string)
	if m.like == "read" {
		return tool.Access{Reads: []string{resolved}}, known
	}
	return tool.Access{Writes: []string{resolved}}, known && onOneFile(m.like)
}
