package tui

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/desktop"
	"tenon/internal/transcript"
	"tenon/internal/tui/editor"
	"tenon/internal/tui/feed"
)

const (
	spinEvery = 100 * time.Millisecond
	flashFor  = 3 * time.Second
)

// A model is the state of the chat's screen. Only Bubble Tea's loop touches it.
type model struct {
	ctx  context.Context
	chat backend
	env  desktop.Env
	canvas

	transcript *transcript.Transcript
	feed       *feed.Feed
	sidebar    sidebar
	question   *question
	// last is the number of the transcript's last event, and replies wait for it to catch up.
	last    int
	replies []transcript.Block

	draft   editor.Editor
	images  []string
	history history
	suggest suggestions
	// prompt is the message to start with.
	prompt string

	// pending counts the lines that the back end is busy with.
	pending  int
	requests chat.Queue
	// since is when the work that goes on began, or zero.
	since    time.Time
	spinning bool
	spins    int

	// flash is a passing word in the status line, and flashes counts them.
	flash   string
	flashes int
	focus   focus
	areas   areas
	pointer pointer

	// farewell is what a command that left the chat had to say, and failure why it broke off.
	farewell *string
	failure  error
}

// A step is a message that finishes, in the loop, what was begun outside it.
type step func() tea.Cmd

func after(delay time.Duration, then step) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg { return then })
}

func newModel(ctx context.Context, c backend, o Options) *model {
	m := &model{
		ctx: ctx, chat: c, env: o.Env, canvas: newCanvas(o), prompt: o.Prompt, images: o.Images,
		suggest: suggestions{source: c},
	}
	m.reset()
	return m
}

func (m *model) reset() {
	m.transcript, m.last = &transcript.Transcript{}, 0
	m.feed, m.sidebar.stale = feed.New(m.transcript), true
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	cmds := []tea.Cmd{tea.RequestBackgroundColor, m.listen, m.loadHistory()}
	if m.prompt != "" {
		cmds = append(cmds, m.send(m.prompt))
	}
	return tea.Batch(cmds...)
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case step:
		cmd = msg()
	case tea.KeyPressMsg:
		cmd = m.press(msg)
		cmd = tea.Batch(cmd, m.typed())
	case tea.PasteMsg:
		m.paste(msg.Content)
		cmd = m.typed()
	case tea.MouseMsg:
		cmd = m.point(msg)
	case tea.FocusMsg:
		m.focus = focused
	case tea.BlurMsg:
		m.focus = blurred
	default:
		m.learn(msg)
	}
	return m, tea.Batch(cmd, m.spin())
}

// listen waits for the session's next news.
func (m *model) listen() tea.Msg {
	update, err := m.chat.Next(m.ctx)
	return step(func() tea.Cmd {
		if err != nil {
			if m.ctx.Err() == nil {
				m.failure = err
			}
			return tea.Quit
		}
		return tea.Batch(m.apply(update), m.listen)
	})
}

func (m *model) apply(u chat.Update) tea.Cmd {
	if u.Reset {
		m.reset()
	}
	t := m.transcript
	known, asked := len(t.Blocks), m.question
	for _, e := range u.Events {
		t.Apply(e)
		if _, live := e.Body.(event.Live); !live {
			m.sidebar.stale, m.last = true, e.Seq
		}
	}
	cmd := m.syncQuestion()
	if ended := lastEnd(t.Blocks[known:]); ended != nil && !u.Reset && !u.Recap {
		m.suggest.forgetFiles()
		cmd = tea.Batch(cmd, m.notify(ended.Text))
	}
	if m.question != nil && m.question != asked && !u.Reset {
		cmd = tea.Batch(cmd, m.notify(transcript.Heading(m.question.Question)+" "+m.question.Title))
	}
	if u.Recap && t.Recap() != "" {
		t.Add(transcript.Block{Kind: transcript.Aside, Text: "Recap: " + t.Recap()})
	}
	m.feed.Sync()
	m.sayReplies()
	return cmd
}

// sayReplies shows what commands have said, once the transcript has what they did. Any
// sooner, a change of session would sweep it away.
func (m *model) sayReplies() {
	if len(m.replies) == 0 {
		return
	}
	if id := m.chat.ID(); cmp.Or(m.transcript.ID, id) == id && m.last >= m.chat.Last() {
		for _, b := range m.replies {
			m.say(b)
		}
		m.replies = nil
	}
}

// say adds a block of the screen's own, and brings it into sight.
func (m *model) say(b transcript.Block) {
	m.transcript.Add(b)
	m.feed.Sync()
	m.feed.Show(len(m.transcript.Blocks) - 1)
}

func (m *model) warn(err error) { m.say(transcript.Block{Kind: transcript.Warning, Text: err.Error()}) }

func (m *model) working() bool { return m.transcript.Live.Busy || m.pending > 0 }

// spin keeps a timer going only while there is work to show.
func (m *model) spin() tea.Cmd {
	switch {
	case !m.working():
		m.since = time.Time{}
	case m.transcript.InTurn():
		m.since = m.transcript.Began
	case m.since.IsZero():
		m.since = time.Now()
	}
	if m.spinning || !m.working() || m.question != nil {
		return nil
	}
	m.spinning = true
	return after(spinEvery, func() tea.Cmd {
		m.spinning = false
		m.spins++
		return nil
	})
}

func (m *model) tell(text string) tea.Cmd {
	m.flash = text
	m.flashes++
	mine := m.flashes
	return after(flashFor, func() tea.Cmd {
		if m.flashes == mine {
			m.flash = ""
		}
		return nil
	})
}
