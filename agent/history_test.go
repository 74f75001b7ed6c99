package agent

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tenon/event"
	"tenon/internal/seeded"
	"tenon/model"
)

// journal draws the events of a session, any of which may have been lost.
func journal(t *rapid.T) (events []event.Body) {
	for step := range rapid.IntRange(0, 12).Draw(t, "steps") {
		reply := event.Reply{Reply: model.Reply{Message: model.Message{Role: model.Assistant}}}
		reply.Parts = []model.Part{{Kind: model.Reasoning, Text: "hm"}, {Kind: model.Text, Text: rapid.SampledFrom([]string{"", " ", "words"}).Draw(t, "text")}}
		var after []event.Body
		for n := range rapid.IntRange(0, 3).Draw(t, "calls") {
			id := fmt.Sprint(step, "-", n)
			reply.Parts = append(reply.Parts, model.Part{Kind: model.Call, ID: id, Name: "read", Args: "{}"})
			after = append(after, event.Call{ID: id}, event.CallResult{ID: id})
		}
		after = append(after, event.Notice{Text: "notice"}, event.Prompt{Text: "prompt"})
		events = append(append(events, reply), rapid.Permutation(after).Draw(t, "order")...)
	}
	return slices.DeleteFunc(events, func(event.Body) bool { return rapid.IntRange(0, 3).Draw(t, "lost") == 0 })
}

func TestHistoryIsAlwaysValid(t *testing.T) {
	seeded.Check(t, 300, func(t *rapid.T) {
		var h history
		var earlier []*model.Message
		for _, body := range journal(t) {
			h.apply(body)
			messages := h.messages()
			checkTurns(t, messages)
			if !slices.Equal(earlier, messages[:len(earlier)]) {
				t.Fatal("a message that had been answered was replaced")
			}
			earlier = messages[:len(messages)-1]
		}
	})
}

func checkTurns(t *rapid.T, messages []*model.Message) {
	var calls []model.Part
	for i, m := range messages {
		if want := []model.Role{model.User, model.Assistant}[i%2]; m.Role != want || len(m.Parts) == 0 {
			t.Fatalf("message %d is %+v", i, m)
		}
		for j, p := range m.Parts {
			if answers := j < len(calls); answers != (p.Kind == model.Result) || answers && p.ID != calls[j].ID {
				t.Fatalf("message %d does not start with the results of %v: %+v", i, calls, m)
			}
		}
		if len(m.Parts) < len(calls) || m.Role == model.Assistant && len(m.Calls()) == 0 && m.Text() != "words" {
			t.Fatalf("message %d lacks a part: %+v", i, m)
		}
		calls = m.Calls()
	}
	if len(messages)%2 == 0 {
		t.Fatal("the last message is the model's")
	}
}
