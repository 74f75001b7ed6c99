package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tenon/event"
	"tenon/internal/atomicfile"
)

const (
	maxTextBytes = 8 << 10
	// historyFolder keeps, beside the records, what they said before.
	historyFolder = "history"
	// alike is the likeness from which two records are pointed out to whoever writes the second.
	alike = 0.6
)

// A Draft is a record to be written. Tenon gathers its evidence: Spans, Receipts and the
// matches of Searches are not taken from it.
type Draft struct {
	Record
	Cites []Citation
	// Ran are the receipts of commands that Tenon has just run for it.
	Ran []event.Receipt
}

// Added says what became of a draft.
type Added struct {
	Checked
	// Outcome is created, merged (into a record with the same text) or replaced.
	Outcome string `json:"outcome"`
	// Similar names the records that say nearly the same.
	Similar []string `json:"similar,omitempty"`
	// Writes are the files that were written.
	Writes []Write `json:"-"`
}

// A Write is a file's content before and after. Before is nil for a new one.
type Write struct {
	Path          string
	Before, After []byte
}

var (
	validName = lazily(`^[\pL\pN][\pL\pN_-]{0,79}$`)
	universal = lazily(`(?i)(?:^|[^\w.\x60-])(only|all|never)(?:$|[^\w(\x60-])`)
	errTaken  = errors.New("the name is taken")
)

func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Add checks a draft's evidence and writes it. With the name or the text of a record of its
// scope, it takes that one's place, and what that said is kept in the history.
func (m *Memory) Add(ctx context.Context, d Draft) (Added, error) {
	r, err := m.gather(ctx, d)
	if err != nil {
		return Added{}, err
	}
	s := m.Read(ctx)
	if e := s.byName[strings.ToLower(r.Name)]; e != nil && d.Scope == "" && e.folder.scope == Private {
		r.Scope = Private // to correct a private record must not publish it
	}
	if err := s.checkNames(&r); err != nil {
		return Added{}, err
	}
	var added Added
	for _, other := range s.Search(r.Text, 3) {
		switch {
		case r.names(other.Name):
		case other.Scope == r.Scope && r.Name == "" && sameText(other.Text, r.Text):
			r.Name = other.Name
		case likeness(other.Text, r.Text) >= alike && !strings.EqualFold(other.Name, r.Name):
			added.Similar = append(added.Similar, other.Name)
		}
	}
	if e := s.byName[strings.ToLower(r.Name)]; e != nil && e.folder.scope == r.Scope {
		r.Name, r.file = e.name(), e.file
	}
	// A name that is made up must not hide a record, or be hidden.
	free := func(name string) bool {
		e := s.byName[name]
		return name != "readme" && !r.names(name) && s.supersededBy.of(name, r.Scope) == nil && (e == nil || e.folder.scope == r.Scope && e.file == name+".md")
	}
	err = m.write(ctx, r, free, &added)
	return added, err
}

// names reports whether a record supersedes or contradicts another.
func (r Record) names(other string) bool {
	return slices.Contains(r.Supersedes, other) || slices.Contains(r.Contradicts, other)
}

// checkNames refuses a record that would be hidden, or give away one of the user's own. It
// spells the names of other records as those do.
func (s *Snapshot) checkNames(r *Record) error {
	if e := s.byName[strings.ToLower(r.Name)]; e != nil && r.Scope == Project && e.folder.scope != Project {
		return fmt.Errorf("%s is one of the user's own records, which tenon memory add --%s replaces; else choose another name", e.name(), e.folder.scope)
	}
	if by := s.supersededBy.of(r.Name, r.Scope); by != nil {
		return fmt.Errorf("%s is superseded by %s; correct that, or choose another name", r.Name, by[0])
	}
	for _, names := range []*[]string{&r.Links, &r.Supersedes, &r.Contradicts} {
		*names = slices.Clone(*names)
		for i, name := range *names {
			other, err := s.Get(name)
			switch (*names)[i] = other.Name; {
			case err != nil:
				return err
			case strings.EqualFold(other.Name, r.Name):
				return errors.New("a record cannot name itself; one of the same name is replaced anyway")
			case !r.Scope.sees(other.Scope):
				return fmt.Errorf("a %s record cannot name %s, which is a %s one; a private record can", r.Scope, other.Name, other.Scope)
			}
		}
	}
	return nil
}

func sameText(a, b string) bool { return plainText(a) == plainText(b) }

func plainText(text string) string {
	return strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(text), " "), "."))
}

// gather returns the draft as a record with its evidence.
func (m *Memory) gather(ctx context.Context, d Draft) (r Record, err error) {
	r = d.Record
	r.Scope, r.Spans, r.Receipts, r.Searches = cmp.Or(r.Scope, Project), nil, nil, slices.Clone(r.Searches)
	switch {
	case r.Name != "" && !validName().MatchString(r.Name), strings.EqualFold(r.Name, "readme"):
		return r, fmt.Errorf("%q cannot be a name; use up to 80 letters, digits, - and _", r.Name)
	case len(r.Text) > maxTextBytes:
		return r, fmt.Errorf("a record can have %d KiB of text; split it", maxTextBytes>>10)
	case r.Scope == User && len(d.Cites)+len(d.Ran)+len(r.Searches) > 0:
		return r, errors.New("a record for all projects cannot rest on one of them; make it a private one")
	}
	for _, c := range d.Cites {
		span, err := m.cite(c)
		if err != nil {
			return r, err
		}
		r.Spans = append(r.Spans, span)
	}
	for i := range r.Searches {
		if r.Searches[i].Matches, err = m.search(ctx, r.Searches[i]); err != nil {
			return r, err
		}
	}
	for _, receipt := range d.Ran {
		r.Receipts = append(r.Receipts, receiptOf(receipt))
	}
	return r, nil
}

// write tries names until it has one, as another process may take one at any time.
func (m *Memory) write(ctx context.Context, r Record, free func(name string) bool, added *Added) error {
	dir, err := m.Folder(r.Scope, true)
	if err != nil {
		return err
	}
	named := r.Name != ""
	// A draft that is refused must leave no folder behind.
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		if _, _, err := m.settle(ctx, r, nil, named); err != nil {
			return err
		}
	}
	for n := 1; ; n++ {
		if !named {
			r.Name = strings.TrimSuffix(fmt.Sprintf("%s-%d", slug(r.Text), n), "-1")
		}
		path := filepath.Join(dir, cmp.Or(r.file, r.Name+".md"))
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() && named {
			return fmt.Errorf("%s is not a plain file; choose another name", path)
		} else if err == nil && !info.Mode().IsRegular() || !named && !free(r.Name) {
			continue
		}
		err := atomicfile.UpdateAs(path, 0o644, func(old []byte) (data []byte, err error) {
			if added.Checked, data, err = m.settle(ctx, r, old, named); err != nil {
				return nil, err
			}
			added.Outcome, added.Writes = "created", []Write{{path, old, data}}
			if old != nil {
				err = keepHistory(dir, r, old, added)
			}
			return data, err
		})
		if !errors.Is(err, errTaken) {
			return err
		}
	}
}

// settle returns the record, and its file, that a draft makes of a file's earlier content.
func (m *Memory) settle(ctx context.Context, r Record, old []byte, named bool) (Checked, []byte, error) {
	c := m.checker(ctx)
	if earlier, err := Parse(r.Name, old); old != nil && !named && (err != nil || !sameText(earlier.Text, r.Text)) {
		return Checked{}, nil, errTaken
	} else if old != nil && err == nil {
		r = c.inherit(r, earlier)
	}
	r.Written = time.Now().UTC().Truncate(time.Second)
	if err := r.normalise(); err != nil {
		return Checked{}, nil, fmt.Errorf("the record cannot be saved: %w", err)
	}
	if err := r.sound(); err != nil {
		return Checked{}, nil, err
	}
	data, err := r.format()
	if _, unreadable := Parse(r.Name, data); err == nil && unreadable != nil {
		err = fmt.Errorf("the record could not be read again, as %w", unreadable)
	}
	if err == nil && m.Redact != nil && m.Redact(string(data)) != string(data) {
		err = errors.New("the record or its evidence holds a secret; leave that out")
	}
	return c.check(r), data, err
}

// inherit keeps what an earlier record has and a draft does not replace. The same text keeps
// its evidence: all of it unless there is new evidence, so that no stale record can be made
// an asserted one by saying it again.
func (c *checker) inherit(r, earlier Record) Record {
	if r.Kind = cmp.Or(r.Kind, earlier.Kind); strings.EqualFold(r.Kind, earlier.Kind) {
		r.Severity, r.State = cmp.Or(r.Severity, earlier.Severity), cmp.Or(r.State, earlier.State)
	}
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	r.Links, r.Supersedes, r.Read = union(r.Links, earlier.Links), union(r.Supersedes, earlier.Supersedes), union(r.Read, earlier.Read)
	if r.Files == nil {
		r.Files = earlier.Files
	}
	failures := slices.DeleteFunc(slices.Clone(earlier.Receipts), func(old Receipt) bool {
		return old.Passed || !slices.ContainsFunc(r.Receipts, func(now Receipt) bool { return now.Passed && now.Command == old.Command })
	})
	renewed := r.hasEvidence()
	if r.Receipts = append(failures, r.Receipts...); !sameText(r.Text, earlier.Text) {
		return r
	}
	if r.Challenged = earlier.Challenged; r.Kind == earlier.Kind && (!renewed || earlier.hasEvidence()) {
		r.Basis = cmp.Or(r.Basis, earlier.Basis)
	}
	r.Fetched, r.Contradicts = r.Fetched || earlier.Fetched, union(r.Contradicts, earlier.Contradicts)
	for _, s := range earlier.Spans {
		if stands := c.span(&s) == ""; (stands || !renewed) && !slices.ContainsFunc(r.Spans, s.overlaps) {
			r.Spans = append(r.Spans, s)
		}
	}
	for _, s := range earlier.Searches {
		// A stale search goes only if it is run anew, as a span cannot stand in for it.
		if !slices.ContainsFunc(r.Searches, func(now Search) bool { return now.Pattern == s.Pattern || c.rerun(s) != "" }) {
			r.Searches = append(r.Searches, s)
		}
	}
	if !renewed {
		r.Receipts = earlier.Receipts
	}
	return r
}

// sound refuses a record that says more than its evidence can.
func (r Record) sound() error {
	mended := slices.ContainsFunc(r.Receipts, func(pass Receipt) bool {
		return pass.Passed && slices.ContainsFunc(r.Receipts, func(failure Receipt) bool {
			return !failure.Passed && failure.Command == pass.Command && failure.Dir == pass.Dir && failure.Tree != pass.Tree && !failure.Started.After(pass.Started)
		})
	})
	word := universal().FindStringSubmatch(r.Text)
	switch {
	case word != nil && len(r.Searches) == 0 && (len(r.Spans) > 0 || r.Kind == "claim"):
		return fmt.Errorf("a statement with %q needs a search that shows it, as a span shows only itself; add one, or reword it", strings.ToLower(word[1]))
	case r.Basis == "observed" && !r.hasEvidence():
		return errors.New("an observed claim needs evidence; cite some, or call it inferred")
	case r.State == "verified" && !mended:
		return errors.New("a finding is verified only by one command that failed when it was recorded, and passes after a change; call it fixed")
	case r.Kind == "seam" && len(r.Links) < 2:
		return errors.New("a seam links the two subsystems that it lies between")
	case r.Kind == "subsystem" && len(r.Files) == 0:
		return errors.New("a subsystem needs its files, as paths or globs")
	}
	return nil
}
