package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/chat"
	"tenon/internal/desktop"
	"tenon/internal/tui/editor"
)

const leaveHint = "ctrl+c again to leave"

// press hands a key to the first part of the screen that wants it.
func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	key, leaving := msg.Keystroke(), m.flash == leaveHint
	m.flash = ""
	m.feed.Deselect()
	switch {
	case key == "ctrl+c" && leaving:
		return tea.Quit
	case key == "ctrl+c":
		return tea.Batch(m.cancel(), m.tell(leaveHint))
	case key == "ctrl+z":
		return tea.Suspend
	case key == "ctrl+l":
		return tea.ClearScreen
	case key == "ctrl+d" && m.draft.Text() == "" && m.field().Text() == "":
		return tea.Quit
	case m.pressView(key):
		return nil
	case m.answering():
		return m.pressQuestion(msg)
	case m.history.search != nil:
		m.history.pressSearch(msg, &m.draft)
		return nil
	}
	if handled, send := m.suggest.press(key, &m.draft); handled && !send {
		return nil
	}
	return m.pressDraft(msg)
}

// field is the editor that has the caret.
func (m *model) field() *editor.Editor {
	if m.answering() {
		return &m.question.reply
	}
	if m.history.search != nil {
		return &m.history.search.query
	}
	return &m.draft
}

// edit types or edits with a key.
func edit(e *editor.Editor, msg tea.KeyPressMsg) {
	if msg.Text != "" {
		e.Type(msg.Text)
	} else {
		e.Press(msg.Keystroke())
	}
}

// typed follows each key and paste.
func (m *model) typed() tea.Cmd {
	// A line that was only recalled gets no menu, which would take the arrow keys.
	m.suggest.update(&m.draft, m.history.showing(&m.draft))
	return tea.Batch(m.loadFiles(), m.holdQuestion())
}

// cancel stops the nearest thing that can be stopped.
func (m *model) cancel() tea.Cmd {
	switch {
	case m.history.search != nil:
		m.history.search = nil
	case m.working():
		return m.interrupt()
	default:
		m.history.keep(m.draft.Text())
		m.draft.Set("")
		m.images = nil
	}
	return nil
}

func (m *model) pressView(key string) bool {
	page := max(1, m.areas.feed.Dy()-2)
	if m.question != nil && m.question.scrolls() {
		page = max(1, m.question.height-1)
	}
	switch key {
	case "pgup":
		m.scroll(-page)
	case "pgdown":
		m.scroll(page)
	case "shift+up":
		m.scroll(-1)
	case "shift+down":
		m.scroll(1)
	case "ctrl+home":
		m.feed.Show(0)
	case "ctrl+end":
		m.feed.Follow()
	case "ctrl+o":
		m.feed.FlipAll()
	case "ctrl+t":
		m.sidebar.flipped = !m.sidebar.flipped
	default:
		return false
	}
	return true
}

func (m *model) scroll(rows int) {
	if m.question != nil && m.question.scrolls() {
		m.question.top += rows
	} else {
		m.feed.Scroll(rows)
	}
}

func (m *model) pressDraft(msg tea.KeyPressMsg) tea.Cmd {
	switch key := msg.Keystroke(); key {
	case "enter":
		return m.enter()
	case "ctrl+j", "shift+enter", "alt+enter", "ctrl+enter":
		m.draft.Paste("\n")
	case "esc":
		if m.working() {
			return m.interrupt()
		}
		m.feed.Follow()
	case "tab":
		if m.question != nil && m.question.ready {
			m.question.focused = true
		}
	case "shift+tab":
		return m.request(m.chat.CycleMode)
	case "up", "ctrl+p":
		m.moveUpOrDown(-1)
	case "down", "ctrl+n":
		m.moveUpOrDown(1)
	case "ctrl+r":
		m.history.startSearch()
	case "ctrl+g":
		return m.editOutside()
	case "ctrl+v", "alt+v":
		return m.pastePicture
	default:
		if key == "backspace" && m.draft.Before() == "" && len(m.images) > 0 {
			m.images = m.images[:len(m.images)-1]
		}
		edit(&m.draft, msg)
	}
	return nil
}

func (m *model) moveUpOrDown(by int) {
	if !m.draft.Move(by) && m.question == nil {
		m.history.walk(by, &m.draft)
	}
}

func (m *model) enter() tea.Cmd {
	text := m.draft.Text()
	if strings.TrimSpace(text) == "" && len(m.images) == 0 {
		m.feed.Follow()
		return nil
	}
	m.draft.Set("")
	return m.send(text)
}

func (m *model) paste(text string) {
	if pictures := desktop.Pictures(text); len(pictures) > 0 && m.field() == &m.draft && chat.IsMessage(m.draft.Text()) {
		m.images = append(m.images, pictures...)
		return
	}
	if m.field().Paste(text); m.answering() {
		m.question.followReply()
	}
}
