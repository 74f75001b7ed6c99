package memory

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Pair is what two stores say of one thing. Either side may be nil.
type Pair struct {
	// Verdict is same, differs, first-only or second-only.
	Verdict string  `json:"verdict"`
	First   *Record `json:"first,omitempty"`
	Second  *Record `json:"second,omitempty"`
}

// Store returns the records of a folder, of a repository's folder, or of a revision of this
// repository; for "", the project's as they are now. Their evidence is not checked.
func (m *Memory) Store(ctx context.Context, source string) (records []Record, faults []string, err error) {
	files, err := m.storeFiles(ctx, source)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if r, err := Parse(strings.TrimSuffix(file, path.Ext(file)), files[file]); isRecordFile(file) && err != nil {
			faults = append(faults, fmt.Sprintf("%s: %v", path.Join(source, file), err))
		} else if isRecordFile(file) {
			r.Scope = Project
			records = append(records, r)
		}
	}
	var superseded []string
	for _, r := range records {
		superseded = append(superseded, r.Supersedes...)
	}
	return slices.DeleteFunc(records, func(r Record) bool { return slices.Contains(superseded, r.Name) }), faults, err
}

func (m *Memory) storeFiles(ctx context.Context, source string) (files map[string][]byte, err error) {
	isFolder := func(path string) bool { info, err := os.Stat(path); return err == nil && info.IsDir() }
	dir := source
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(m.Workspace.Dir, dir)
	}
	// A revision comes before a folder of its name, which ./ can still name.
	commit, unknown := m.Workspace.CommitOf(ctx, source)
	switch _, noRepository := os.Stat(filepath.Join(dir, ".git")); {
	case source == "":
		if dir, err = m.Folder(Project, false); err != nil {
			return nil, err
		}
	case unknown == nil:
		return m.Workspace.FilesAt(ctx, commit, ProjectFolder)
	case !isFolder(dir):
		return nil, fmt.Errorf("%q is neither a revision nor a folder", source)
	case noRepository == nil || isFolder(filepath.Join(dir, ProjectFolder)):
		dir = filepath.Join(dir, ProjectFolder)
	}
	entries, _ := os.ReadDir(dir)
	files = map[string][]byte{}
	for _, e := range entries {
		if e.Type().IsRegular() && isRecordFile(e.Name()) {
			var unreadable error
			files[e.Name()], unreadable = os.ReadFile(filepath.Join(dir, e.Name()))
			err = errors.Join(err, unreadable)
		}
	}
	return files, err
}

// Compare pairs the records that are about the same place, whatever their names. Those with
// no place are paired by their text or their name.
func Compare(first, second []Record) []Pair {
	pairs, taken, near := make([]Pair, len(first)), make([]bool, len(second)), map[string][]int{}
	for j, r := range second {
		for _, key := range r.keys() {
			near[key] = append(near[key], j)
		}
	}
	take := func(a Record, matches func(a, b Record) bool) *Record {
		for _, key := range a.keys() {
			if at := slices.IndexFunc(near[key], func(j int) bool { return !taken[j] && matches(a, second[j]) }); at >= 0 {
				taken[near[key][at]] = true
				return &second[near[key][at]]
			}
		}
		return nil
	}
	// The surest matches are made first, so that a looser one does not take their partner.
	for _, matches := range []func(a, b Record) bool{
		func(a, b Record) bool { return sameText(a.Text, b.Text) },
		func(a, b Record) bool { return a.Name == b.Name },
		func(a, b Record) bool { return a.Kind == b.Kind && samePlace(a, b) },
		samePlace,
	} {
		for i, a := range first {
			if pairs[i].Second == nil {
				pairs[i].Second = take(a, matches)
			}
		}
	}
	for i := range pairs {
		pairs[i].First = &first[i]
	}
	for j := range second {
		if !taken[j] {
			pairs = append(pairs, Pair{Second: &second[j]})
		}
	}
	for i := range pairs {
		pairs[i].Verdict = verdict(pairs[i].First, pairs[i].Second)
	}
	return pairs
}

// keys has one in common for any two records that could match.
func (r Record) keys() []string {
	keys := slices.Concat([]string{r.Name, plainText(r.Text)}, r.Files)
	for _, s := range r.Spans {
		keys = append(keys, s.Path)
	}
	return keys
}

// samePlace goes by the cited text, as lines move between commits. Within one commit, any overlap is enough.
func samePlace(a, b Record) bool {
	for _, ours := range a.Spans {
		for _, theirs := range b.Spans {
			if ours.overlaps(theirs) && ours.Commit == theirs.Commit || ours.Path == theirs.Path && ours.Shares(theirs.Anchor) {
				return true
			}
		}
	}
	return a.Kind == b.Kind && len(a.Files) > 0 && slices.Equal(slices.Sorted(slices.Values(a.Files)), slices.Sorted(slices.Values(b.Files)))
}

func verdict(a, b *Record) string {
	switch {
	case b == nil:
		return "first-only"
	case a == nil:
		return "second-only"
	case sameText(a.Text, b.Text) && a.Kind == b.Kind && a.State == b.State && a.Severity == b.Severity:
		return "same"
	}
	return "differs"
}
