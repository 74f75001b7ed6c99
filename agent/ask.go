package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tenon/event"
	"tenon/model"
)

// ask sends the history to the model, and records and counts the reply. If ctx
// is cancelled midway, the words that had arrived are kept.
func (t *turn) ask(ctx context.Context, noCalls bool) (model.Reply, error) {
	request := model.Request{
		System:   t.System,
		Tools:    t.Tools.Specs(),
		Messages: t.History.Messages(),
		NoCalls:  noCalls,
		CacheKey: t.CacheKey,
	}
	var partial strings.Builder
	var recordErr error
	reply, err := t.Model.Stream(ctx, request, func(d model.Delta) {
		partial.WriteString(d.Text)
		if d.Retry != nil {
			partial.Reset()
			recordErr = errors.Join(recordErr, t.Record(event.Retry{Reason: d.Retry.Reason, WaitMS: d.Retry.Wait.Milliseconds()}))
		}
	})
	if ctx.Err() != nil && err != nil && partial.Len() > 0 {
		cut := model.Message{Role: model.Assistant, Parts: []model.Part{{Kind: model.Text, Text: partial.String()}}}
		recordErr = t.Record(event.Reply{Reply: model.Reply{Message: cut, Stop: model.StopLength}})
	}
	if err := errors.Join(err, recordErr); err != nil {
		return model.Reply{}, err
	}
	if noCalls {
		reply.Parts = slices.DeleteFunc(reply.Parts, func(p model.Part) bool { return p.Kind == model.Call })
	}
	price, _ := t.Price()
	cost := price.Cost(reply.Usage)
	t.meter.add(reply.Usage, cost)
	return reply, t.Record(event.Reply{Reply: reply, Cost: cost})
}
