package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/seeded"
	"tenon/internal/tui/styled/styledtest"
	api "tenon/model"
)

// A fake is a back end that records what it is given. What it lacks panics.
type fake struct {
	backend
	dir     string
	files   []string
	answers []event.Answer
	refusal error
}

func (f *fake) Status() chat.Status               { return chat.Status{Dir: f.dir, Model: f.dir, Mode: "default"} }
func (f *fake) Complete(string) []chat.Completion { return nil }
func (f *fake) Files(context.Context) []string    { return f.files }
func (f *fake) Remember(string)                   {}

func (f *fake) Submit(context.Context, string, []string) (chat.Outcome, error) {
	return chat.Outcome{}, f.refusal
}

func (f *fake) Answer(_ context.Context, a event.Answer) error {
	f.answers = append(f.answers, a)
	return nil
}

func sized(f *fake, width, height int) *model {
	m := newModel(context.Background(), f, Options{Env: []string{"TERM=xterm-256color"}})
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return m
}

func update(bodies ...event.Body) (u chat.Update) {
	for _, body := range bodies {
		u.Events = append(u.Events, event.Event{Body: body})
	}
	return u
}

func reply(kind api.Kind, text string) event.Reply {
	return event.Reply{Reply: api.Reply{Message: api.Message{Parts: []api.Part{{Kind: kind, Text: text}}}}}
}

func key(r rune) tea.KeyPressMsg {
	if r < ' ' || r > 0x10ffff {
		return tea.KeyPressMsg{Code: r}
	}
	return tea.KeyPressMsg{Code: r, Text: string(r)}
}

// A loop runs a model as Bubble Tea does, in a test's own time.
type loop struct {
	*model
	t        *testing.T
	messages chan tea.Msg
}

func newLoop(t *testing.T, f *fake) loop {
	l := loop{sized(f, 80, 24), t, make(chan tea.Msg, 1000)}
	t.Cleanup(func() { <-time.After(time.Hour) }) // lets the timers run out
	return l
}

func (l loop) start(cmd tea.Cmd) {
	if cmd != nil {
		go func() { l.messages <- cmd() }()
	}
}

// run handles the given messages, and then those that come in a length of time. It counts the latter.
func (l loop) run(length time.Duration, given ...tea.Msg) (count int) {
	for _, msg := range given {
		l.handle(msg)
	}
	for end := time.After(length); ; count++ {
		select {
		case msg := <-l.messages:
			l.handle(msg)
		case <-end:
			return count
		}
	}
}

func (l loop) handle(msg tea.Msg) {
	cmds, isBatch := msg.(tea.BatchMsg)
	if !isBatch {
		_, cmd := l.Update(msg)
		l.View()
		cmds = tea.BatchMsg{cmd}
	}
	for _, cmd := range cmds {
		l.start(cmd)
	}
}

func (l loop) news(bodies ...event.Body) tea.Msg {
	return step(func() tea.Cmd { return l.apply(update(bodies...)) })
}

func TestAQuestionTakesNoKeyUntilThereIsAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fake{}
		l := newLoop(t, f)
		l.run(quietFor/2, l.news(event.Question{ID: "q1", Tool: "sh", Title: "make"}))
		for _, r := range []rune{tea.KeyEnter, tea.KeyTab, tea.KeyEnter, tea.KeyDown, tea.KeyEnter} {
			l.run(quietFor/2, key(r))
		}
		if l.run(quietFor); f.answers != nil {
			t.Fatalf("keys in flight gave %v", f.answers)
		}
		// A second Enter answers neither this question nor the next.
		l.run(time.Millisecond, key(tea.KeyEnter), key(tea.KeyEnter), l.news(event.Question{ID: "q2", Tool: "sh"}), key(tea.KeyEnter))
		if len(f.answers) != 1 || f.answers[0] != (event.Answer{ID: "q1", Allow: event.Once}) {
			t.Errorf("got %v", f.answers)
		}
	})
}

func TestAnswers(t *testing.T) {
	for typed, want := range map[string]event.Answer{
		"2": {Allow: event.ForSession}, "3": {Allow: event.ForRepository}, "4": {Allow: event.ForRule}, "5": {},
		"y\r": {Allow: event.Once}, "no\r": {}, "you need 2\r": {Instruction: "you need 2"},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &fake{}
			l := newLoop(t, f)
			l.run(2*quietFor, l.news(event.Question{Tool: "sh", Exact: []string{"a"}, Broad: []string{"b"}}))
			for _, r := range typed {
				l.run(time.Millisecond, key(r))
			}
			if len(f.answers) != 1 || f.answers[0] != want {
				t.Errorf("%q answers %v, want %v", typed, f.answers, want)
			}
		})
	}
}

func TestNoTimerRunsWhileIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLoop(t, &fake{})
		if n := l.run(time.Second, l.news(event.Prompt{Turn: 1, Text: "go"})); n < 5 {
			t.Errorf("the spinner moved %d times in a second", n)
		}
		for _, body := range []event.Body{event.Question{Tool: "sh"}, event.Result{}} {
			l.run(time.Second, l.news(body))
			if n := l.run(time.Minute); n != 0 {
				t.Errorf("%d messages in the minute after a %s", n, body.Kind())
			}
		}
	})
}

func TestWhatWasNotSentComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLoop(t, &fake{refusal: errors.New("there is no key")})
		l.images = []string{"a.png"}
		l.run(time.Second, key('a'), key(tea.KeyEnter), key('b'))
		if screen := ansi.Strip(l.View().Content); l.draft.Text() != "a\nb" || len(l.images) != 1 || !strings.Contains(screen, "there is no key") {
			t.Errorf("the screen is:\n%s", screen)
		}
	})
}

func anyEvent(t *rapid.T) event.Body {
	a, b := styledtest.Text().Draw(t, "a"), styledtest.Text().Draw(t, "b")
	return rapid.SampledFrom([]event.Body{
		event.Prompt{Turn: 1, Text: a, Files: []event.Attachment{{Path: b}}}, event.Steer{Prompt: event.Prompt{Text: a}},
		reply(api.Text, a), reply(api.Reasoning, a), event.Live{Busy: true, Text: a, Reasoning: b, Output: b},
		event.Call{ID: "1", Name: "sh", Title: a}, event.Call{ID: "1", Name: "read", Title: a}, event.Call{ID: "1", Name: b, Title: a},
		event.CallResult{ID: "1", Output: event.Output{Text: a, Failed: true}}, event.CallResult{ID: "1", Output: event.Output{Diff: a}},
		event.Question{ID: a, Tool: "sh", Title: a, Reason: b, Broad: []string{b}}, event.Question{ID: a, Tool: b, Diff: a},
		event.Question{ID: a, Tool: "ask", Title: a, Options: []string{b}}, event.Answer{},
		event.Delegation{Agent: b, Task: a}, event.Report{Agent: b, Text: a}, event.Note{Source: b, Text: a}, event.Warning{Message: a},
		event.Tasks{Items: []event.Task{{Text: a, Status: "doing"}, {Text: b, Status: "done"}}}, event.Retry{Reason: a},
		event.Changed{Files: []event.Change{{Path: a, After: event.File{ID: "1"}}}}, event.Setup{Verify: a, Window: 10}, event.Session{ID: a},
		event.Shell{Command: a, Output: b}, event.Rewind{Conversation: []int{1}}, event.Error{Message: a}, event.Result{},
	}).Draw(t, "event")
}

func anyInput(t *rapid.T) tea.Msg {
	x, y := rapid.IntRange(0, 130).Draw(t, "x"), rapid.IntRange(0, 40).Draw(t, "y")
	mouse := tea.Mouse{X: x, Y: y, Button: tea.MouseLeft}
	return rapid.SampledFrom([]tea.Msg{
		tea.WindowSizeMsg{Width: x + 1, Height: y + 1}, tea.WindowSizeMsg{Width: x%12 + 1, Height: y%12 + 1},
		tea.PasteMsg{Content: styledtest.Text().Draw(t, "paste")},
		tea.MouseClickMsg(mouse), tea.MouseMotionMsg(mouse), tea.MouseReleaseMsg(mouse), tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelUp},
		key('?'), key('@'), key(tea.KeyEnter), key(tea.KeyTab), key(tea.KeyUp), key(tea.KeyDown), key(tea.KeyPgUp), key(tea.KeyPgDown),
		tea.KeyPressMsg{Code: 'o', Mod: tea.ModCtrl}, tea.KeyPressMsg{Code: 't', Mod: tea.ModCtrl}, tea.KeyPressMsg{Code: 'r', Mod: tea.ModCtrl},
	}).Draw(t, "input")
}

func TestEveryFrameFitsAndIsSafe(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		m := sized(&fake{dir: styledtest.Text().Draw(t, "dir")}, 120, 30)
		for range 30 {
			m.apply(update(anyEvent(t)))
			if m.question != nil && rapid.Bool().Draw(t, "focus") {
				m.question.ready, m.question.focused = true, true
			}
			m.Update(anyInput(t))
			v := m.View()
			rows := strings.Split(v.Content, "\n")
			for _, row := range rows {
				if cells := styledtest.Measure(t, row); cells > m.width {
					t.Fatalf("%q takes %d cells of %d", row, cells, m.width)
				}
			}
			styledtest.Measure(t, v.WindowTitle)
			if c := v.Cursor; len(rows) != m.height || c != nil && (c.X >= m.width || c.Y >= m.height) {
				t.Fatalf("%d rows and the cursor %v at %dx%d", len(rows), c, m.width, m.height)
			}
		}
	})
}

const answer = "The total is **rounded once**, in `Total`, and no longer for each line, where the errors piled up.\n\n" +
	"```go\nfunc Total(lines []Line) int {\n\treturn round(sum(lines), 100) // in cents\n}\n```\n"

func longSession() chat.Update {
	var bodies []event.Body
	for turn := 1; turn <= 5000; turn++ {
		bodies = append(bodies, event.Prompt{Turn: turn, Text: "Fix the rounding"}, reply(api.Text, answer), event.Result{Finished: true})
	}
	return update(bodies...)
}

// BenchmarkFrame makes a frame of 160x50 in a session of 10,000 messages.
func BenchmarkFrame(b *testing.B) {
	session, stream := longSession(), strings.Repeat(answer, 2000)
	for _, c := range []struct {
		name   string
		change func(m *model, i int)
	}{
		{"still", func(*model, int) {}},
		{"scrolled", func(m *model, _ int) { m.Update(key(tea.KeyPgUp)) }},
		{"resized", func(m *model, i int) { m.Update(tea.WindowSizeMsg{Width: 160 - i%2, Height: 50}) }},
		{"streaming", func(m *model, i int) {
			m.apply(update(event.Live{Busy: true, Text: stream[:min(len(stream), 100_000+8*i)]}))
		}},
		{"attached", func(m *model, _ int) { m.apply(chat.Update{Reset: true, Events: session.Events}) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			m := sized(&fake{}, 160, 50)
			m.apply(session)
			for i := 0; b.Loop(); i++ {
				c.change(m, i)
				m.View()
			}
		})
	}
}

// BenchmarkMention types one key of a file's name among 50,000, and makes the frame.
func BenchmarkMention(b *testing.B) {
	f := &fake{}
	for i := range 50_000 {
		f.files = append(f.files, fmt.Sprintf("services/module%d/internal/part%d/request_handler_%d.go", i%97, i%13, i))
	}
	m := sized(f, 160, 50)
	m.suggest.wanted = true
	m.Update(m.loadFiles()())
	const typed = "@reqhand4242"
	for i := 0; b.Loop(); i++ {
		if i%len(typed) == 0 {
			m.draft.Set("")
		}
		m.Update(key(rune(typed[i%len(typed)])))
		if m.View(); len(m.suggest.menu.items) == 0 {
			b.Fatal("no file was found")
		}
	}
}
