// Package ollama speaks Ollama's own chat API, the only one of its APIs in which
// a client can set the context window.
package ollama

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

// New returns an adapter for e, whose base URL is the server's root.
func New(e model.Endpoint) model.Model {
	return wire.New(e, wire.Protocol{
		Name:       "ollama",
		Path:       "api/chat",
		Fields:     func(req model.Request, o *wire.Options) wire.Object { return fields(e, req, o) },
		History:    "messages",
		System:     wire.SystemMessage,
		Items:      items,
		NewDecoder: func(d *wire.Draft) wire.Decoder { return decoder{d} },
	})
}

func fields(e model.Endpoint, req model.Request, o *wire.Options) wire.Object {
	options := wire.Object{}
	if e.Window > 0 {
		options["num_ctx"] = e.Window
	}
	if e.MaxOutput > 0 {
		options["num_predict"] = e.MaxOutput
	}
	// Left to itself, the server silently drops what does not fit in the window.
	body := wire.Object{"model": e.Model, "stream": true, "options": options, "truncate": false, "shift": false}
	if len(req.Tools) > 0 {
		body["tools"] = wire.Functions(req.Tools)
	}
	if e.Effort == "" || !o.Use("thinking", "does not support thinking") {
		return body
	}
	// Most models that think know no levels, only on and off.
	body["think"] = e.Effort != "none"
	if e.Effort != "none" {
		if level := o.Effort(e.Effort, "think"); level != "" {
			body["think"] = level
		}
	}
	return body
}

func items(t wire.Turn, _ *wire.Options) []wire.Object {
	if t.Role == model.Assistant {
		return []wire.Object{assistant(t)}
	}
	var messages []wire.Object
	for _, p := range t.Of(model.Result) {
		messages = append(messages, wire.Object{"role": "tool", "content": p.Text, "tool_name": p.Name, "tool_call_id": p.ID})
	}
	loose := t.Loose()
	user := wire.Object{"role": "user", "content": loose.Text}
	if len(loose.Images) > 0 {
		images := make([][]byte, len(loose.Images))
		for i, image := range loose.Images {
			images[i] = image.Data
		}
		user["images"] = images
	} else if loose.Text == "" {
		return messages
	}
	return append(messages, user)
}

func assistant(t wire.Turn) wire.Object {
	message := wire.Object{"role": "assistant", "content": t.Text()}
	for _, p := range t.Of(model.Reasoning) {
		message["thinking"] = p.Text
	}
	var calls []wire.Object
	for i, p := range t.Calls() {
		function := wire.Object{"index": i, "name": p.Name, "arguments": json.RawMessage(p.Args)}
		calls = append(calls, wire.Object{"id": p.ID, "function": function})
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

type decoder struct{ draft *wire.Draft }

func (d decoder) Event(_ string, event gjson.Result) (last bool) {
	message := event.Get("message")
	if thinking := message.Get("thinking").Str; thinking != "" {
		d.draft.Reasoning().Add(thinking)
	}
	d.draft.Content(message.Get("content").Str)
	for _, call := range message.Get("tool_calls").Array() {
		b := d.draft.Open(model.Call)
		b.ID, b.Name = call.Get("id").Str, call.Get("function.name").Str
		b.Add(wire.Arguments(call.Get("function.arguments")))
	}
	if !event.Get("done").Bool() {
		return false
	}
	if event.Get("done_reason").Str == "length" {
		d.draft.Stop = model.StopLength
	}
	prompt := int(event.Get("prompt_eval_count").Int())
	cached := min(int(event.Get("prompt_eval_cached_count").Int()), prompt)
	d.draft.Usage = model.Usage{Input: prompt - cached, CacheRead: cached, Output: int(event.Get("eval_count").Int())}
	return true
}
