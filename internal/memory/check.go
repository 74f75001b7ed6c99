package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"tenon/internal/clip"
	"tenon/internal/linediff"
	"tenon/internal/memory/anchor"
)

// Status says whether a record's evidence stands. It does not say that its text is true.
type Status string

// The statuses.
const (
	Fresh    Status = "fresh"
	Stale    Status = "stale"
	Asserted Status = "asserted" // it has no evidence, as a preference has none
)

// A Checked record has been held against the files as they are now.
type Checked struct {
	Record
	Status Status `json:"status"`
	// Changes say what makes it stale.
	Changes []string `json:"changes,omitempty"`
	// SupersededBy and ContradictedBy name the records that say so.
	SupersededBy   []string `json:"superseded_by,omitempty"`
	ContradictedBy []string `json:"contradicted_by,omitempty"`
}

// A checker reads each file, and runs each search, once.
type checker struct {
	*Memory
	ctx      context.Context
	files    map[string]loaded
	searches map[[2]string]searched
	// successors is by the path, commit and sample of a span.
	successors map[[3]string]string
	names      func() ([]string, error)
	tree       func() (string, error)
}

type loaded struct {
	*anchor.File
	err error
}

type searched struct {
	matches []string
	err     error
}

func (m *Memory) checker(ctx context.Context) *checker {
	return &checker{
		Memory: m, ctx: ctx, files: map[string]loaded{}, searches: map[[2]string]searched{}, successors: map[[3]string]string{},
		names: sync.OnceValues(func() ([]string, error) { return m.Workspace.Files(ctx, m.Workspace.Root) }),
		tree:  sync.OnceValues(func() (string, error) { return m.Workspace.TreeID(ctx) }),
	}
}

func (c *checker) check(r Record) Checked {
	checked := Checked{Record: r, Status: Asserted}
	checked.Spans = slices.Clone(r.Spans)
	note := func(change string) {
		if change != "" {
			checked.Changes = append(checked.Changes, change)
		}
	}
	for i := range checked.Spans {
		note(c.span(&checked.Spans[i]))
	}
	for _, s := range r.Searches {
		note(c.rerun(s))
	}
	for i, receipt := range r.Receipts {
		// An earlier run of the same command is history: it shows what was mended.
		if !slices.ContainsFunc(r.Receipts[i+1:], func(later Receipt) bool { return later.Command == receipt.Command }) {
			note(c.receipt(receipt))
		}
	}
	if checked.Changes != nil {
		checked.Status = Stale
	} else if r.hasEvidence() {
		checked.Status = Fresh
	}
	return checked
}

func (c *checker) file(name string) loaded {
	f, known := c.files[name]
	if !known {
		f.File, f.err = c.load(name)
		c.files[name] = f
	}
	return f
}

// span moves a span to where it is now, or says what has become of it.
func (c *checker) span(s *Span) (change string) {
	f := c.file(s.Path)
	if errors.Is(f.err, errMissing) {
		s.Path = cmp.Or(c.successor(*s), s.Path)
		f = c.file(s.Path)
	}
	if f.err != nil {
		return fmt.Sprintf("%s %v", s.Path, f.err)
	}
	if from, to, ok := s.Find(f.File, s.From); ok {
		s.From, s.To = from, to
		return ""
	}
	from, now := s.Changed(f.File)
	if now == "" || now == string(s.Text) {
		return fmt.Sprintf("%s is no longer there", s)
	}
	_, diff, _ := strings.Cut(linediff.Unified("", "", string(s.Text), now), "@@\n")
	const shownBytes = 1_200
	return fmt.Sprintf("%s has changed, near line %d:\n%s", s, from, clip.Output([]byte(diff), shownBytes, false))
}

// successor returns the new file that is most like a span's own, which is gone, or "". The span has
// no say in that, or one that was changed would be found in some look-alike.
func (c *checker) successor(s Span) (found string) {
	key := [3]string{s.Path, s.Commit, s.Sample}
	if found, known := c.successors[key]; known {
		return found
	}
	names, _ := c.names()
	added, known := c.Workspace.AddedSince(c.ctx, s.Commit, names)
	if !known { // the commit is gone, as after a squash
		added = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return path.Ext(name) != path.Ext(s.Path) })
	}
	best := 0.5
	for _, name := range added {
		file, err := c.load(name)
		if err != nil || strings.HasPrefix(name, ProjectFolder+"/") {
			continue
		}
		kinship := s.Kinship(file)
		if path.Base(name) == path.Base(s.Path) {
			kinship += 0.2
		} else if path.Ext(name) != path.Ext(s.Path) {
			kinship -= 0.2
		}
		if kinship > best {
			found, best = name, kinship
		}
	}
	c.successors[key] = found
	return found
}

func (c *checker) rerun(s Search) (change string) {
	key := [2]string{s.Pattern, s.In}
	now, known := c.searches[key]
	if !known {
		now.matches, now.err = c.search(c.ctx, s)
		c.searches[key] = now
	}
	if now.err != nil {
		return now.err.Error()
	}
	gone, added := c.differ(s.Matches, now.matches)
	if len(gone)+len(added) == 0 {
		return ""
	}
	const shown = 5
	lines := []string{fmt.Sprintf("the search for %q has another result:", s.Pattern)}
	for mark, matches := range [][]string{gone, added} {
		for _, match := range matches[:min(len(matches), shown)] {
			lines = append(lines, "-+"[mark:mark+1]+clip.Line(match, 200))
		}
	}
	return strings.Join(lines, "\n")
}

// differ takes a match in a new file for one that was in a file which is gone.
func (c *checker) differ(was, now []string) (gone, added []string) {
	added = slices.Clone(now)
	take := func(same func(string) bool) bool {
		i := slices.IndexFunc(added, same)
		if i >= 0 {
			added = slices.Delete(added, i, i+1)
		}
		return i >= 0
	}
	gone = slices.DeleteFunc(slices.Clone(was), func(old string) bool { return take(func(match string) bool { return match == old }) })
	gone = slices.DeleteFunc(gone, func(old string) bool {
		name, line, _ := strings.Cut(old, ": ")
		return errors.Is(c.file(name).err, errMissing) && take(func(match string) bool {
			name, text, _ := strings.Cut(match, ": ")
			return text == line && !slices.ContainsFunc(was, func(other string) bool { return strings.HasPrefix(other, name+": ") })
		})
	})
	return gone, added
}

// receipt never runs the command.
func (c *checker) receipt(r Receipt) (change string) {
	if tree, err := c.tree(); err != nil || tree != r.Tree || tree == "" {
		return fmt.Sprintf("the files have changed since `%s` ran", clip.Line(r.Command, 100))
	}
	return ""
}
