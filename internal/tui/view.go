package tui

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/tui/editor"
	"tenon/internal/tui/styled"
)

const (
	menuRows = 8
	// The header and the gap below the transcript go when the screen has fewer rows than this.
	roomyHeight = 10
)

// areas are where the last frame put things, from the screen's left margin.
type areas struct {
	feed, window, input image.Rectangle
	// choices has the choice on each row of the window that has one.
	choices map[int]int
}

// View implements tea.Model. The input and a question take the rows they need, and the transcript the rest.
func (m *model) View() tea.View {
	var (
		head, input []string
		w           window
		caret       *tea.Cursor
	)
	if m.height >= roomyHeight {
		head = m.paintAll(line(m.header()))
	}
	if m.question == nil || m.drafting() {
		input, caret = m.input()
	}
	status := m.paintAll(line(m.statusLine()))
	room := m.height - len(head) - len(input) - len(status)
	if m.question != nil {
		w = m.question.window(&m.canvas, room-room/8)
	}
	feed, feedWidth := m.middle(max(0, room-len(w.rows)))
	rows := slices.Concat(head, feed, w.rows)
	m.overlay(rows[len(head):])

	excess := max(0, len(rows)+len(input)+len(status)-m.height)
	area := func(y, width, height int) image.Rectangle { return image.Rect(0, y-excess, width, y-excess+height) }
	m.areas = areas{
		feed:   area(len(head), feedWidth, len(feed)),
		window: area(len(head)+len(feed), m.inner(), len(w.rows)), choices: w.choices,
		input: area(len(rows), m.inner(), len(input)),
	}
	y := len(rows)
	if m.answering() {
		caret, y = w.caret, len(head)+len(feed)
	}
	if caret != nil {
		caret.Y += y
	}
	v := m.view(slices.Concat(rows, input, status), caret)
	v.MouseMode, v.ReportFocus, v.WindowTitle = tea.MouseModeCellMotion, true, m.windowTitle()
	return v
}

// middle paints the transcript with the sidebar beside it, and returns the transcript's width.
func (m *model) middle(height int) (rows []string, width int) {
	var side []styled.Text
	width = m.inner()
	beside := m.sidebar.shown(m.width)
	if beside {
		width -= sidebarWidth
		side = m.sidebar.rows(m.transcript, height)
	}
	gap := 0
	if m.height >= roomyHeight && height > 1 {
		gap = 1
	}
	m.feed.Resize(width, height-gap)
	lines := m.feed.Rows()
	if len(lines) == 0 && !m.working() {
		lines = welcome()
	}
	for y := range height {
		row := m.paint(at(lines, y), width)
		if beside {
			row += m.paint(line(append(styled.Faint.Text(" │ "), at(side, y)...)), sidebarWidth)
		}
		rows = append(rows, row)
	}
	return rows, width
}

// at returns an element of a slice, or the zero value beyond its end.
func at[T any](all []T, i int) (element T) {
	if i < len(all) {
		element = all[i]
	}
	return element
}

// overlay paints a menu over the last of the rows, so that nothing moves for it.
func (m *model) overlay(rows []string) {
	var lines []styled.Line
	switch height := min(menuRows, len(rows)-1); {
	case m.answering():
	case m.history.search != nil:
		lines = m.history.search.rows(m.inner(), height)
	case m.draft.Text() == "?":
		lines = keyHelp(m.inner())
	default:
		lines = m.suggest.menu.rows(m.inner(), height)
	}
	if len(lines) > 0 {
		lines = slices.Insert(lines, 0, line(rule(nil, m.menuPosition(), m.inner())))
		copy(rows[max(0, len(rows)-len(lines)):], m.paintAll(lines...))
	}
}

func (m *model) menuPosition() styled.Text {
	if u := m.suggest.menu; m.suggest.command && len(u.items) > menuRows {
		return styled.Dim.Text(fmt.Sprintf("%d of %d", u.selected+1, len(u.items)))
	}
	return nil
}

// input paints the editor between two rules, and returns the caret's cell in it.
func (m *model) input() ([]string, *tea.Cursor) {
	e, width, prompt := &m.draft, m.inner(), m.inputPrompt()
	if m.history.search != nil {
		e = &m.history.search.query
	}
	v := e.View(width-prompt.Width(), max(1, m.height/3))
	lines := []styled.Line{line(m.activity())}
	for i, row := range v.Rows {
		lines = append(lines, styled.Line{Margin: styled.Spaces(prompt.Width()), Body: styled.Plain.Text(row)})
		if i == 0 && v.Above == 0 {
			lines[1].Margin = prompt
		}
	}
	if !m.drafting() {
		lines[1].Note = styled.Dim.Text(m.placeholder())
	}
	lines = append(lines, line(rule(m.inputLabel(), outOfSight(v), width)))
	if m.height < 5 {
		return m.paintAll(lines[1 : len(lines)-1]...), tea.NewCursor(prompt.Width()+v.X, v.Y)
	}
	return m.paintAll(lines...), tea.NewCursor(prompt.Width()+v.X, 1+v.Y)
}

func (m *model) inputPrompt() styled.Text {
	if m.answering() {
		return styled.Dim.Text("› ")
	}
	return (styled.Accent | styled.Bold).Text("› ")
}

func (m *model) placeholder() string {
	if m.transcript.InTurn() {
		return "Type to steer the work"
	}
	return "Ask, or describe a change"
}

// inputLabel says what is special about the input now.
func (m *model) inputLabel() styled.Text {
	var label string
	switch {
	case m.history.search != nil:
		label = "search earlier inputs"
	case strings.HasPrefix(m.draft.Text(), "!"):
		label = "run in the shell"
	case len(m.images) > 0:
		var names []string
		for _, path := range m.images {
			names = append(names, filepath.Base(path))
		}
		label = "attached: " + strings.Join(names, ", ")
	default:
		return nil
	}
	return styled.Faint.Text("─ ").Add(styled.Accent, label)
}

func outOfSight(v editor.View) styled.Text {
	if v.Above+v.Below == 0 {
		return nil
	}
	return styled.Dim.Text(fmt.Sprintf("row %d of %d", v.Above+v.Y+1, v.Above+len(v.Rows)+v.Below))
}
