package feed

import (
	"strings"

	"tenon/internal/tui/styled"
)

// Resize sets the window's size. The words at its top stay there.
func (f *Feed) Resize(width, height int) {
	if f.height = height; width == f.width {
		return
	}
	if f.selection = (selection{}); !f.held {
		f.width = width
		return
	}
	if f.reading == 0 {
		d := f.drawing(f.top.block)
		for i := range f.top.row {
			f.reading += letters(d.row(i))
		}
	}
	f.width = width
	if d := f.drawing(f.top.block); f.reading > 0 {
		f.top.row = 0
		for left := f.reading; f.top.row < d.len()-1 && letters(d.row(f.top.row)) <= left; f.top.row++ {
			left -= letters(d.row(f.top.row))
		}
	}
}

// letters measures a row in a way that wrapping does not change the sum of.
func letters(row styled.Line) int {
	text := row.Body.String()
	return len(text) - strings.Count(text, " ")
}

// Scroll moves the window down by a number of rows, or up. At the end it follows again.
func (f *Feed) Scroll(rows int) {
	f.settle()
	f.hold(f.move(f.top, rows))
}

// Show moves the window to the start of a block, or as near as fills it.
func (f *Feed) Show(block int) { f.hold(place{block, 0}) }

// Follow moves the window to the end, and keeps it there.
func (f *Feed) Follow() { f.held = false }

// Following reports whether the end is in sight.
func (f *Feed) Following() bool { return !f.held }

func (f *Feed) hold(top place) {
	f.top, f.held, f.reading = top, true, 0
	f.settle()
}

// settle puts top on a row that exists, and no further down than fills the window.
func (f *Feed) settle() {
	end := f.move(place{f.len(), 0}, -f.height)
	if f.held {
		f.top.row = max(0, min(f.top.row, f.drawing(f.top.block).len()-1))
	}
	if !f.held || f.top.compare(end) >= 0 {
		f.top, f.held = end, false
	}
}

// move returns the place some rows from p. After the last row comes one more place.
func (f *Feed) move(p place, rows int) place {
	for p.row += rows; p.row < 0; p.row += f.drawing(p.block).len() {
		if p.block--; p.block < 0 {
			return place{}
		}
	}
	for ; p.block < f.len(); p.block++ {
		n := f.drawing(p.block).len()
		if p.row < n {
			return p
		}
		p.row -= n
	}
	return place{f.len(), 0}
}

// FlipAll opens every folded block, or closes them again.
func (f *Feed) FlipAll() {
	f.allOpen, f.selection, f.reading = !f.allOpen, selection{}, 0
	clear(f.flipped)
}

// flip opens or closes the block at p if that is its first row or says what is left out.
// The block's first row stays in sight.
func (f *Feed) flip(p place) bool {
	d := f.drawing(p.block)
	if row := d.row(p.row); !d.folds || p.row != d.gap && (row.Body != nil || row.Note == nil) {
		return false
	}
	f.flipped[p.block] = !f.flipped[p.block]
	if start := (place{p.block, 0}); !f.held || start.compare(f.top) < 0 {
		f.hold(start)
	}
	return true
}
