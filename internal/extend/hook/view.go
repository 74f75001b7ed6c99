package hook

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

// A view is a call, or a part of one, as a handler is shown it.
type view struct {
	// like is the tool that would do this part alone.
	like   string
	fields map[string]any
	// edit is the place, from 1, of the edit that it shows among several.
	edit int
}

// views returns a call's arguments under the names of both programs, with the file_path that is really touched. A
// handler that guards files expects one file and one change, so it is shown each of a patch's or an edit's in turn.
func (s *Set) views(tool string, input map[string]any) (all []view) {
	edits, _ := input["edits"].([]any)
	switch {
	case tool == "apply_patch":
		patch, _ := input["input"].(string)
		all = patchViews(patch)
	case tool == "edit" && len(edits) > 0:
		for i, edit := range edits {
			fields, _ := edit.(map[string]any)
			all = append(all, view{tool, fields, i + 1})
		}
	case onOneFile(tool):
		all = []view{{like: tool}}
	}
	if len(all) == 0 {
		return []view{{like: tool, fields: input}}
	}
	for i, part := range all {
		fields := maps.Clone(input)
		maps.Copy(fields, part.fields)
		for ours, theirs := range claudeFields {
			if value, ok := fields[ours]; ok {
				fields[theirs] = value
			}
		}
		path, _ := fields["path"].(string)
		if resolved, err := workspace.Resolve(s.Dir, workspace.ExpandHome(s.Home, path)); err == nil { // or the tool fails too
			fields["file_path"] = resolved
		}
		all[i].fields = fields
	}
	return all
}

// patchViews shows a file that is added, or moved to, as a write, and any other as an edit.
func patchViews(patch string) (all []view) {
	sections, _ := textfile.ParsePatch(patch) // if it fails, so does the tool
	for _, s := range sections {
		if s.Op == textfile.Add {
			all = append(all, view{like: "write", fields: map[string]any{"path": s.Path, "content": s.Content}})
			continue
		}
		var before, after strings.Builder
		for _, hunk := range s.Hunks {
			before.WriteString(hunk.Old)
			after.WriteString(hunk.New)
		}
		all = append(all, view{like: "edit", fields: map[string]any{"path": s.Path, "old": before.String(), "new": after.String()}})
		if s.MoveTo != "" {
			all = append(all, view{like: "write", fields: map[string]any{"path": s.MoveTo, "content": after.String()}})
		}
	}
	return all
}

// changed returns a call's arguments with what a handler has changed in the view.
func (v view) changed(input, answer map[string]any) map[string]any {
	next := map[string]any{}
	maps.Copy(next, input)
	for key, value := range answer {
		if was, ok := v.fields[key]; ok && reflect.DeepEqual(was, value) {
			continue
		}
		for ours, theirs := range claudeFields {
			if key == theirs && onOneFile(v.like) {
				key = ours
			}
		}
		if edits, _ := next["edits"].([]any); v.edit > 0 && v.edit <= len(edits) && (key == "old" || key == "new") {
			edit, _ := edits[v.edit-1].(map[string]any)
			own := map[string]any{"old": edit["old"], "new": edit["new"]}
			own[key] = value
			key, value = "edits", slices.Replace(slices.Clone(edits), v.edit-1, v.edit, any(own))
		}
		next[key] = value
	}
	return next
}
