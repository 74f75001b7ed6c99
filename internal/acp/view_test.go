package acp

import (
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"pgregory.net/rapid"

	"tenon/event"
	"tenon/internal/chat"
	"tenon/internal/seeded"
	"tenon/model"
)

// streamOf returns the thoughts and the text that an editor gets, with a | where one turns into the other.
func streamOf(bodies ...event.Body) (sent string) {
	thinking := true
	v := newView(chat.Status{}, func(u sdk.SessionUpdate) {
		if thought := u.AgentThoughtChunk != nil; thought != thinking {
			sent, thinking = sent+"|", thought
		}
		if thinking {
			sent += u.AgentThoughtChunk.Content.Text.Text
		} else {
			sent += u.AgentMessageChunk.Content.Text.Text
		}
	})
	for _, body := range bodies {
		v.Apply(event.Event{Body: body})
		v.show(body)
	}
	return sent
}

func reply(thought, text string) (r event.Reply) {
	r.Parts = []model.Part{{Kind: model.Reasoning, Text: thought}, {Kind: model.Text, Text: text}}
	return r
}

func TestAReplyArrivesOnceAndInOrderHoweverItIsCut(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		words := rapid.StringMatching(`\n?[ab][ab .\n]{0,30}`)
		thought, text := words.Draw(t, "thought"), words.Draw(t, "text")
		var bodies []event.Body
		for n := 0; n <= len(thought+text); n += rapid.IntRange(1, 20).Draw(t, "step") {
			bodies = append(bodies, event.Live{Busy: true, Reasoning: thought[:min(n, len(thought))], Text: text[:max(0, n-len(thought))]})
		}
		if got, want := streamOf(append(bodies, reply(thought, text))...), strings.Trim(thought, "\n")+"|"+strings.Trim(text, "\n"); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestHalfASecretIsNotStreamed(t *testing.T) {
	if got := streamOf(event.Live{Busy: true, Text: "It is tok_12"}, reply("", "It is [secret].")); got != "|It is [secret]." {
		t.Errorf("got %q", got)
	}
}
