package editor

import (
	"sort"
	"strings"

	"tenon/internal/tui/styled"
)

// A layout is a text broken into rows.
type layout struct {
	text  string
	width int
	rows  []row
	// top is the first row in view.
	top int
	// goal is the column that moves up and down aim for, while the caret stays at goalAt.
	goal   int
	goalAt state
}

type row struct{ from, to int }

// A View is the part of the text that is in sight.
type View struct {
	Rows []string
	// X and Y are the caret's cell.
	X, Y int
	// Above and Below count the rows out of sight.
	Above, Below int
}

// View wraps the text at width cells, and returns at most height rows around the caret.
func (e *Editor) View(width, height int) View {
	l := &e.layout
	l.update(e.text, max(1, width-1)) // the caret needs a cell after the text
	y := l.rowOf(e.caret)
	height = max(1, min(height, len(l.rows)))
	l.top = min(max(l.top, y-height+1), y, len(l.rows)-height)
	v := View{X: min(e.column(y), l.width), Y: y - l.top, Above: l.top, Below: len(l.rows) - l.top - height}
	for _, r := range l.rows[l.top : l.top+height] {
		v.Rows = append(v.Rows, e.text[r.from:r.to])
	}
	return v
}

// Move takes the caret up or down by rows of the last View, and reports whether there was such a row.
func (e *Editor) Move(rows int) bool {
	l := &e.layout
	l.update(e.text, max(1, l.width))
	y := l.rowOf(e.caret)
	if y+rows < 0 || y+rows >= len(l.rows) {
		return false
	}
	if l.goalAt != e.state {
		l.goal = e.column(y)
	}
	e.Place(l.goal, y+rows-l.top)
	l.goalAt = e.state
	return true
}

// Place puts the caret as near as it can be to a cell of the last View.
func (e *Editor) Place(x, y int) {
	l := &e.layout
	l.update(e.text, max(1, l.width))
	y = max(0, min(l.top+y, len(l.rows)-1))
	r := l.rows[y]
	text := e.text[r.from:r.to]
	if y+1 < len(l.rows) && l.rows[y+1].from == r.to { // its end is the next row's start
		x = min(x, styled.Width(text)-1)
	}
	e.caret, e.typing = r.from+styled.Fit(text, x), false
}

func (e *Editor) column(y int) int { return styled.Width(e.text[e.layout.rows[y].from:e.caret]) }

func (l *layout) rowOf(offset int) int {
	return sort.Search(len(l.rows), func(i int) bool { return l.rows[i].from > offset }) - 1
}

func (l *layout) update(text string, width int) {
	if l.rows != nil && text == l.text && width == l.width {
		return
	}
	l.text, l.width, l.rows = text, width, l.rows[:0]
	at := 0
	for line := range strings.SplitSeq(text, "\n") {
		for more := true; more; more = line != "" {
			size := styled.Break(line, width)
			l.rows = append(l.rows, row{at, at + size})
			line, at = line[size:], at+size
		}
		at++
	}
}
