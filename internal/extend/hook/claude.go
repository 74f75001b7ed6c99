package hook

import (
	"regexp"
	"slices"
	"strings"
)

// claudeTools has what Claude Code calls the tools. The first name is the one that scripts are told.
var claudeTools = map[string][]string{
	"sh": {"Bash"}, "read": {"Read"}, "write": {"Write"}, "edit": {"Edit", "MultiEdit"}, "apply_patch": {"Edit", "MultiEdit", "Write"},
	"grep": {"Grep"}, "glob": {"Glob"}, "fetch": {"WebFetch"}, "web_search": {"WebSearch"}, "delegate": {"Task", "Agent"},
	"todo": {"TodoWrite"}, "skill": {"Skill"}, "ask": {"AskUserQuestion"},
}

// claudeFields has what it calls the arguments of the tools that work on one file.
var claudeFields = map[string]string{"path": "file_path", "old": "old_string", "new": "new_string", "all": "replace_all"}

var claudeModes = map[string]string{"accept-edits": "acceptEdits", "yes": "bypassPermissions"}

func onOneFile(tool string) bool { return slices.Contains([]string{"read", "write", "edit"}, tool) }

// matchesTool reports whether a handler is for a tool, under any of its names.
func (h Handler) matchesTool(tool string) bool {
	return h.Matches == nil || tool == "" || h.Matches(tool) || slices.ContainsFunc(claudeTools[tool], h.Matches)
}

// mayMatch reports whether a call could be one that a rule such as Bash(git push *) or Edit(*.ts) means. It looks for the
// rule's words, in order, anywhere in the command or the path. That errs towards yes, so it is no ground to allow a call.
func mayMatch(rule string, m Moment) bool {
	name, pattern, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(rule), ")"), "(")
	if name == "Edit" {
		name = "Edit|Write"
	}
	if names, err := Matcher(name); err == nil && !(Handler{Matches: names.MatchString}).matchesTool(m.like) {
		return false
	}
	text, known := m.Input[map[bool]string{false: "command", true: "file_path"}[onOneFile(m.like)]].(string)
	words := strings.Fields(strings.NewReplacer(":*", " ", "*", " ", "/", " ").Replace(strings.TrimLeft(pattern, "~./")))
	for i := range words {
		words[i] = regexp.QuoteMeta(words[i])
	}
	found, err := regexp.MatchString("(?s)"+strings.Join(words, ".*"), text)
	return found || !known || err != nil
}
