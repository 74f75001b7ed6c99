package textfile

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// A Tier says how much a match overlooks. Each includes those before it.
type Tier int

const (
	// Exact lets LF match CRLF, and U+FFFD a byte that is not UTF-8.
	Exact Tier = iota
	// Typography overlooks look-alike quotes, dashes and spaces, and trailing blanks.
	Typography
	// Indentation overlooks leading blanks, and matches only whole lines.
	Indentation
)

// A span is a range of bytes.
type span struct{ start, end int }

// A query looks for a model's quotation.
type query struct {
	old        string
	loosest    Tier
	wholeLines bool
	// all asks for every match that does not overlap an earlier one. Otherwise
	// overlaps count, and the search ends after maxListed matches.
	all bool
}

const maxListed = 8

// find returns the matches in text of the strictest tier that has any.
func (q query) find(text string) ([]span, Tier) {
	if strings.TrimSpace(q.old) == "" {
		q.loosest = Exact // nothing would be left to look for
	}
	for tier := Exact; tier <= q.loosest; tier++ {
		if spans := q.findAt(tier, text); len(spans) > 0 {
			return spans, tier
		}
	}
	return nil, Exact
}

func (q query) findAt(tier Tier, text string) (spans []span) {
	v := fold(text, tier)
	// Whole lines are found by the line ends around them, which are not part of the span.
	old, before, after := q.old, 0, 0
	if q.wholeLines || tier == Indentation {
		before = 1
		if !strings.HasSuffix(old, "\n") {
			old, after = old+"\r\n", 1 // a bare LF would claim a final CR
		}
	}
	needle := fold(old, tier).text[1-before:]
	for from := 1; q.all || len(spans) < maxListed; {
		i := strings.Index(v.text[from-before:], needle)
		if i < 0 {
			break
		}
		start, end := from+i, from-before+i+len(needle)-after
		s := span{v.source(start, before == 0), v.source(end, after == 1)}
		if from = start + 1; tier == Indentation && !sameNesting(splitLines(q.old), splitLines(text[s.start:s.end])) {
			continue
		}
		spans = append(spans, s)
		if q.all {
			from = end + after
		}
	}
	return spans
}

// A view is a text without the differences that a tier overlooks. It starts with
// an added LF, so that every line follows one.
type view struct {
	text   string
	shifts []shift
}

// A shift is a range of a view that stands for other bytes, which end at sourceEnd.
// The range is empty where bytes were dropped.
type shift struct {
	span
	sourceEnd int
}

// source maps an offset in the view to the original text. If bytes were dropped
// there, pastDropped chooses their far side.
func (v view) source(offset int, pastDropped bool) int {
	next := sort.Search(len(v.shifts), func(i int) bool {
		if pastDropped {
			return v.shifts[i].end > offset
		}
		return v.shifts[i].start >= offset
	})
	last := v.shifts[next-1]
	return last.sourceEnd + offset - last.end
}

func fold(text string, tier Tier) view {
	f := folder{tier: tier}
	f.out.Grow(len(text) + 1)
	f.put("", "\n")
	if tier == Exact && !strings.Contains(text, "\r") {
		f.characters(text)
	} else {
		for s := range strings.Lines(text) {
			f.line(parseLine(s))
		}
	}
	return view{f.out.String(), f.shifts}
}

// A folder builds a view.
type folder struct {
	tier     Tier
	out      strings.Builder
	shifts   []shift
	consumed int
}

func (f *folder) line(l line) {
	f.blanks(l.indent, f.tier >= Indentation)
	f.characters(l.body)
	// Blanks at the end of a quotation may be from the middle of a line.
	f.blanks(l.trail, f.tier >= Typography && l.end != "")
	if l.end != "" {
		f.put(l.end, "\n")
	}
}

func (f *folder) blanks(s string, drop bool) {
	if drop {
		f.put(s, "")
	} else {
		f.characters(s)
	}
}

func (f *folder) characters(s string) {
	if isASCII(s) || f.tier == Exact && utf8.ValidString(s) {
		f.put(s, s)
		return
	}
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if f.tier >= Typography {
			r = lookAlike(r)
		}
		f.put(s[:size], string(r))
		s = s[size:]
	}
}

// put writes folded to the view in the place of source.
func (f *folder) put(source, folded string) {
	start := f.out.Len()
	f.out.WriteString(folded)
	f.consumed += len(source)
	if len(source) != len(folded) {
		f.shifts = append(f.shifts, shift{span{start, f.out.Len()}, f.consumed})
	}
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
