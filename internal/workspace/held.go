package workspace

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/environ"
)

// A heldFile is a file that is as git's index has it.
type heldFile struct {
	id string
	// size is that of git's copy, or -1 if git converts nothing. A file of another
	// size has other line ends than the copy, so it is not held after all.
	size int64
}

// held returns by name the files whose contents git can give back later, and the
// repositories that hold them. It makes a survey unless it is given one. That only saves
// copying those files, so a failure is as good as an empty answer.
func (w *Workspace) held(ctx context.Context, s survey) (files map[string]heldFile, holders []*Workspace) {
	if s.began.IsZero() {
		var err error
		if s, err = w.survey(ctx); err != nil {
			return nil, nil
		}
	}
	sizes := w.convertedSizes(ctx, s.tracked)
	files, holders = make(map[string]heldFile, len(s.tracked)), []*Workspace{w}
	for i, entry := range s.tracked {
		if entry.Mode == gitlink {
			holders = append(holders, w.addSubmodule(ctx, entry.Path, files)...)
		} else if entry.tag == 'H' && len(entry.ID) == 2*sha1.Size {
			files[entry.Path] = heldFile{entry.ID, sizes[i]}
		}
	}
	for _, path := range s.differing {
		delete(files, path)
	}
	return files, holders
}

func (w *Workspace) addSubmodule(ctx context.Context, path string, files map[string]heldFile) []*Workspace {
	sub := w.nested(filepath.Join(w.Root, path))
	if sub.gitDir == "" || Within(sub.Root, sub.gitDir) {
		return nil // whatever deletes its files could delete its objects too
	}
	inner, holders := sub.held(ctx, survey{})
	for name, f := range inner {
		files[path+"/"+name] = f
	}
	for _, holder := range holders {
		holder.Root = w.Root // its own may be gone by the time that it is asked
	}
	return holders
}

// convertedSizes returns heldFile.size for each entry.
func (w *Workspace) convertedSizes(ctx context.Context, entries Listing) []int64 {
	sizes := slices.Repeat([]int64{-1}, len(entries))
	if !w.mayConvert(entries) {
		return sizes
	}
	var ids strings.Builder
	for _, entry := range entries {
		ids.WriteString(entry.ID + "\n")
	}
	out, _ := w.git(ctx, gitCall{stdin: ids.String()}, "cat-file", "--batch-check=%(objectsize)", "--buffer")
	for i := range sizes {
		var line string
		line, out, _ = strings.Cut(out, "\n")
		var err error
		if sizes[i], err = strconv.ParseInt(line, 10, 64); err != nil {
			sizes[i] = math.MaxInt64 // git lacks it, and no file has this size
		}
	}
	return sizes
}

func (w *Workspace) mayConvert(entries Listing) bool {
	dirs := w.GitDirs()
	home := func(name string) string { return filepath.Join(w.getenv("HOME"), name) }
	return slices.ContainsFunc(entries, func(e Entry) bool { return strings.HasSuffix(e.Path, ".gitattributes") }) ||
		slices.ContainsFunc([]string{
			filepath.Join(w.Root, ".gitattributes"), filepath.Join(dirs[len(dirs)-1], "info", "attributes"),
			filepath.Join(cmp.Or(w.getenv("XDG_CONFIG_HOME"), home(".config")), "git", "attributes"),
		}, func(path string) bool { return stampOf(path).exists() }) ||
		w.ask("config", "--get-regexp", `^core\.(autocrlf|attributesfile)$`) != ""
}

func (w *Workspace) getenv(name string) string { return environ.Get(w.env, name) }

// fetch copies contents out of git, which may drop them at its next clean-up.
func (t *Watcher) fetch(ctx context.Context, ids []string) (err error) {
	for _, holder := range t.holders {
		if len(ids) == 0 {
			return nil
		}
		var missing []string
		// In batches, since the answer is held in memory.
		for batch := range slices.Chunk(ids, 500) {
			out, gitErr := holder.git(ctx, gitCall{stdin: strings.Join(batch, "\n") + "\n"}, "cat-file", "--batch", "--buffer")
			err = cmp.Or(err, gitErr)
			for _, id := range batch {
				var header string // "ID blob SIZE" before the content, or "ID missing"
				header, out, _ = strings.Cut(out, "\n")
				size, noSize := strconv.Atoi(strings.TrimPrefix(header, id+" blob "))
				if noSize != nil || size >= len(out) {
					missing = append(missing, id)
					continue
				}
				if err := t.keep(id, []byte(out[:size])); err != nil {
					return err
				}
				out = out[size+1:]
			}
		}
		ids = missing
	}
	if len(ids) > 0 {
		return errors.Join(fmt.Errorf("git no longer has the earlier contents of %d file(s)", len(ids)), err)
	}
	return nil
}

// Fetch passes a content that git holds to keep.
func (w *Workspace) Fetch(id string, keep func(id string, data []byte) error) error {
	return (&Watcher{keep: keep, holders: []*Workspace{w}}).fetch(context.Background(), []string{id})
}
