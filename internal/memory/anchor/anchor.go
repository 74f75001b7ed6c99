// Package anchor finds a span of text again after its file has changed around it. It goes
// by content alone, so rebases and squashes do not matter.
package anchor

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

const (
	// reach is how many lines on each side are a span's context.
	reach = 4
	// telling is the length from which a text does not turn up anew by chance.
	telling = 120
	// sampled is how many of a file's lines stand for it.
	sampled = 16
)

// An Anchor is what is kept of a span.
type Anchor struct {
	// Text has the span's lines, less the indent that they share.
	Text Lines `yaml:"text" json:"text"`
	// Around has short hashes of the lines before and after, the nearest first, with a | between the two.
	Around string `yaml:"around" json:"-"`
	// Sample has the lowest hashes of the whole file's lines, by which that is known under another name.
	Sample string `yaml:"sample" json:"-"`
	// Twins counts the other places in the file that had the same text, and Rival is the
	// best fit to Around among them.
	Twins int `yaml:"twins,omitempty" json:"-"`
	Rival int `yaml:"rival,omitempty" json:"-"`
}

// Lines is a text that YAML holds as a list of its lines, which keeps its spacing safe.
type Lines string

// MarshalYAML implements the YAML library's interface.
func (l Lines) MarshalYAML() (any, error) {
	return strings.Split(strings.TrimSuffix(string(l), "\n"), "\n"), nil
}

// UnmarshalYAML implements the YAML library's interface.
func (l *Lines) UnmarshalYAML(decode func(any) error) error {
	var lines []string
	err := decode(&lines)
	*l = Lines(strings.Join(lines, "\n") + "\n")
	return err
}

// A File is a text as lines.
type File struct {
	Lines []string
	// bare has the lines without the space at their ends.
	bare []string
	// sorted keeps the result of hashes.
	sorted []string
}

// NewFile takes any line ends.
func NewFile(text string) *File {
	f := &File{}
	for line := range strings.Lines(text) {
		f.Lines, f.bare = append(f.Lines, strings.TrimRight(line, " \t\r\n")), append(f.bare, strings.TrimSpace(line))
	}
	return f
}

// Cite returns the anchor of some lines, counted from 1, and their range without the blank
// ones at its ends. That range is empty if all are blank.
func (f *File) Cite(from, to int) (a Anchor, first, last int) {
	for from <= to && f.bare[from-1] == "" {
		from++
	}
	for to >= from && f.bare[to-1] == "" {
		to--
	}
	if from > to {
		return a, from, to
	}
	lines := f.Lines[from-1 : to]
	before, after := f.around(from-1, len(lines))
	a = Anchor{Text: Lines(dedent(lines)), Around: strings.Join(before, " ") + "|" + strings.Join(after, " ")}
	hashes := f.hashes()
	a.Sample = strings.Join(hashes[:min(len(hashes), sampled)], " ")
	for _, at := range f.places(NewFile(string(a.Text))) {
		if at != from-1 {
			a.Twins, a.Rival = a.Twins+1, max(a.Rival, a.fit(f, at, len(lines)))
		}
	}
	return a, from, to
}

// Find returns the lines at which the span is now. Where the same text is elsewhere too, or is
// so short that it could be, the lines around it must bear it out.
func (a Anchor) Find(f *File, hint int) (first, last int, ok bool) {
	at, size, fit, places := a.best(f, hint)
	switch {
	case places == 0:
	case a.Twins > 0: // if none is gone, neither is this one
		ok = fit > a.Rival || places == a.Twins+1 && fit == a.Rival
	default:
		ok = fit > 0 || len(a.Text) >= telling || a.Around == "|" || at+1 == hint
	}
	return at + 1, at + size, ok
}

// Kinship estimates the share of their lines that a file and the span's own have in common.
func (a Anchor) Kinship(f *File) float64 {
	ours, theirs := strings.Fields(a.Sample), f.hashes()
	if len(ours) == sampled { // only as far as the sample reaches
		end, _ := slices.BinarySearch(theirs, ours[sampled-1]+"+")
		theirs = theirs[:end]
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ours, theirs))))
	return 2 * float64(len(ours)+len(theirs)-len(all)) / float64(max(1, len(ours)+len(theirs)))
}

// hashes returns those of the lines that say something, sorted.
func (f *File) hashes() []string {
	if f.sorted == nil {
		for _, line := range f.bare {
			if says(line) {
				f.sorted = append(f.sorted, hash(line))
			}
		}
		slices.Sort(f.sorted)
		f.sorted = slices.Compact(f.sorted)
	}
	return f.sorted
}

// says is false for a lone brace, which is beside everything.
func says(line string) bool { return strings.Trim(line, "{}()[];,/*# ") != "" }

// best returns the place whose context fits best or, among equals, that is nearest to the line hint.
func (a Anchor) best(f *File, hint int) (at, size, fit, places int) {
	span := NewFile(string(a.Text))
	size, fit = len(span.Lines), -1
	distance := func(at int) int { return max(at+1-hint, hint-at-1) }
	for _, place := range f.places(span) {
		places++
		if own := a.fit(f, place, size); own > fit || own == fit && distance(place) < distance(at) {
			at, fit = place, own
		}
	}
	return at, size, fit, places
}

// Shares reports whether two spans have a line in common that is too long to be there by chance.
func (a Anchor) Shares(b Anchor) bool {
	const long = 20
	theirs := NewFile(string(b.Text)).bare
	return a.Text == b.Text || slices.ContainsFunc(NewFile(string(a.Text)).bare, func(line string) bool { return len(line) >= long && slices.Contains(theirs, line) })
}

// Changed returns the place that is most like the span, with what it holds now, or "" if none is like it.
func (a Anchor) Changed(f *File) (first int, text string) {
	span, votes := NewFile(string(a.Text)), map[int]int{}
	before, after, _ := strings.Cut(a.Around, "|")
	for i, line := range f.bare {
		for j, own := range span.bare {
			if line == own {
				votes[i-j] += len(line)
			}
		}
		if line != "" && strings.HasPrefix(before, hash(line)) {
			votes[f.nextWords(i, 1)] += len(line)
		} else if line != "" && strings.HasPrefix(after, hash(line)) {
			votes[f.nextWords(i, -1)+1-len(span.bare)] += len(line)
		}
	}
	const least = 8 // more than a few braces
	best := least
	for at := range f.bare {
		if votes[at] > best {
			first, best = at+1, votes[at]
		}
	}
	if first == 0 {
		return 0, ""
	}
	return first, dedent(f.Lines[first-1 : min(len(f.Lines), first-1+len(span.Lines))])
}

// nextWords returns the index of the nearest line after i, or before it, that is not blank.
func (f *File) nextWords(i, step int) int {
	for i += step; i >= 0 && i < len(f.bare) && f.bare[i] == ""; {
		i += step
	}
	return i
}

// places returns the indexes at which a file has a span's lines, nested in the same way.
func (f *File) places(span *File) (at []int) {
	n, nested := len(span.bare), nesting(span.Lines)
	for i := 0; n > 0 && i+n <= len(f.bare); i++ {
		if f.bare[i] == span.bare[0] && slices.Equal(f.bare[i:i+n], span.bare) && slices.Equal(nesting(f.Lines[i:i+n]), nested) {
			at = append(at, i)
		}
	}
	return at
}

// nesting ranks the indents of some lines. A re-indent keeps the ranks, and moving one line
// in or out of a block does not.
func nesting(lines []string) []int {
	const tab = "        "
	var widths []int
	for _, line := range lines {
		if line != "" {
			widths = append(widths, len(strings.ReplaceAll(indent(line), "\t", tab)))
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(widths)))
	for i, width := range widths {
		widths[i], _ = slices.BinarySearch(distinct, width)
	}
	return widths
}

func indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// dedent leaves alone an indent that mixes tabs and spaces, whose width depends on all of it.
func dedent(lines []string) string {
	shared := indent(lines[0])
	for _, line := range lines {
		for line != "" && !strings.HasPrefix(line, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimPrefix(line, shared) + "\n")
	}
	return text.String()
}

func hash(line string) string { return fmt.Sprintf("%06x", crc32.ChecksumIEEE([]byte(line))>>8) }

// around hashes the nearest lines that say something.
func (f *File) around(at, size int) (before, after []string) {
	collect := func(i, step int) (hashes []string) {
		for ; i >= 0 && i < len(f.bare) && len(hashes) < reach; i += step {
			if says(f.bare[i]) {
				hashes = append(hashes, hash(f.bare[i]))
			}
		}
		return hashes
	}
	return collect(at-1, -1), collect(at+size, 1)
}

// fit counts the lines of the context that are around a place.
func (a Anchor) fit(f *File, at, size int) (n int) {
	wasBefore, wasAfter, _ := strings.Cut(a.Around, "|")
	before, after := f.around(at, size)
	for side, now := range [][]string{before, after} {
		for line := range strings.FieldsSeq([]string{wasBefore, wasAfter}[side]) {
			if slices.Contains(now, line) {
				n++
			}
		}
	}
	return n
}
