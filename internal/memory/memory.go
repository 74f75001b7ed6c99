package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/suggest"
	"tenon/internal/workspace"
)

// ProjectFolder is where a project's records are, from its root.
const ProjectFolder = ".tenon/memory"

// A Memory is the records that apply in a workspace. It keeps nothing between calls, so
// any number of processes can use the same records. It is safe for concurrent use.
type Memory struct {
	Workspace *workspace.Workspace
	// Folder returns where a scope's records are. Unless create is set, it may return ""
	// for a scope that has none.
	Folder func(scope Scope, create bool) (string, error)
	// Cache is a folder for the indexes.
	Cache string
	// Model chooses the overlays.
	Model string
	// Grep returns the lines that match, as "PATH: LINE", in the files that a glob matches and skip
	// does not. It may stop once it has more than limit.
	Grep func(ctx context.Context, pattern, glob string, skip func(name string) bool, limit int) ([]string, error)
	// Hides, if set, names the files that may not be read. Redact, if set, finds secrets.
	Hides  func(path string) bool
	Redact func(string) string
}

// A Snapshot is the records as they are at one time. It is not safe for concurrent use.
type Snapshot struct {
	// Faults name the files that are no records, and say why.
	Faults []string

	checker *checker
	// entries has the records, and byName the one that counts for each name: the project's
	// before the private one, and that before the user's.
	entries                      []*entry
	byName                       map[string]*entry
	overlays                     map[*entry]*entry
	supersededBy, contradictedBy mentions
}

// mentions has, by a name, the entries that give it.
type mentions map[string][]*entry

func (m mentions) add(e *entry, names string) {
	for name := range strings.FieldsSeq(strings.ToLower(names)) {
		m[name] = append(m[name], e)
	}
}

// of returns the names of the other records that mention one, and have a say over it.
func (m mentions) of(name string, scope Scope) (names []string) {
	for _, e := range m[escape(strings.ToLower(name))] {
		if e.folder.scope.sees(scope) && (e.folder.scope != scope || !strings.EqualFold(e.name(), name)) {
			names = append(names, e.name())
		}
	}
	return names
}

// Shared returns the memory as everyone who has the project sees it.
func (m *Memory) Shared() *Memory {
	shared := *m
	shared.Model, shared.Folder = "", func(scope Scope, create bool) (string, error) {
		if scope != Project {
			return "", nil
		}
		return m.Folder(scope, create)
	}
	return &shared
}

// Read takes a snapshot. It creates nothing but the cache, and that only if there are records.
func (m *Memory) Read(ctx context.Context) *Snapshot {
	s := &Snapshot{checker: m.checker(ctx), overlays: map[*entry]*entry{}, supersededBy: mentions{}, contradictedBy: mentions{}}
	var all [][]entry
	count := 0
	for _, scope := range []Scope{Project, Private, User} {
		if path, err := m.Folder(scope, false); err != nil {
			s.Faults = append(s.Faults, err.Error())
		} else if path != "" {
			all = append(all, (&folder{scope, path}).entries(m.Cache))
			count += len(all[len(all)-1])
		}
	}
	s.byName = make(map[string]*entry, count)
	for _, entries := range all {
		s.take(entries, m.Model)
	}
	slices.Sort(s.Faults)
	return s
}

// take adds a folder's entries. A file NAME.MODEL.md is an overlay if there is a record NAME.
func (s *Snapshot) take(entries []entry, model string) {
	var dotted []*entry
	for i := range entries {
		switch e := &entries[i]; {
		case e.fault != "":
			s.Faults = append(s.Faults, filepath.Join(e.folder.path, e.file)+": "+e.fault)
		case strings.Contains(e.name(), "."):
			dotted = append(dotted, e)
		default:
			s.add(e)
		}
	}
	own := strings.ToLower(strings.NewReplacer("/", "-", ":", "-").Replace(model))
	for _, e := range dotted {
		name, suffix, _ := strings.Cut(strings.ToLower(e.name()), ".")
		if base := s.byName[name]; base == nil {
			s.add(e)
		} else if suffix = strings.ReplaceAll(suffix, ":", "-"); suffix == own {
			s.overlays[base], base.terms = e, base.terms+e.terms
		}
	}
}

func (s *Snapshot) add(e *entry) {
	name := strings.ToLower(e.name())
	if s.entries = append(s.entries, e); s.byName[name] == nil {
		s.byName[name] = e
	}
	s.supersededBy.add(e, e.supersedes)
	s.contradictedBy.add(e, e.contradicts)
}

// current returns the entries that no other supersedes.
func (s *Snapshot) current() []*entry {
	if len(s.supersededBy) == 0 {
		return s.entries
	}
	return slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return s.supersededBy.of(e.name(), e.folder.scope) != nil })
}

// check reads and checks up to limit entries. One that has just broken is left out.
func (s *Snapshot) check(entries []*entry, limit int) []Checked {
	records := []Checked{}
	for _, e := range entries {
		if len(records) == limit {
			break
		}
		r, err := e.folder.read(e.file)
		if err != nil {
			continue
		}
		if overlay := s.overlays[e]; overlay != nil {
			if more, err := overlay.folder.read(overlay.file); err == nil {
				r.Text, r.Fetched = r.Text+"\n\n"+more.Text, r.Fetched || more.Fetched
				r.Spans, r.Searches, r.Receipts = append(r.Spans, more.Spans...), append(r.Searches, more.Searches...), append(r.Receipts, more.Receipts...)
			}
		}
		c := s.checker.check(r)
		c.SupersededBy, c.ContradictedBy = s.supersededBy.of(r.Name, r.Scope), s.contradictedBy.of(r.Name, r.Scope)
		records = append(records, c)
	}
	return records
}

// All returns every record that is not superseded, by name.
func (s *Snapshot) All() []Checked { return s.OfKind("") }

// OfKind returns those of All that are of a kind, or all for "".
func (s *Snapshot) OfKind(kind string) []Checked {
	entries := slices.DeleteFunc(slices.Clone(s.current()), func(e *entry) bool { return kind != "" && e.kind != kind })
	slices.SortStableFunc(entries, func(a, b *entry) int { return strings.Compare(a.name(), b.name()) })
	return s.check(entries, len(entries))
}

// Names returns the records' names.
func Names(records []Checked) []string {
	names := make([]string, len(records))
	for i, r := range records {
		names[i] = r.Name
	}
	return names
}

// Get returns a record, superseded or not.
func (s *Snapshot) Get(name string) (Checked, error) {
	if e := s.byName[strings.ToLower(strings.TrimSuffix(name, ".md"))]; e != nil {
		if found := s.check([]*entry{e}, 1); len(found) == 1 {
			return found[0], nil
		}
	}
	names := make([]string, len(s.entries))
	for i, e := range s.entries {
		names[i] = e.name()
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return Checked{}, fmt.Errorf("there is no record %q; the nearest name is %s", name, nearest)
	}
	return Checked{}, fmt.Errorf("there is no record %q", name)
}

// Search returns the records that fit some words best.
func (s *Snapshot) Search(query string, limit int) []Checked {
	return s.check(rank(s.current(), query), limit)
}

// On returns the records about a file or a folder, by its name from the root, the newest first.
func (s *Snapshot) On(name string, limit int) []Checked {
	name = strings.TrimSuffix(name, "/")
	escaped := escape(name)
	about := func(path string) bool {
		return name == "." || strings.HasPrefix(path, escaped+"/") || covers(path, escaped)
	}
	var found, others []*entry
	for _, e := range s.current() {
		if slices.ContainsFunc(strings.Fields(e.paths), about) {
			found = append(found, e)
		} else if !e.bare {
			others = append(others, e)
		}
	}
	return s.check(newestFirst(append(found, s.movedTo(name, others)...)), limit)
}

// movedTo returns the entries that cite code which is now in a file or folder, under another name than it had.
func (s *Snapshot) movedTo(name string, entries []*entry) (moved []*entry) {
	citing := map[string][]*entry{}
	for _, e := range entries {
		for path := range strings.FieldsSeq(e.paths) {
			path = unescape(path)
			citing[path] = append(citing[path], e)
		}
	}
	c, paths := s.checker, slices.Sorted(maps.Keys(citing))
	arrived := func(span Span) bool {
		// To look in one file is much cheaper than to follow the span.
		if f := c.file(name); f.err == nil {
			if _, _, there := span.Find(f.File, span.From); !there {
				return false
			}
		}
		return c.span(&span) == "" && covers(name, span.Path)
	}
	for i, stamp := range workspace.Stamps(c.Workspace.Root, paths) {
		if stamp != 0 || !errors.Is(c.file(paths[i]).err, errMissing) {
			continue
		}
		for _, e := range citing[paths[i]] {
			if r, err := e.folder.read(e.file); err == nil && !slices.Contains(moved, e) && slices.ContainsFunc(r.Spans, arrived) {
				moved = append(moved, e)
			}
		}
	}
	return moved
}

// Touched returns the records that the changes since a revision bear on.
func (s *Snapshot) Touched(revision string) ([]Checked, error) {
	w, ctx := s.checker.Workspace, s.checker.ctx
	commit, err := w.CommitOf(ctx, revision)
	if err != nil {
		return nil, err
	}
	changed, err := w.ChangedSince(ctx, commit)
	changed = slices.DeleteFunc(changed, func(name string) bool { return strings.HasPrefix(name, ProjectFolder+"/") })
	return slices.DeleteFunc(s.All(), func(c Checked) bool {
		return !slices.ContainsFunc(changed, c.bearsOn)
	}), err
}

// bearsOn reports whether a change to a file could matter to a record.
func (c Checked) bearsOn(name string) bool {
	inFile := func(match string) bool { return strings.HasPrefix(match, name+": ") }
	return len(c.Receipts) > 0 || c.Covers(name) ||
		slices.ContainsFunc(c.Spans, func(s Span) bool { return s.Path == name }) ||
		slices.ContainsFunc(c.Searches, func(s Search) bool {
			return slices.ContainsFunc(s.Matches, inFile) || strings.Contains(strings.Join(c.Changes, "\n"), "+"+name+": ")
		})
}

// covers reports whether a record's path, folder or glob takes in a file.
func covers(path, name string) bool {
	path = strings.TrimPrefix(path, "./")
	return path == "." || strings.HasPrefix(name+"/", strings.TrimSuffix(path, "/")+"/") || strings.ContainsAny(path, "*?{") && doublestar.MatchUnvalidated(path, name)
}

func newestFirst(entries []*entry) []*entry {
	return slices.SortedFunc(slices.Values(entries), func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.written, a.written), strings.Compare(a.file, b.file))
	})
}
