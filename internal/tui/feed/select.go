package feed

import (
	"cmp"
	"strings"

	"tenon/internal/tui/styled"
)

// A point is the byte of a row's body under a cell. Its offset is -1 in the margin.
type point struct {
	place
	offset int
}

// A selection holds the glyphs at both of its points.
type selection struct {
	from, to point
	active   bool
}

func (s selection) ordered() (first, last point) {
	if cmp.Or(s.from.compare(s.to.place), s.from.offset-s.to.offset) > 0 {
		return s.to, s.from
	}
	return s.from, s.to
}

// span returns the bytes of a row's body that are selected.
func (s selection) span(p place, body string) (from, to int) {
	first, last := s.ordered()
	if p.compare(first.place) < 0 || p.compare(last.place) > 0 {
		return 0, 0
	}
	if to = len(body); p == last.place && last.offset < 0 {
		to = 0
	} else if p == last.place && last.offset < to {
		to = last.offset + styled.First(body[last.offset:]).Size
	}
	if p == first.place {
		from = min(max(0, first.offset), to)
	}
	return from, to
}

func (s selection) mark(p place, row styled.Line) styled.Line {
	if s.active {
		from, to := s.span(p, row.Body.String())
		row.Body = row.Body.Mark(from, to, styled.Reverse)
	}
	return row
}

func (f *Feed) pointAt(x, y int) point {
	p := f.move(f.top, y)
	row := f.drawing(p.block).row(p.row)
	if x -= row.Margin.Width(); x < 0 {
		return point{p, -1}
	}
	return point{p, styled.Fit(row.Body.String(), x)}
}

// Press takes the mouse's button going down on a cell of the window.
func (f *Feed) Press(x, y int) {
	at := f.pointAt(x, y)
	f.selection = selection{from: at, to: at}
}

// Drag selects up to a cell. Beyond the window's edge it scrolls.
func (f *Feed) Drag(x, y int) {
	if inside := max(0, min(y, f.height-1)); inside != y {
		f.Scroll(y - inside)
		y = inside
	}
	s := &f.selection
	s.to = f.pointAt(x, y)
	s.active = s.active || s.to != s.from
}

// Release takes the button going up for the nth time in a row on one cell, and returns
// the selected text. Without a drag, a click opens or closes a fold, a second selects a
// word, and a third a line.
func (f *Feed) Release(nth int) string {
	switch s := &f.selection; {
	case s.active, f.flip(s.from.place):
	case nth == 2:
		f.selectWord()
	case nth > 2:
		f.selectLine()
	}
	return f.selected()
}

// Deselect ends the selection.
func (f *Feed) Deselect() { f.selection.active = false }

func (f *Feed) selectWord() {
	const separators = " \t\"'`()[]{}<>,;"
	s := &f.selection
	body, at := f.drawing(s.from.block).row(s.from.row).Body.String(), s.from.offset
	if at < 0 || at >= len(body) || strings.IndexByte(separators, body[at]) >= 0 {
		return
	}
	s.from.offset, s.active = strings.LastIndexAny(body[:at], separators)+1, true
	end := at + strings.IndexAny(body[at:]+" ", separators)
	for ; at < end; at += styled.First(body[at:]).Size {
		s.to.offset = at
	}
}

func (f *Feed) selectLine() {
	s, d := &f.selection, f.drawing(f.selection.from.block)
	for d.row(s.from.row).Wrapped {
		s.from.row--
	}
	for d.row(s.to.row + 1).Wrapped {
		s.to.row++
	}
	s.from.offset, s.to.offset, s.active = 0, len(d.row(s.to.row).Body.String()), true
}

// selected returns the selection without margins, and without the breaks that wrapping made.
func (f *Feed) selected() string {
	if !f.selection.active {
		return ""
	}
	var b strings.Builder
	first, last := f.selection.ordered()
	for p := first.place; p.compare(last.place) <= 0 && p.block < f.len(); p = f.move(p, 1) {
		row := f.drawing(p.block).row(p.row)
		body := row.Body.String()
		from, to := f.selection.span(p, body)
		if !row.Wrapped {
			b.WriteByte('\n')
		}
		if to > 0 && (p != first.place || first.offset < 0) {
			b.WriteString(row.Lead)
		}
		b.WriteString(body[from:to])
	}
	return styled.Escape(strings.Trim(b.String(), "\n"))
}
