package hook

import "slices"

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
