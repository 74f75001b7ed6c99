package memory

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"tenon/internal/atomicfile"
	"tenon/internal/clip"
	"tenon/internal/parallel"
	"tenon/internal/textfile"
)

// Coverage says how far the code has been surveyed. It counts text files that may be read.
type Coverage struct {
	Areas []Area `json:"subsystems"`
	// Unmapped are the files that are in no subsystem.
	Unmapped []string `json:"unmapped"`

	files map[string]source
}

// An Area is a subsystem's files. One that has changed since it was read is unread.
type Area struct {
	Name   string   `json:"name"`
	Read   []string `json:"read"`
	Unread []string `json:"unread"`
}

// Progress says how much of it has been read.
func (a Area) Progress() string {
	return fmt.Sprintf("%d of %s read", len(a.Read), clip.Count(len(a.Read)+len(a.Unread), "file"))
}

type source struct {
	// mark is what a subsystem keeps of a file that was read: a hash, a space and its name.
	mark string
	size int
}

// Summary says in a line how much has been read.
func (c Coverage) Summary() string {
	read := map[string]bool{}
	for _, area := range c.Areas {
		for _, name := range area.Read {
			read[name] = true
		}
	}
	return fmt.Sprintf("%d of %d files read, %d in no subsystem", len(read), len(c.files), len(c.Unmapped))
}

// sources leaves out what is empty or no text, and Tenon's own files.
func (m *Memory) sources(names []string) map[string]source {
	all := make([]source, len(names))
	parallel.Chunks(len(names), 16, func(from, to int) {
		for i := from; i < to; i++ {
			if file, err := m.load(names[i]); err == nil && len(file.Lines) > 0 && !strings.HasPrefix(names[i], ".tenon/") {
				text := strings.Join(file.Lines, "\n")
				all[i] = source{fmt.Sprintf("%.4x %s", sha256.Sum256([]byte(text)), names[i]), len(text)}
			}
		}
	})
	files := map[string]source{}
	for i, s := range all {
		if s.mark != "" {
			files[names[i]] = s
		}
	}
	return files
}

// Coverage reads every file.
func (s *Snapshot) Coverage() (Coverage, error) {
	names, err := s.checker.names()
	c := Coverage{Areas: []Area{}, Unmapped: []string{}, files: s.checker.sources(names)}
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return c.files[name].mark == "" })
	mapped := map[string]bool{}
	for _, r := range s.OfKind("subsystem") {
		area, marks := Area{Name: r.Name, Read: []string{}, Unread: []string{}}, slices.Sorted(slices.Values(r.Read))
		for _, name := range names {
			if !r.Covers(name) {
				continue
			}
			mapped[name] = true
			if _, read := slices.BinarySearch(marks, c.files[name].mark); read {
				area.Read = append(area.Read, name)
			} else {
				area.Unread = append(area.Unread, name)
			}
		}
		c.Areas = append(c.Areas, area)
	}
	c.Unmapped = append(c.Unmapped, slices.DeleteFunc(names, func(name string) bool { return mapped[name] })...)
	return c, err
}

// MarkRead notes in the project's subsystems that files, named from the root, have been read whole as they are now.
func (m *Memory) MarkRead(ctx context.Context, names []string) (err error) {
	files := m.sources(names)
	for _, r := range m.Read(ctx).OfKind("subsystem") {
		own := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return files[name].mark == "" || !r.Covers(name) })
		if len(own) == 0 {
			continue
		}
		err = errors.Join(err, m.amend(r.Record, "read", func(now Record) any {
			marks := slices.DeleteFunc(now.Read, func(mark string) bool { return slices.Contains(own, markedName(mark)) })
			for _, name := range own {
				marks = append(marks, files[name].mark)
			}
			slices.SortFunc(marks, func(a, b string) int { return strings.Compare(markedName(a), markedName(b)) })
			return slices.Compact(marks)
		}))
	}
	return err
}

func markedName(mark string) string {
	_, name, _ := strings.Cut(mark, " ")
	return name
}

// amend sets one key of a record's front matter, and keeps the others, known or not.
func (m *Memory) amend(r Record, key string, value func(now Record) any) error {
	dir, err := m.Folder(r.Scope, true)
	if err != nil {
		return err
	}
	return atomicfile.Update(filepath.Join(dir, r.file), func(old []byte) ([]byte, error) {
		now, err := Parse(r.Name, old)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Name, err)
		}
		var keys yaml.MapSlice
		text, _ := textfile.Decode(old)
		head, _ := textfile.FrontMatter(text)
		if err := yaml.UnmarshalWithOptions([]byte(head), &keys, yaml.UseOrderedMap()); err != nil {
			return nil, err
		}
		keys = slices.DeleteFunc(keys, func(item yaml.MapItem) bool { return strings.EqualFold(fmt.Sprint(item.Key), key) })
		return format(append(keys, yaml.MapItem{Key: key, Value: value(now)}), now.Text)
	})
}
