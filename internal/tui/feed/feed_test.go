package feed

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenon/event"
	"tenon/internal/transcript"
	"tenon/model"
)

type window struct {
	*Feed
	t *testing.T
}

func newWindow(t *testing.T, width, height int, bodies ...event.Body) window {
	w := window{New(&transcript.Transcript{}), t}
	w.Resize(width, height)
	w.apply(bodies...)
	return w
}

func (w window) apply(bodies ...event.Body) {
	for _, body := range bodies {
		w.source.Apply(event.Event{Body: body})
		w.Sync()
		w.Rows()
	}
}

func (w window) lines() (lines []string) {
	for _, row := range w.Rows() {
		lines = append(lines, strings.TrimRight(row.Text().String(), " "))
	}
	return lines
}

func (w window) rowOf(text string) int {
	w.t.Helper()
	y := slices.IndexFunc(w.lines(), func(line string) bool { return strings.Contains(line, text) })
	if y < 0 {
		w.t.Fatalf("no %q in:\n%s", text, strings.Join(w.lines(), "\n"))
	}
	return y
}

func reply(text string) event.Reply {
	return event.Reply{Reply: model.Reply{Message: model.Message{Parts: []model.Part{{Kind: model.Text, Text: text}}}}}
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestWhatIsBeingReadStaysPut(t *testing.T) {
	live := func(lines int) event.Live { return event.Live{Busy: true, Text: numbered("line %d\n", lines)} }
	w := newWindow(t, 40, 10, event.Prompt{Turn: 1, Text: "go"}, live(50))
	w.Scroll(-20)
	want := w.lines()
	for _, body := range []event.Body{live(80), event.Steer{Prompt: event.Prompt{Text: "also"}}, live(90), reply(live(99).Text), event.Result{}} {
		if w.apply(body); !slices.Equal(w.lines(), want) {
			t.Fatalf("after a %s: %q, want %q", body.Kind(), w.lines(), want)
		}
	}
	if w.Scroll(1000); !w.Following() {
		t.Error("the end is not followed again")
	}
}

func TestAResizeKeepsTheWordsAtTheTop(t *testing.T) {
	w := newWindow(t, 40, 5, reply(numbered("w%d ", 2000)))
	w.Scroll(-100)
	before := w.lines()
	word := strings.Fields(before[0])[0]
	for _, width := range []int{97, 13, 61, 40} {
		if w.Resize(width, 5); !slices.Contains(strings.Fields(w.lines()[0]), word) {
			t.Errorf("at %d columns %s is not in %q", width, word, w.lines()[0])
		}
	}
	if !slices.Equal(w.lines(), before) {
		t.Errorf("the window drifted to %q", w.lines())
	}
}

func TestOnlyBlocksInSightAreDrawn(t *testing.T) {
	w := newWindow(t, 40, 10, slices.Repeat([]event.Body{reply("text")}, 3000)...)
	if len(w.drawings) > 4*kept {
		t.Errorf("%d drawings are kept", len(w.drawings))
	}
	clear(w.drawings)
	if w.Resize(50, 10); len(w.Rows()) != 10 || len(w.drawings) > 6 {
		t.Errorf("%d blocks were drawn for 10 rows", len(w.drawings))
	}
}

func TestSelectionCopiesSourceText(t *testing.T) {
	const code = "for f in *.go; do\n\tgofmt -l \"$f\" --and --a --long/tail/that/wraps/in/the/middle\n\ndone"
	w := newWindow(t, 24, 30, reply("- a list item that is wrapped\n- 日本語 ok\n```sh\n"+code+"\n```"))
	drag := func(x0, y0, x1, y1 int) string {
		w.Press(x0, y0)
		w.Drag(x1, y1)
		return w.Release(1)
	}
	clicks := func(n, x, y int) string {
		w.Press(x, y)
		return w.Release(n)
	}
	for got, want := range map[string]string{
		drag(0, w.rowOf("for f"), 23, w.rowOf("done")): code,
		drag(23, 29, 4, w.rowOf("done")):               "done",
		drag(0, w.rowOf("a list"), 7, w.rowOf("日本語")):  "- a list item that is wrapped\n- 日本",
		clicks(1, 6, w.rowOf("for f")):                 "",
		clicks(2, 14, w.rowOf("for f")):                "*.go",
		clicks(3, 6, w.rowOf("wrapped")):               "a list item that is wrapped",
	} {
		if got != want {
			t.Errorf("copied %q, want %q", got, want)
		}
	}
}

func TestAClickOpensAndClosesAFold(t *testing.T) {
	w := newWindow(t, 40, 12, event.Call{ID: "1", Name: "sh", Title: "make"}, event.CallResult{ID: "1", Output: event.Output{Text: numbered("out %d\n", 40)}})
	folded := w.lines()
	click := func(text string) {
		w.Press(5, w.rowOf(text))
		w.Release(1)
	}
	click("35 earlier lines")
	if w.rowOf("out 0") != w.rowOf("make")+1 {
		t.Errorf("opened: %q", w.lines())
	}
	if click("make"); !slices.Equal(w.lines(), folded) {
		t.Errorf("closed: %q", w.lines())
	}
}
