// Package scripted is a stand-in model that plays replies written in advance.
package scripted

import (
	"context"
	"encoding/json"
	"fmt"

	"tenon/model"
)

// A Script answers a conversation that holds n replies with its reply n, so it
// has no state and also continues a resumed session.
type Script []model.Message

// Reply makes one reply of a script from parts.
func Reply(parts ...model.Part) model.Message {
	return model.Message{Role: model.Assistant, Parts: parts, Origin: "scripted"}
}

// Say makes a text part.
func Say(text string) model.Part {
	return model.Part{Kind: model.Text, Text: text}
}

// Call makes a tool call.
func Call(name string, args map[string]string) model.Part {
	encoded, _ := json.Marshal(args) // a map of strings always encodes
	return model.Part{Kind: model.Call, Name: name, Args: string(encoded)}
}

// Stream implements model.Model.
func (s Script) Stream(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	if err := ctx.Err(); err != nil {
		return model.Reply{}, err
	}
	n := len(req.Messages) / 2
	if n >= len(s) {
		return model.Reply{}, fmt.Errorf("the script has only %d replies", len(s))
	}
	reply := model.Reply{Message: Reply(), Stop: model.StopEnd}
	for i, part := range s[n].Parts {
		switch part.Kind {
		case model.Call:
			part.ID = fmt.Sprintf("call_%d_%d", n, i)
		case model.Text:
			emit(model.Delta{Text: part.Text})
		}
		reply.Parts = append(reply.Parts, part)
	}
	return reply, nil
}
