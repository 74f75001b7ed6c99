package policy

import (
	"io/fs"
	"path/filepath"
	"slices"

	"tenon/internal/workspace"
)

// ProtectedFiles names, from the root, the files in the workspace that Protect covers now.
// It looks into node_modules only if a glob starts there.
func (p *Policy) ProtectedFiles() (names []string) {
	_ = filepath.WalkDir(p.Places.Root, func(path string, entry fs.DirEntry, _ error) error {
		mayHold := func(s shield) bool {
			return holdsAny(path, s.bases) || withinAny(s.bases, path) && entry.Name() != "node_modules"
		}
		switch {
		case entry == nil:
		case entry.IsDir() && (entry.Name() == ".git" || !slices.ContainsFunc(p.shields(), mayHold)):
			return fs.SkipDir
		case !entry.IsDir() && p.Protects(path):
			names = append(names, workspace.Display(p.Places.Root, path))
		}
		return nil
	})
	return names
}
