package styled

import (
	"slices"
	"strings"
)

// A Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Text is spans that follow each other on a row.
type Text []Span

// Text returns s in this style.
func (style Style) Text(s string) Text { return Text{{s, style}} }

// Spaces returns n blank cells.
func Spaces(n int) Text { return Plain.Text(strings.Repeat(" ", max(0, n))) }

// Add returns t with s after it.
func (t Text) Add(style Style, s string) Text { return append(slices.Clip(t), Span{s, style}) }

// Width returns the cells that t takes.
func (t Text) Width() (cells int) {
	for _, span := range t {
		cells += Width(span.Text)
	}
	return cells
}

// String returns t without its styles.
func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Text
	}
	var b strings.Builder
	for _, span := range t {
		b.WriteString(span.Text)
	}
	return b.String()
}

// Over returns t on top of a style, which gives what the spans leave open.
func (t Text) Over(base Style) Text {
	t = slices.Clone(t)
	for i := range t {
		t[i].Style = base.With(t[i].Style)
	}
	return t
}

// Cut splits t after n bytes.
func (t Text) Cut(n int) (before, after Text) {
	return slices.Clone(t).take(n)
}

// take is Cut for a text that may be changed.
func (t Text) take(n int) (before, after Text) {
	for i, span := range t {
		if n < len(span.Text) {
			t[i].Text = span.Text[n:]
			return t[:i].Add(span.Style, span.Text[:n]), t[i:]
		}
		n -= len(span.Text)
	}
	return t, nil
}

// Head shortens t to width cells by leaving out its end.
func (t Text) Head(width int) Text {
	s := t.String()
	if Fit(s, width) == len(s) {
		return t
	}
	head, _ := t.Cut(Fit(s, width-1))
	return head.Add(Dim, "…")
}

// Mark returns t with a style added to the bytes from one offset to another.
func (t Text) Mark(from, to int, style Style) Text {
	head, after := t.Cut(to)
	before, marked := head.Cut(from)
	marked = slices.Clone(marked)
	for i := range marked {
		marked[i].Style = marked[i].Style.With(style)
	}
	return slices.Concat(before, marked, after)
}

// Spread puts left and right at the ends of width cells. If room is short, left gives way.
func Spread(left, right Text, width int) Text {
	room := width - right.Width()
	left = left.Head(room - min(1, len(right)))
	return slices.Concat(left, Spaces(room-left.Width()), right)
}

// A Line is a row that knows which part of it is content, so that this can be copied.
type Line struct {
	// Margin and Note stand before and after the Body, and are decoration.
	Margin, Body, Note Text
	// Lead is the source text that the margin stands for, such as a list's dash.
	Lead string
	// Wrapped says that the Body goes on from the row above.
	Wrapped bool
	// Fill is the background of the whole row.
	Fill Style
}

// Text returns all that the row shows.
func (l Line) Text() Text { return slices.Concat(l.Margin, l.Body, l.Note) }

// Wrap breaks l into rows of width cells. Those after the first have the margin hang, or
// blanks if that is nil. The note goes on the last row, if there is room.
func (l Line) Wrap(hang Text, width int) (rows []Line) {
	margin := l.Margin.Width()
	if hang == nil {
		hang = Spaces(margin)
	}
	room := max(1, width-margin)
	row := Line{Margin: l.Margin, Lead: l.Lead, Fill: l.Fill}
	for s, rest := l.Body.String(), slices.Clone(l.Body); ; {
		size := Break(s, room)
		row.Body, rest = rest.take(size)
		if s = s[size:]; s == "" {
			break
		}
		rows = append(rows, row)
		row = Line{Margin: hang, Wrapped: true, Fill: l.Fill}
	}
	if l.Note != nil && row.Body.Width()+l.Note.Width() <= room {
		row.Note = l.Note
	}
	return append(rows, row)
}

// Lines splits a text at its line breaks, and leaves out the last of them.
func Lines(s string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(s, "\r\n", "\n"), "\n"), "\n")
}

// Paragraphs wraps a text of several lines, of which only the first has the margin.
func Paragraphs(margin Text, s string, style Style, width int) (rows []Line) {
	for _, line := range Lines(s) {
		rows = append(rows, Line{Margin: margin, Body: style.Text(line)}.Wrap(nil, width)...)
		margin = Spaces(margin.Width())
	}
	return rows
}
