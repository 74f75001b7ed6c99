package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/tui/editor"
)

// A history is the earlier inputs.
type history struct {
	// lines has the newest first, and no line twice.
	lines []string
	// back is how many lines back the input is, and draft what it held before.
	back   int
	draft  string
	search *search
}

func (m *model) loadHistory() tea.Cmd {
	return func() tea.Msg {
		lines := m.chat.History()
		return step(func() tea.Cmd {
			m.history.addOlder(lines)
			return nil
		})
	}
}

func (h *history) addOlder(oldestFirst []string) {
	seen := map[string]bool{}
	for _, line := range h.lines {
		seen[line] = true
	}
	for _, line := range slices.Backward(oldestFirst) {
		if !seen[line] {
			h.lines, seen[line] = append(h.lines, line), true
		}
	}
}

// keep makes a line the newest. A draft that the user walked away from is kept too.
func (h *history) keep(line string) {
	for _, line := range []string{h.draft, line} {
		if strings.TrimSpace(line) != "" {
			h.lines = slices.Insert(slices.DeleteFunc(h.lines, func(old string) bool { return old == line }), 0, line)
		}
	}
	h.back, h.draft = 0, ""
}

// showing reports whether the input holds an earlier line as it was.
func (h *history) showing(input *editor.Editor) bool {
	return h.back > 0 && input.Text() == h.lines[h.back-1]
}

// walk puts the line before (-1) or after (1) in the input. After the newest comes the draft.
func (h *history) walk(by int, input *editor.Editor) {
	back := h.back - by
	if back < 0 || back > len(h.lines) {
		return
	}
	if h.back == 0 {
		h.draft = input.Text()
	}
	if h.back = back; back == 0 {
		input.Set(h.draft)
		h.draft = ""
	} else {
		input.Set(h.lines[back-1])
	}
}

func (h *history) startSearch() { h.search = newSearch(slices.Clone(h.lines)) }

func (h *history) pressSearch(msg tea.KeyPressMsg, input *editor.Editor) {
	switch msg.Keystroke() {
	case "enter", "tab":
		if i := h.search.chosen(); i >= 0 {
			h.keep(input.Text())
			input.Set(h.search.texts[i])
		}
		h.search = nil
	case "esc":
		h.search = nil
	case "ctrl+r":
		h.search.menu.press("down")
	default:
		h.search.press(msg)
	}
}
