package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/clip"
	"tenon/internal/transcript"
	"tenon/internal/tui/styled"
)

// focus is whether the terminal's window has the keyboard. Many terminals never say.
type focus int

const (
	focusUnknown focus = iota
	focused
	blurred
)

// longTurn is how long a turn takes before the user may have looked away.
const longTurn = 10 * time.Second

func lastEnd(blocks []*transcript.Block) *transcript.Block {
	for _, b := range slices.Backward(blocks) {
		if b.Kind == transcript.End {
			return b
		}
	}
	return nil
}

// notify calls a user who is not looking. The bell is for tmux, and for terminals that show no notifications.
func (m *model) notify(text string) tea.Cmd {
	if m.focus == focused || m.focus == focusUnknown && (m.since.IsZero() || time.Since(m.since) < longTurn) {
		return nil
	}
	return tea.Batch(tea.Notify("Tenon", styled.Escape(clip.Line(text, 120))), tea.Raw("\a"))
}

// windowTitle tells tabs apart, and shows which of them needs the user.
func (m *model) windowTitle() string {
	title := "tenon"
	if m.transcript.Title != "" {
		title += ": " + clip.Line(m.transcript.Title, 40)
	}
	if m.question != nil {
		title = "[?] " + title
	} else if m.transcript.Live.Busy {
		title = "[…] " + title
	}
	// Some terminals end a title at the byte 0x9c, even inside a character.
	return strings.Map(func(r rune) rune {
		if r == '\t' || strings.IndexByte(string(r), 0x9c) >= 0 {
			return ' '
		}
		return r
	}, styled.Escape(title))
}
