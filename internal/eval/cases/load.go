package cases

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/suggest"
)

//go:embed builtin
var builtin embed.FS

const archiveSuffix = ".txtar"

// Builtin returns the cases that come with Tenon.
func Builtin() (all []Case, err error) {
	entries, err := builtin.ReadDir("builtin")
	for _, entry := range entries {
		data, readErr := builtin.ReadFile("builtin/" + entry.Name())
		c, parseErr := parseArchive(strings.TrimSuffix(entry.Name(), archiveSuffix), data)
		all, err = append(all, c), errors.Join(err, readErr, parseErr)
	}
	return all, err
}

// Select returns the cases that selectors name, and the paths that they were read from. A selector is
// tags or patterns of built-in names with + between them, which must all hold, or else a path.
func Select(selectors []string) (chosen []Case, paths []string, err error) {
	stock, err := Builtin()
	if err != nil {
		return nil, nil, err
	}
	for _, selector := range selectors {
		found := slices.DeleteFunc(slices.Clone(stock), func(c Case) bool { return !c.matches(selector) })
		if len(found) == 0 && exists(selector) {
			if found, err = Load(selector); err != nil {
				return nil, nil, err
			}
			paths = append(paths, selector)
		} else if len(found) == 0 {
			return nil, nil, fmt.Errorf("%q is no path, and no built-in case has that tag or name; did you mean %s?", selector, suggest.Nearest(selector, words(stock)))
		}
		for _, c := range found {
			if i := slices.IndexFunc(chosen, func(other Case) bool { return other.Name == c.Name }); i < 0 {
				chosen = append(chosen, c)
			} else if Digest(chosen[i]) != Digest(c) {
				return nil, nil, fmt.Errorf("two cases are named %s; rename one", c.Name)
			}
		}
	}
	return chosen, paths, nil
}

func (c Case) matches(selector string) bool {
	for word := range strings.SplitSeq(strings.ToLower(strings.TrimSpace(selector)), "+") {
		if named, _ := path.Match(word, c.Name); !named && !slices.Contains(c.Tags, word) {
			return false
		}
	}
	return true
}

func words(all []Case) (words []string) {
	for _, c := range all {
		words = append(append(words, c.Name), c.Tags...)
	}
	return words
}

// Load reads every case at or below a path, in any of the known layouts.
func Load(at string) (all []Case, err error) {
	root, err := filepath.Abs(at)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	} else if ext := filepath.Ext(root); ext == ".jsonl" || ext == ".json" {
		return readInstances(root)
	}
	err = filepath.WalkDir(root, func(at string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		c, found, err := loadOne(at, entry)
		if err != nil {
			return fmt.Errorf("the case %s: %w", at, err)
		} else if c.Source = at; found {
			all = append(all, c)
		}
		if entry.IsDir() && (found || entry.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && len(all) == 0 {
		err = fmt.Errorf("%s holds no case: no %s, %s file, task.toml or .meta/config.json", at, manifest, archiveSuffix)
	}
	return all, err
}

func loadOne(at string, entry fs.DirEntry) (c Case, found bool, err error) {
	name, read := entry.Name(), parse
	switch {
	case !entry.IsDir() && strings.HasSuffix(name, archiveSuffix):
		var data []byte
		if data, err = os.ReadFile(at); err == nil {
			c, err = parseArchive(strings.TrimSuffix(name, archiveSuffix), data)
		}
		return c, true, err
	case exists(at, manifest):
	case exists(at, "task.toml"):
		read = parseHarbor
	case exists(at, ".meta", "config.json"):
		read = parseExercise
	default:
		return c, false, nil
	}
	all, err := ReadFolder(at)
	if err == nil {
		c, err = read(name, all)
	}
	return c, true, err
}
