package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/policy/effect"
)

// CheckProtect returns an error that says how to mend a glob, if [Policy.Protect] cannot take it.
func CheckProtect(glob string) error {
	_, err := parsePath(glob)
	if strings.TrimSpace(glob) == "" {
		err = errors.New("name a file, a folder or a pattern, such as tests or *_test.go")
	}
	if err != nil {
		return fmt.Errorf("--protect %q: %w", glob, err)
	}
	return nil
}

// A shield is a glob of Protect: the folders at which it starts, and the rest of it.
type shield struct {
	bases []string
	rest  string
}

func (p *Policy) shields() []shield {
	return p.protect.get(func() (shields []shield) {
		for _, glob := range p.Protect {
			pattern, err := parsePath(glob)
			if err != nil { // it still protects the path that it spells
				pattern = pathPattern{anchor: "./", base: glob}
			}
			shields = append(shields, shield{p.bases(p.Places.Dir, pattern, true), pattern.rest})
		}
		return shields
	})
}

// Protects reports whether Protect covers a resolved path, in any letter case. It
// does not cover a folder just for holding such a path.
func (p *Policy) Protects(path string) bool {
	return slices.ContainsFunc(p.shields(), func(s shield) bool { return matchesBelow(s.bases, s.rest, path, true) })
}

// breaksProtect says how a write changes a path that Protect covers, if it does.
func (p *Policy) breaksProtect(f file) string {
	for _, path := range []string{f.path, f.named} {
		if p.Protects(path) {
			return "changes " + p.show(path) + ", a path under --protect"
		}
	}
	if f.op >= effect.Overwrite {
		if held := p.protectedIn(f.path); held != "" {
			return "replaces or removes " + p.show(f.path) + " and with it " + p.show(held) + ", a path under --protect"
		}
	}
	return ""
}

// protectedIn returns a path below dir that exists and that Protect covers, or "".
func (p *Policy) protectedIn(dir string) (found string) {
	if len(p.Protect) == 0 {
		return ""
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		mayHold := func(s shield) bool { return withinAny(s.bases, path) || holdsAny(path, s.bases) }
		switch {
		case entry == nil:
		case p.Protects(path):
			found = path
			return fs.SkipAll
		case entry.IsDir() && !slices.ContainsFunc(p.shields(), mayHold):
			return fs.SkipDir
		}
		return nil
	})
	return found
}
