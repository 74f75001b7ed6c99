package agent

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"tenon/event"
	"tenon/internal/seeded"
	"tenon/model"
)

// echoes is a toolbox whose every call returns as many bytes as its argument says.
type echoes struct{}

func (echoes) Specs() []model.ToolSpec { return nil }

func (echoes) Plan(call model.Part) Step {
	var bytes int
	_, _ = fmt.Sscanf(call.Args, `{"n":%d`, &bytes)
	return Step{Name: call.Name, Run: func(context.Context) event.Output { return event.Output{Text: strings.Repeat("out ", bytes/4)} }}
}

func newAgent(window int, stream model.Func) (*Agent, *[]event.Body) {
	var mu sync.Mutex
	var events []event.Body
	a := &Agent{System: strings.Repeat("rule ", 400)}
	a.Fit(Rig{Tools: echoes{}, Model: Model{Model: stream, Window: window, Price: func() (model.Price, bool) { return model.Price{}, false }}})
	a.Record = func(body event.Body) error {
		mu.Lock()
		defer mu.Unlock()
		events = append(events, body)
		a.Apply(body)
		return nil
	}
	return a, &events
}

func asksForSummary(r model.Request) bool {
	return strings.HasPrefix(r.Messages[len(r.Messages)-1].Text(), "[compact]")
}

func holds(r model.Request, text string) bool {
	for _, m := range r.Messages {
		if strings.Contains(m.Text(), text) {
			return true
		}
	}
	return false
}

// Whatever the sizes of replies and results, and however often summaries fail, each
// request fits, is valid and has the user's words. A resumed session sees the same.
func TestNoRequestExceedsTheWindow(t *testing.T) {
	seeded.Check(t, 150, func(t *rapid.T) {
		window := rapid.SampledFrom([]int{4_000, 16_000, 100_000}).Draw(t, "window")
		size := rapid.SampledFrom([]int{0, 40, 400, window / 4, window / 2, window * 2, window * 6})
		failing := rapid.Bool().Draw(t, "summaries fail")
		var task string
		var left, id int
		a, events := newAgent(window, func(_ context.Context, r model.Request, _ func(model.Delta)) (model.Reply, error) {
			checkTurns(t, r.Messages)
			if r.Tokens() > window*7/8 {
				t.Fatalf("a request has %d tokens", r.Tokens())
			}
			reply := model.Reply{Message: model.Message{Role: model.Assistant, Parts: []model.Part{text("words")}}, Stop: model.StopEnd}
			reply.Usage.Input = r.Tokens()
			if asksForSummary(r) {
				if failing && rapid.Bool().Draw(t, "empty") {
					reply.Parts = nil
				}
				return reply, nil
			}
			if !holds(r, task) || !holds(r, "task 1:") {
				t.Fatalf("the user's words are gone from %+v", r.Messages[0])
			}
			for left--; left >= 0 && (len(reply.Parts) == 1 || rapid.IntRange(0, 2).Draw(t, "more") == 0); id++ {
				args := fmt.Sprintf(`{"n":%d,"text":"%s"}`, size.Draw(t, "result"), strings.Repeat("x", size.Draw(t, "args")/4))
				reply.Parts = append(reply.Parts, model.Part{Kind: model.Call, ID: fmt.Sprint(id), Name: "echo", Args: args})
			}
			return reply, nil
		})
		for turn := 1; turn <= 3; turn++ {
			task, left = fmt.Sprintf("task %d: keep this", turn), rapid.IntRange(0, 30).Draw(t, "steps")
			_ = a.Record(event.Prompt{Turn: turn, Text: task})
			if result, err := a.Run(context.Background()); !result.Finished && (!failing || !strings.Contains(fmt.Sprint(err), "outgrown")) {
				t.Fatalf("%+v, %v", result, err)
			}
		}
		resumed := &Agent{}
		for _, body := range *events {
			resumed.Apply(body)
		}
		if !reflect.DeepEqual(resumed.history.messages(), a.history.messages()) {
			t.Fatal("the journal folds into another conversation")
		}
	})
}

func TestTheLongestEarlierMessagesGoFirst(t *testing.T) {
	var last model.Request
	a, _ := newAgent(8_000, func(_ context.Context, r model.Request, _ func(model.Delta)) (model.Reply, error) {
		last = r
		return model.Reply{Message: model.Message{Role: model.Assistant, Parts: []model.Part{text("ok")}}, Stop: model.StopEnd}, nil
	})
	for turn, prompt := range []string{"never touch vendor", strings.Repeat("old log ", 1_600), "use tabs", strings.Repeat("new log ", 1_600)} {
		_ = a.Record(event.Prompt{Turn: turn + 1, Text: prompt})
		if result, err := a.Run(t.Context()); !result.Finished {
			t.Fatal(result, err)
		}
	}
	for text, want := range map[string]bool{"never touch vendor": true, "old log": false, "use tabs": true, "new log": true, wordsLost: true} {
		if holds(last, text) != want {
			t.Errorf("the last request holds %q: %v", text, !want)
		}
	}
}
