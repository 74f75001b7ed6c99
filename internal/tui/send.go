package tui

import (
	"context"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"tenon/internal/chat"
	"tenon/internal/clip"
	"tenon/internal/transcript"
	"tenon/internal/tui/styled"
)

// inOrder does work outside the loop, in its place in the queue.
func (m *model) inOrder(mayBeSlow bool, work func() step) tea.Cmd {
	var next step
	run := m.requests.Add(mayBeSlow, func() { next = work() })
	return func() tea.Msg {
		run()
		return next
	}
}

// request asks something of the back end that has no result but an error.
func (m *model) request(ask func(context.Context) error) tea.Cmd {
	return m.inOrder(false, func() step { return m.report(ask(m.ctx)) })
}

func (m *model) report(err error) step {
	return func() tea.Cmd {
		if err != nil {
			m.warn(err)
		}
		return nil
	}
}

// interrupt does not wait for the requests before it, since it may be meant for one of them.
func (m *model) interrupt() tea.Cmd {
	return func() tea.Msg { return m.report(m.chat.Interrupt(m.ctx)) }
}

func (m *model) send(line string) tea.Cmd {
	var images []string
	if chat.IsMessage(line) {
		images, m.images = m.images, nil
	}
	m.pending++
	m.history.keep(line)
	m.feed.Follow()
	return m.inOrder(!chat.IsMessage(line), func() step {
		m.chat.Remember(line)
		outcome, err := m.chat.Submit(m.ctx, line, images)
		return func() tea.Cmd {
			if m.pending--; err != nil {
				m.giveBack(line, images)
				return m.report(err)()
			}
			return m.show(line, outcome)
		}
	})
}

// giveBack returns what was not sent to the input, before whatever was typed since.
func (m *model) giveBack(line string, images []string) {
	if m.draft.Text() != "" {
		line += "\n" + m.draft.Text()
	}
	m.draft.Set(line)
	m.images = append(images, m.images...)
}

func (m *model) show(line string, o chat.Outcome) (cmd tea.Cmd) {
	if o.Leave {
		m.farewell = &o.Text
		return tea.Quit
	}
	if o.Text != "" {
		m.replies = append(m.replies, transcript.Block{Kind: transcript.Local, Detail: line, Text: o.Text, Diff: o.Diff})
		m.sayReplies()
	}
	if o.Theme != "" {
		m.choose(o.Theme)
		cmd = tea.RequestBackgroundColor
	}
	return tea.Batch(cmd, m.copy(styled.Escape(o.Copy)))
}

func (m *model) copy(text string) tea.Cmd {
	if text == "" {
		return nil
	}
	return tea.Batch(tea.SetClipboard(text), m.tell("copied "+clip.Count(utf8.RuneCountInString(text), "character")), func() tea.Msg {
		m.env.Copy(m.ctx, text)
		return nil
	})
}

func (m *model) pastePicture() tea.Msg {
	var path string
	data, err := m.env.Picture(m.ctx)
	if err == nil {
		path, err = m.chat.TempFile(".png", data)
	}
	return step(func() tea.Cmd {
		if err != nil {
			return m.tell(err.Error())
		}
		m.images = append(m.images, path)
		return nil
	})
}

// editOutside hands the terminal and the draft to the user's editor. If that fails, the draft stays as it was.
func (m *model) editOutside() tea.Cmd {
	path, err := m.chat.TempFile(".md", []byte(m.draft.Text()))
	if err != nil {
		return m.report(err)()
	}
	return tea.ExecProcess(m.env.Editor(m.ctx, path), func(err error) tea.Msg {
		defer os.Remove(path)
		var data []byte
		if err == nil {
			data, err = os.ReadFile(path)
		}
		if err != nil {
			return m.report(fmt.Errorf("the editor failed: %w", err))
		}
		return step(func() tea.Cmd {
			m.draft.Set(strings.Join(styled.Lines(string(data)), "\n"))
			return m.typed()
		})
	})
}
