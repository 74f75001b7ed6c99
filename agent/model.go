package agent

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"tenon/event"
	"tenon/model"
)

// A Model is a model with what the loop must know of it.
type Model struct {
	model.Model
	ID string
	// Window is the number of tokens that a request and its reply may hold, or 0 for any.
	Window int
	// Stepwise has the model see each call's result before it makes the next.
	Stepwise bool
	// Price is first called after a reply, as finding it can take a while.
	Price func() (price model.Price, known bool)
}

func (m Model) window() int { return cmp.Or(m.Window, math.MaxInt32) }

// Aside puts a question of Tenon's own to the model, and records the answer.
func (m Model) Aside(ctx context.Context, record func(event.Body) error, purpose string, request model.Request) (model.Reply, error) {
	reply, err := m.send(ctx, record, request, func(model.Delta) {})
	if err != nil {
		return model.Reply{}, err
	}
	return reply.Reply, record(event.Aside{Purpose: purpose, Reply: reply})
}

// send records retries but not the reply. With an error, it returns the words that had arrived.
func (m Model) send(ctx context.Context, record func(event.Body) error, request model.Request, watch func(model.Delta)) (event.Reply, error) {
	sent := event.Reply{Model: m.ID, Started: time.Now().UTC().Truncate(time.Millisecond)}
	var partial strings.Builder
	var err, recordErr error
	sent.Reply, err = m.Stream(ctx, request, func(d model.Delta) {
		partial.WriteString(d.Text)
		if d.Retry != nil {
			partial.Reset()
			recordErr = errors.Join(recordErr, record(event.Retry{Reason: d.Retry.Reason, WaitMS: d.Retry.Wait.Milliseconds()}))
		}
		watch(d)
	})
	if err != nil {
		cut := model.Message{Role: model.Assistant, Parts: []model.Part{{Kind: model.Text, Text: partial.String()}}}
		sent.Reply = model.Reply{Message: cut, Stop: model.StopLength}
		return sent, errors.Join(err, recordErr)
	}
	price, _ := m.Price()
	sent.Cost = price.Cost(sent.Usage)
	return sent, recordErr
}
