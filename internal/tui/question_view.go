package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/transcript"
	"tenon/internal/tui/markdown"
	"tenon/internal/tui/styled"
	"tenon/internal/tui/syntax"
)

// subject lays out all of what is asked about.
func (q *question) subject(width int) (rows []styled.Line) {
	switch {
	case q.Tool == "ask":
		return new(markdown.Document).Rows(q.Title, width)
	case q.Diff != "":
		diff := syntax.ParseDiff(q.Diff)
		return diff.Rows(diff.Len(), true, 0, width)
	}
	// Nothing is dimmed as a comment here, since a lexer can be fooled.
	for text := range strings.SplitSeq(q.Title, "\n") {
		rows = append(rows, styled.Line{Margin: styled.Spaces(2), Body: styled.Bold.Text(text)}.Wrap(styled.Dim.Text("↳ "), width)...)
	}
	return rows
}

func (q *question) scrolls() bool { return q.height < len(q.body) }

// A window is a question, painted.
type window struct {
	rows []string
	// choices has the choice that is on each row that has one.
	choices map[int]int
	caret   *tea.Cursor
}

// window fits the question in height rows, if the choices leave a row for the subject.
func (q *question) window(c *canvas, height int) window {
	width := max(1, c.inner()-4)
	if q.width != width {
		q.width, q.body = width, q.subject(width)
	}
	var choices []styled.Line
	var owners []int
	for i := range q.choices {
		for _, row := range q.choiceRows(i, width) {
			choices, owners = append(choices, row), append(owners, i)
		}
	}
	lines := q.above(height - 2 - len(choices))
	w := window{choices: map[int]int{}}
	for i, owner := range owners {
		w.choices[1+len(lines)+i] = owner
	}
	lines = append(lines, choices...)
	if last := lines[len(lines)-1]; q.focused && q.choices[len(q.choices)-1].Open() && (q.selected == len(q.choices)-1 || q.reply.Text() != "") {
		w.caret = tea.NewCursor(2+last.Margin.Width()+q.reply.View(width-last.Margin.Width(), 1).X, len(lines))
	}
	w.rows = q.frame(c, lines)
	return w
}

// above returns what comes before the choices: the part of the subject that is in sight, and the reason.
func (q *question) above(height int) []styled.Line {
	var reason []styled.Line
	if q.Reason != "" {
		reason = styled.Paragraphs(nil, q.Reason, styled.Dim, q.width)
	}
	reason = append(reason, styled.Line{})
	reason = reason[:max(0, min(len(reason), 4, height-2))]
	if q.height = len(q.body); q.height <= height-len(reason) {
		if q.Reason != "" && q.height < height-len(reason) {
			reason = slices.Insert(reason, 0, styled.Line{})
		}
		return slices.Concat(q.body, reason)
	}
	q.height = min(len(q.body), max(1, height-len(reason)-1))
	q.top = max(0, min(q.top, len(q.body)-q.height))
	position := fmt.Sprintf("lines %d-%d of %d · pgup, pgdn", q.top+1, q.top+q.height, len(q.body))
	return slices.Concat(q.body[q.top:q.top+q.height], []styled.Line{line(rule(nil, styled.Warn.Text(position), q.width))}, reason)
}

func (q *question) choiceRows(i, width int) []styled.Line {
	c, pointer, style := q.choices[i], "  ", styled.Plain
	if !q.focused {
		style = styled.Dim
	} else if i == q.selected {
		pointer, style = "❯ ", styled.Accent|styled.Bold
	}
	row := styled.Line{Margin: styled.Accent.Text(pointer).Add(styled.Dim, fmt.Sprintf("%d ", i+1))}
	if !c.Open() {
		row.Body = style.Text(styled.Head(c.Label, 3*width))
		return row.Wrap(nil, width)
	}
	if c.Label != "" {
		row.Margin = row.Margin.Add(style, c.Label).Add(styled.Plain, "  ")
	}
	if row.Body = (styled.Dim | styled.Italic).Text(c.Cue); q.reply.Text() != "" {
		row.Body = styled.Plain.Text(q.reply.View(width-row.Margin.Width(), 1).Rows[0])
	}
	return []styled.Line{row}
}

func (q *question) frame(c *canvas, lines []styled.Line) []string {
	border, width := styled.Faint, c.inner()
	if q.focused {
		border = styled.Accent
	}
	edge := func(left styled.Text, corner string) string {
		left = left.Head(width - 1)
		return c.paint(line(left.Add(border, strings.Repeat("─", max(0, width-1-left.Width()))+corner)), width)
	}
	rows := []string{edge(border.Text("╭─ ").Add(styled.Bold, transcript.Heading(q.Question)+" "), "╮")}
	left, right := c.paint(line(border.Text("│ ")), 2), c.paint(line(border.Text(" │")), 2)
	for _, l := range lines {
		if width < 5 {
			rows = append(rows, c.paint(l, width))
		} else {
			rows = append(rows, left+c.paint(l, width-4)+right)
		}
	}
	return append(rows, edge(border.Text("╰"), "╯"))
}
