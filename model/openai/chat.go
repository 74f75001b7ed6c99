package openai

import (
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

const (
	maxChatID = 40
	// unsignedCall is the signature that Google documents for calls which Gemini
	// did not make itself.
	unsignedCall = "skip_thought_signature_validator"
)

// NewChat returns a Chat Completions adapter for e, whose base URL ends in the
// API's version.
func NewChat(e model.Endpoint) model.Model {
	c := chat{Endpoint: e, marksCache: e.Dialect == "openrouter" && strings.Contains(e.Model, "claude")}
	return wire.New(e, wire.Protocol{
		Name:        "chat",
		Path:        "chat/completions",
		Fields:      c.fields,
		History:     "messages",
		System:      c.system,
		Items:       c.items,
		Breakpoints: c.marksCache,
		Stale:       []string{"signature", "reasoning_details", "encrypted_content"},
		NewDecoder:  func(d *wire.Draft) wire.Decoder { return &chatDecoder{draft: d} },
	})
}

type chat struct {
	model.Endpoint
	marksCache bool // the model caches only up to explicit breakpoints
}

func (c chat) fields(req model.Request, o *wire.Options) wire.Object {
	body := wire.Object{"model": c.Model, "stream": true}
	if o.Use("stream_options", "stream_options", "include_usage") {
		body["stream_options"] = wire.Object{"include_usage": true}
	}
	if len(req.Tools) > 0 {
		body["tools"] = wire.Functions(req.Tools)
	}
	if c.MaxOutput > 0 {
		if c.Dialect == "openai" && o.Use("max_completion_tokens", "max_completion_tokens") {
			body["max_completion_tokens"] = c.MaxOutput
		} else {
			body["max_tokens"] = c.MaxOutput
		}
	}
	setShared(body, req, c.Dialect == "openai", o)
	c.setEffort(body, o)
	return body
}

func (c chat) setEffort(body wire.Object, o *wire.Options) {
	switch c.Dialect {
	case "llamacpp", "vllm", "mlx", "omlx": // these leave thinking to the chat template
		if c.Effort != "" && o.Use("chat_template_kwargs", "chat_template_kwargs") {
			body["chat_template_kwargs"] = wire.Object{"enable_thinking": c.Effort != "none"}
		}
	}
	switch effort := o.Effort(c.Effort, "effort", "think", "reasoning is mandatory"); {
	case effort == "":
	case c.Dialect == "openrouter":
		body["reasoning"] = wire.Object{"effort": effort}
	default:
		body["reasoning_effort"] = effort
	}
}

func (c chat) system(prompt string, o *wire.Options) wire.Object {
	message := wire.SystemMessage(prompt, o)
	if c.marksCache {
		endPrefix(message, o)
	}
	return message
}

// endPrefix asks the server to cache the request up to the end of the message.
func endPrefix(message wire.Object, o *wire.Options) {
	if !o.Use("prompt caching", "cache_control") {
		return
	}
	parts, ok := message["content"].([]wire.Object)
	if !ok {
		parts = []wire.Object{{"type": "text", "text": message["content"]}}
	}
	parts[len(parts)-1]["cache_control"] = wire.Object{"type": "ephemeral"}
	message["content"] = parts
}

func (c chat) items(t wire.Turn, o *wire.Options) []wire.Object {
	if t.Role == model.Assistant {
		return []wire.Object{c.assistant(t, o)}
	}
	var messages []wire.Object
	for _, p := range t.Of(model.Result) {
		messages = append(messages, wire.Object{"role": "tool", "tool_call_id": chatID(p.ID, o), "content": p.Text})
	}
	if loose := t.Loose(); loose.Text != "" || len(loose.Images) > 0 {
		// Mistral's templates take no user message straight after a result.
		if messages != nil && !o.Use("a user message after a result", "after role 'tool'", "roles must alternate") {
			messages = append(messages, wire.Object{"role": "assistant", "content": "Noted."})
		}
		messages = append(messages, wire.Object{"role": "user", "content": chatContent(loose)})
	}
	if t.Breakpoint {
		endPrefix(messages[len(messages)-1], o)
	}
	return messages
}

// chatID gives a call an id that Mistral's service and templates take, once they have asked for one.
func chatID(id string, o *wire.Options) string {
	if !o.Use("the id of a call", "with a length of 9", "strings with length 9") {
		return wire.StandIn(id)
	}
	return shortID(id, maxChatID)
}

// chatContent is a plain string where it can be, since not every server takes a list.
func chatContent(p model.Part) any {
	if len(p.Images) == 0 {
		return p.Text
	}
	var parts []wire.Object
	if p.Text != "" {
		parts = append(parts, wire.Object{"type": "text", "text": p.Text})
	}
	for _, image := range p.Images {
		parts = append(parts, wire.Object{"type": "image_url", "image_url": wire.Object{"url": wire.DataURL(image)}})
	}
	return parts
}

func (c chat) assistant(t wire.Turn, o *wire.Options) wire.Object {
	// Content is never null, which many chat templates cannot render.
	message := wire.Object{"role": "assistant", "content": t.Text()}
	if calls := c.calls(t, o); calls != nil {
		message["tool_calls"] = calls
		if !o.Use("a call with no reasoning_content", "reasoning_content is missing", "missing `reasoning_content`", "must be passed back to the api") {
			message["reasoning_content"] = " "
		}
	}
	for _, p := range t.Of(model.Reasoning) {
		native := gjson.ParseBytes(p.Native)
		field, details := native.Get("field").Str, native.Get("details")
		switch {
		case details.Exists():
			message["reasoning_details"] = details.Value()
		case field == "":
			message["content"] = wire.Tagged(p.Text) + t.Text()
		case o.Use("earlier reasoning", field):
			message[field] = p.Text
		}
	}
	return message
}

func (c chat) calls(t wire.Turn, o *wire.Options) []wire.Object {
	var calls []wire.Object
	for i, p := range t.Calls() {
		call := wire.Object{
			"type":     "function",
			"id":       chatID(p.ID, o),
			"function": wire.Object{"name": p.Name, "arguments": p.Args},
		}
		if p.Native != nil {
			call["extra_content"] = p.Native
		} else if i == 0 && c.Dialect == "gemini" && o.Use("extra_content", "extra_content") {
			call["extra_content"] = wire.Object{"google": wire.Object{"thought_signature": unsignedCall}}
		}
		calls = append(calls, call)
	}
	return calls
}
