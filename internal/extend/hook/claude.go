package hook

import (
	"maps"
	"path/filepath"
	"reflect"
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

// views returns a call's arguments under the names of both programs, with an absolute file_path. A script
// that guards files expects one file and one change, so it is shown each of a patch's or an edit's in turn.
func views(tool string, input map[string]any, dir string) (all []map[string]any) {
	parts := []map[string]any{nil}
	if edits, _ := input["edits"].([]any); tool == "edit" && len(edits) > 0 {
		parts = nil
		for _, edit := range edits {
			fields, _ := edit.(map[string]any)
			parts = append(parts, fields)
		}
	} else if patch, _ := input["input"].(string); tool == "apply_patch" {
		parts = append(patchedFiles(patch), nil)
		parts = parts[:max(1, len(parts)-1)]
	} else if !onOneFile(tool) {
		return []map[string]any{input}
	}
	for _, part := range parts {
		view := maps.Clone(input)
		maps.Copy(view, part)
		for ours, theirs := range claudeFields {
			if value, ok := view[ours]; ok {
				view[theirs] = value
			}
		}
		if path, _ := view["path"].(string); path != "" && !filepath.IsAbs(path) && path[0] != '~' {
			view["file_path"] = filepath.Join(dir, path)
		}
		all = append(all, view)
	}
	return all
}

func patchedFiles(patch string) (parts []map[string]any) {
	for line := range strings.Lines(patch) {
		if head, path, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && strings.HasPrefix(head, "***") {
			parts = append(parts, map[string]any{"path": strings.TrimSpace(path), "new": patch})
		}
	}
	return parts
}

// changed returns the arguments that a script's answer stands for, given those that it was shown.
func changed(tool string, input, shown, answer map[string]any) map[string]any {
	next := maps.Clone(input)
	for key, value := range answer {
		if was, ok := shown[key]; ok && reflect.DeepEqual(was, value) {
			continue
		}
		for ours, theirs := range claudeFields {
			if key == theirs && onOneFile(tool) {
				key = ours
			}
		}
		next[key] = value
	}
	return next
}
