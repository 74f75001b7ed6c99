package files

import (
	"context"
	"os"
	"slices"
	"strings"

	"tenon/internal/textfile"
	"tenon/tool"
)

const patchDescription = `Change files, all or none. The input is like:
*** Begin Patch
*** Update File: a.py
*** Move to: optional.py
@@ def optional_line_above():
 context, enough to match once
-old
+new
*** Add File: b.py
+line
*** Delete File: c.py
*** End Patch`

type patchArgs struct {
	Input string `json:"input"`
}

// ApplyPatch returns the tool that applies a patch in the format of OpenAI's models.
func ApplyPatch(o Options) tool.Tool {
	return tool.New("apply_patch", patchDescription, func(a patchArgs) (tool.Action, error) {
		parsed, err := textfile.ParsePatch(a.Input)
		if err != nil {
			return tool.Action{}, err
		}
		sections, paths, err := o.resolvePatch(parsed)
		if err != nil {
			return tool.Action{}, err
		}
		return o.action(paths, func(ctx context.Context, p *plan) (string, error) {
			results := make([]string, len(sections))
			for i, s := range sections {
				result, err := p.apply(ctx, s)
				if err != nil {
					return "", about("no file was changed: "+o.display(s.name), err)
				}
				results[i] = result
			}
			return strings.Join(results, "\n"), nil
		}), nil
	})
}

// A section is a part of a patch with its paths resolved.
type section struct {
	textfile.Section
	// name is what is deleted or moved, and target what is written. They differ if
	// name is a link.
	name, target, destination string
}

// resolvePatch returns the sections to apply and the paths that they change.
func (o Options) resolvePatch(parsed []textfile.Section) (sections []section, paths []string, err error) {
	vacated := map[string]bool{}
	for _, each := range parsed {
		s, err := o.resolveSection(each, vacated)
		if err != nil {
			return nil, nil, err
		}
		if s.Op == textfile.Delete || s.MoveTo != "" {
			vacated[s.name] = true
			paths = append(paths, s.name)
		}
		paths = append(paths, s.target, s.destination)
		if last := len(sections) - 1; last >= 0 && s.rewrites(sections[last]) {
			sections = sections[:last]
		}
		sections = append(sections, s)
	}
	slices.Sort(paths)
	return sections, slices.DeleteFunc(slices.Compact(paths), func(p string) bool { return p == "" }), nil
}

// resolveSection does not follow a link that an earlier section has vacated.
func (o Options) resolveSection(parsed textfile.Section, vacated map[string]bool) (s section, err error) {
	s.Section = parsed
	if s.name, err = o.resolveName(s.Path); err != nil {
		return s, err
	}
	if s.MoveTo != "" {
		if s.destination, err = o.resolveName(s.MoveTo); err != nil {
			return s, err
		}
		if s.destination == s.name {
			s.MoveTo, s.destination = "", ""
		}
	}
	switch {
	case s.Op != textfile.Add && len(s.Hunks) == 0:
	case vacated[s.name]:
		s.target = s.name
	default:
		s.target, err = o.resolveFile(s.Path)
	}
	return s, err
}

// rewrites reports whether s adds the regular file that the section before it
// deletes. Models replace a file that way, and it should keep its mode and encoding.
func (s section) rewrites(before section) bool {
	if s.Op != textfile.Add || before.Op != textfile.Delete || before.name != s.name {
		return false
	}
	info, err := os.Lstat(s.name)
	return err == nil && info.Mode().IsRegular()
}

// apply plans one section, and says what that does.
func (p *plan) apply(ctx context.Context, s section) (string, error) {
	switch s.Op {
	case textfile.Add:
		return p.write(ctx, s.target, s.Content)
	case textfile.Delete:
		return "Deleted " + p.display(s.name), p.remove(s.name)
	}
	result := "Nothing to change in "
	if len(s.Hunks) > 0 {
		changed, err := p.transform(s.target, func(text string, loosest textfile.Tier) (string, error) {
			return textfile.ApplyHunks(text, s.Hunks, loosest)
		})
		if err != nil {
			return "", err
		}
		if changed {
			result = "Updated "
		}
	}
	if s.MoveTo != "" {
		return "Moved " + p.display(s.name) + " to " + p.display(s.destination), p.move(s.name, s.destination)
	}
	return result + p.display(s.name), nil
}
