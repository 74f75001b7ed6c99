package tui

import (
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/transcript"
	"tenon/internal/tui/editor"
	"tenon/internal/tui/styled"
)

// quietFor is how long no key must come before a question takes the keyboard.
const quietFor = 500 * time.Millisecond

// A question is the window in which the user answers. No key that was meant for the input
// reaches it: it takes the keyboard only after a pause, and from a draft only on Tab.
type question struct {
	event.Question
	choices  []transcript.Choice
	selected int
	// reply is the user's own words, which belong to the choice that is open.
	reply editor.Editor

	// ready is set after a pause, and pauses counts those that were begun.
	ready, focused, answered bool
	pauses                   int

	// body is the subject laid out at width. Of it, height rows from top are in sight.
	body               []styled.Line
	width, height, top int
}

func newQuestion(q event.Question) *question {
	return &question{Question: q, choices: transcript.Choices(q)}
}

// syncQuestion opens and closes the window as the session says, whoever answered.
func (m *model) syncQuestion() tea.Cmd {
	asked, old := m.transcript.Question, m.question
	if old != nil && asked != nil && old.ID == asked.ID {
		return nil
	}
	if m.question = nil; old != nil && !old.answered && old.reply.Text() != "" {
		m.giveBack(old.reply.Text(), nil)
	}
	if asked != nil {
		m.question = newQuestion(*asked)
	}
	return m.holdQuestion()
}

// holdQuestion begins the pause anew.
func (m *model) holdQuestion() tea.Cmd {
	q := m.question
	if q == nil || q.focused || q.answered {
		return nil
	}
	q.ready = false
	q.pauses++
	mine := q.pauses
	return after(quietFor, func() tea.Cmd {
		if q.pauses == mine {
			q.ready, q.focused = true, !m.drafting()
		}
		return nil
	})
}

func (m *model) drafting() bool {
	return m.draft.Text() != "" || len(m.images) > 0 || m.history.search != nil
}

func (m *model) answering() bool { return m.question != nil && m.question.focused }

func (m *model) pressQuestion(msg tea.KeyPressMsg) tea.Cmd {
	q := m.question
	switch key := msg.Keystroke(); {
	case key == "esc":
		return m.interrupt()
	case key == "shift+tab":
		return m.request(m.chat.CycleMode)
	case key == "tab":
		q.focused = !m.drafting()
	case key == "up", key == "ctrl+p":
		q.selected = max(0, q.selected-1)
	case key == "down", key == "ctrl+n":
		q.selected = min(len(q.choices)-1, q.selected+1)
	case key == "enter" && m.isCommand(q.reply.Text()):
		line := q.reply.Text()
		q.reply.Set("")
		return m.send(line)
	case key == "enter":
		return m.answer()
	case q.Tool != "ask" && q.reply.Text() == "" && q.numbered(msg.Text) >= 0:
		q.selected = q.numbered(msg.Text)
		return m.answer()
	default:
		edit(&q.reply, msg)
		q.followReply()
	}
	return nil
}

// isCommand reports whether a reply is a slash command, such as /diff, and so no answer.
func (m *model) isCommand(reply string) bool {
	name, _, _ := strings.Cut(reply, " ")
	return strings.HasPrefix(name, "/") &&
		slices.ContainsFunc(m.chat.Complete(name), func(c chat.Completion) bool { return strings.TrimSpace(c.Line) == name })
}

// numbered returns the choice that has text as its number, or -1.
func (q *question) numbered(text string) int {
	if n, err := strconv.Atoi(text); err == nil && 1 <= n && n <= len(q.choices) {
		return n - 1
	}
	return -1
}

// followReply selects what the typed words stand for.
func (q *question) followReply() {
	switch word := strings.ToLower(strings.TrimSpace(q.reply.Text())); {
	case word == "":
	case q.Tool == "ask" && q.numbered(word) >= 0:
		q.selected = q.numbered(word)
	case q.Tool != "ask" && (word == "y" || word == "yes"):
		q.selected = 0
	default:
		q.selected = len(q.choices) - 1
	}
}

func (m *model) answer() tea.Cmd {
	q := m.question
	c := q.choices[q.selected]
	answer, words := c.Answer, strings.TrimSpace(q.reply.Text())
	if c.Open() && (q.Tool == "ask" || !strings.EqualFold(words, "n") && !strings.EqualFold(words, "no")) {
		answer.Instruction = words
	}
	if q.Tool == "ask" && answer.Instruction == "" {
		return nil
	}
	answer.ID = q.ID
	q.answered, q.focused, q.ready = true, false, false
	m.feed.Follow()
	return func() tea.Msg {
		err := m.chat.Answer(m.ctx, answer)
		return step(func() tea.Cmd {
			if err == nil {
				return nil
			}
			q.answered = false
			return tea.Batch(m.tell(err.Error()), m.holdQuestion())
		})
	}
}
