package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/memory/anchor"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const (
	maxSpanLines = 200
	maxSpanBytes = 16 << 10
	maxMatches   = 100
)

// A Span is code that Tenon read itself.
type Span struct {
	// Path is from the root. It and the lines say where the span was when it was cited or,
	// in a record that has been checked, where it is now.
	Path string `yaml:"path" json:"path"`
	From int    `yaml:"from" json:"from"`
	To   int    `yaml:"to" json:"to"`
	// Commit was HEAD. It only helps to tell a renamed file from an older copy.
	Commit        string `yaml:"commit,omitempty" json:"-"`
	anchor.Anchor `yaml:",inline"`
}

func (s Span) String() string { return fmt.Sprintf("%s:%d-%d", s.Path, s.From, s.To) }

func (s Span) overlaps(other Span) bool {
	return s.Path == other.Path && s.From <= other.To && other.From <= s.To
}

// A Search is a regular expression with all that it matched, as "PATH: LINE".
type Search struct {
	Pattern string `yaml:"pattern" json:"pattern"`
	// In is a glob from the root, or "" for all files.
	In      string   `yaml:"in,omitempty" json:"in,omitempty"`
	Matches []string `yaml:"matches" json:"matches"`
}

// A Receipt is what a record keeps of an event.Receipt.
type Receipt struct {
	Command string    `yaml:"command" json:"command"`
	Dir     string    `yaml:"dir" json:"dir"`
	Tree    string    `yaml:"tree" json:"tree"`
	Passed  bool      `yaml:"passed" json:"passed"`
	Digest  string    `yaml:"digest" json:"digest"`
	Started time.Time `yaml:"started" json:"started"`
}

func receiptOf(r event.Receipt) Receipt {
	return Receipt{r.Command, r.Dir, r.Tree, r.Passed(), r.Digest, r.Started}
}

// A Citation names code to cite. With only a Quote, Tenon finds the lines.
type Citation struct {
	// Path is from the working folder.
	Path     string
	From, To int
	// Quote, if it is not "", must be in the lines, whatever its spacing.
	Quote string
}

var location = lazily(`^(.+?)(?::L?(\d+)(?:-L?(\d+))?)?$`)

// ParseCitation reads PATH, PATH:LINE or PATH:FROM-TO.
func ParseCitation(text, quote string) (Citation, error) {
	parts := location().FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Citation{}, errors.New("a citation is PATH:FROM-TO")
	}
	c := Citation{Path: parts[1], Quote: quote}
	if parts[2] != "" {
		c.From, _ = strconv.Atoi(parts[2]) // one that overflows is out of bounds
		c.To, _ = strconv.Atoi(cmp.Or(parts[3], parts[2]))
		if c.From == 0 {
			return c, fmt.Errorf("%s: lines count from 1", text)
		}
	}
	return c, nil
}

// load reads a file by its name from the root, and none that is elsewhere or hidden.
func (m *Memory) load(name string) (*anchor.File, error) {
	path, err := workspace.Resolve(m.Workspace.Root, filepath.FromSlash(name))
	switch {
	case err != nil:
		return nil, errMissing
	case !workspace.Within(m.Workspace.Root, path) || slices.Contains(strings.Split(workspace.Display(m.Workspace.Root, path), "/"), ".git"):
		return nil, errors.New("is outside the repository's files")
	case m.Hides != nil && m.Hides(path):
		return nil, errors.New("may not be read")
	}
	state, err := textfile.Load(path)
	if err == nil && !state.Exists {
		return nil, errMissing
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(state.Data)
	return anchor.NewFile(strings.ToValidUTF8(text, "\ufffd")), err
}

var errMissing = errors.New("does not exist")

func (m *Memory) cite(c Citation) (Span, error) {
	path, err := workspace.Resolve(m.Workspace.Dir, c.Path)
	if err != nil {
		return Span{}, fmt.Errorf("%s %w", c.Path, errMissing)
	}
	s := Span{Path: workspace.Display(m.Workspace.Root, path), Commit: m.Workspace.Head()}
	file, err := m.load(s.Path)
	if err != nil {
		return s, fmt.Errorf("%s %w", c.Path, err)
	}
	if c, err = c.locate(file); err != nil {
		return s, fmt.Errorf("%s: %w", c.Path, err)
	}
	switch s.Anchor, s.From, s.To = file.Cite(c.From, c.To); {
	case s.Text == "":
		return s, fmt.Errorf("%s: lines %d-%d are blank", c.Path, c.From, c.To)
	case s.To-s.From >= maxSpanLines || len(s.Text) > maxSpanBytes:
		return s, fmt.Errorf("%s: a span can have %d lines and %d KiB; cite the lines that matter", c.Path, maxSpanLines, maxSpanBytes>>10)
	}
	return s, nil
}

// locate checks the citation's lines, or finds them.
func (c Citation) locate(file *anchor.File) (Citation, error) {
	from, to, count := quoted(file.Lines, c.Quote)
	switch {
	case c.From == 0 && c.Quote == "":
		c.From, c.To = 1, len(file.Lines)
	case c.Quote != "" && count == 0:
		return c, errors.New("the quote is not in the file; copy it from there")
	case c.From == 0 && count > 1:
		return c, fmt.Errorf("the quote is there %d times; give the lines too", count)
	case c.From == 0:
		c.From, c.To = from, to
	}
	if c.From > c.To || c.To > len(file.Lines) {
		return c, fmt.Errorf("there are no lines %d-%d; the file has %d", c.From, c.To, len(file.Lines))
	}
	if _, _, inside := quoted(file.Lines[c.From-1:c.To], c.Quote); c.Quote != "" && inside == 0 {
		return c, fmt.Errorf("the quote is not in lines %d-%d, but in %d-%d", c.From, c.To, from, to)
	}
	return c, nil
}

// quoted returns the lines of a quote's first place, and how many places it has.
func quoted(lines []string, quote string) (from, to, count int) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	var all strings.Builder
	ends := make([]int, len(lines))
	for i, line := range lines {
		all.WriteString(squeeze(line))
		ends[i] = all.Len()
	}
	quote = squeeze(quote)
	at := strings.Index(all.String(), quote)
	if at < 0 || quote == "" {
		return 0, 0, 0
	}
	from, _ = slices.BinarySearch(ends, at+1)
	to, _ = slices.BinarySearch(ends, at+len(quote))
	return from + 1, to + 1, strings.Count(all.String(), quote)
}

// search leaves out the records, which quote what they are about.
func (m *Memory) search(ctx context.Context, s Search) ([]string, error) {
	matches, err := m.Grep(ctx, s.Pattern, s.In, func(name string) bool { return strings.HasPrefix(name, ProjectFolder+"/") }, maxMatches)
	if err == nil && len(matches) > maxMatches {
		err = fmt.Errorf("it matches over %d lines; narrow it", maxMatches)
	}
	if err != nil {
		return nil, fmt.Errorf("the search for %q: %w", s.Pattern, err)
	}
	return append([]string{}, matches...), nil
}
