package agent

import (
	"context"
	"errors"

	"tenon/event"
	"tenon/model"
)

// Btw answers a question about the conversation, and leaves that as it is. It can run during a turn.
func (a *Agent) Btw(ctx context.Context, question string) (string, error) {
	m := a.Rig().Model
	asked := notice("The user has a side question. Answer it briefly from what you know, and call no tool. The work goes on apart from this.\n\n" + question)
	request := a.request(a.history.snapshot().asking(asked, m.window()*3/4))
	request.NoCalls = true
	reply, err := m.Aside(ctx, a.Record, "btw", request)
	return reply.Text(), err
}

// Compact summarises the conversation between turns.
func (a *Agent) Compact(ctx context.Context) error {
	t, c := &turn{Agent: a, asked: true}, a.history.snapshot()
	if len(c.closed) == 0 {
		return errors.New("there is nothing to summarise yet")
	} else if a.Rig().NoSummary {
		return errors.New("summaries are switched off")
	}
	_, err := t.summarise(ctx, a.room(c, a.current()), true)
	return err
}

// Contents returns the estimated tokens of what the model sees of a session, by what they are.
func Contents(events []event.Event) map[string]int {
	var h history
	for _, e := range events {
		h.apply(e.Body)
	}
	tokens := map[string]int{}
	for _, m := range append(h.now.closed, &model.Message{Role: model.User, Parts: h.now.open}) {
		for _, p := range m.Parts {
			what := map[model.Kind]string{model.Text: "the model's replies", model.Reasoning: "reasoning", model.Call: "tool calls", model.Result: "results of " + p.Name}[p.Kind]
			if p.Kind == model.Text && m.Role == model.User {
				what = "your messages and notices"
			}
			tokens[what] += p.Tokens()
		}
	}
	return tokens
}
