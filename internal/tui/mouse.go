package tui

import (
	"image"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	wheelRows   = 3
	doubleClick = 400 * time.Millisecond
)

// A pointer is the mouse's last press.
type pointer struct {
	at   image.Point
	when time.Time
	// clicks counts the presses in a row on that cell.
	clicks int
	// selecting is set while a press in the transcript is held.
	selecting bool
}

func (m *model) point(msg tea.MouseMsg) tea.Cmd {
	mouse := msg.Mouse()
	cell := image.Pt(max(0, mouse.X-1), mouse.Y)
	switch msg.(type) {
	case tea.MouseWheelMsg:
		rows := map[tea.MouseButton]int{tea.MouseWheelUp: -wheelRows, tea.MouseWheelDown: wheelRows}[mouse.Button]
		if cell.In(m.areas.feed) {
			m.feed.Scroll(rows)
		} else {
			m.scroll(rows)
		}
	case tea.MouseClickMsg:
		if mouse.Button == tea.MouseLeft {
			return m.click(cell)
		}
	case tea.MouseMotionMsg:
		if m.pointer.selecting {
			m.feed.Drag(cell.X, cell.Y-m.areas.feed.Min.Y)
		}
	case tea.MouseReleaseMsg:
		if m.pointer.selecting {
			m.pointer.selecting = false
			return m.copy(m.feed.Release(m.pointer.clicks))
		}
	}
	return nil
}

func (m *model) click(cell image.Point) tea.Cmd {
	clicks := 1
	if last := m.pointer; cell == last.at && time.Since(last.when) < doubleClick {
		clicks += last.clicks
	}
	m.pointer = pointer{cell, time.Now(), clicks, cell.In(m.areas.feed)}
	m.feed.Deselect()
	switch q := m.question; {
	case m.pointer.selecting:
		m.feed.Press(cell.X, cell.Y-m.areas.feed.Min.Y)
	case cell.In(m.areas.input):
		m.draft.Place(cell.X-m.inputPrompt().Width(), cell.Y-m.areas.input.Min.Y-1)
		if q != nil {
			q.focused = false
		}
		return m.typed()
	case cell.In(m.areas.window) && q != nil && q.ready:
		// One click only selects, as it may be meant to raise the terminal's window.
		choice, ok := m.areas.choices[cell.Y-m.areas.window.Min.Y]
		if q.focused = true; ok && clicks > 1 && choice == q.selected {
			return m.answer()
		} else if ok {
			q.selected = choice
		}
	}
	return nil
}
