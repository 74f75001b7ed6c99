// Package policy decides whether a call may run. It runs nothing itself.
package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/workspace"
	"tenon/tool"
)

// A Policy judges the calls of one session.
type Policy struct {
	// Root is the workspace.
	Root string
	// Yes allows every call.
	Yes bool
}

// A Decision is the judgement of one call.
type Decision struct {
	// ReadOnly calls change nothing.
	ReadOnly bool
	// Refusal says why the call may not run. It is "" if it may.
	Refusal string
}

// Judge allows reads, edits inside the workspace and read-only commands. All else needs Yes.
func (p Policy) Judge(a tool.Access) Decision {
	d := Decision{ReadOnly: len(a.Writes) == 0 && !a.Awaits}
	if a.Command != "" && !readOnlyScript(a.Command) {
		d = Decision{Refusal: "this command is not plainly read-only, and the user did not pass --yes"}
	}
	for _, path := range a.Writes {
		if !workspace.Within(p.Root, path) {
			d.Refusal = path + " is outside the workspace, and the user did not pass --yes"
		} else if parts := strings.Split(filepath.ToSlash(strings.ToLower(path[len(p.Root):])), "/"); slices.Contains(parts, ".git") {
			d.Refusal = path + " belongs to git, and the user did not pass --yes"
		}
	}
	if p.Yes {
		d.Refusal = ""
	}
	return d
}
