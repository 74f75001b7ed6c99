// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

// Header returns what each request to e needs, also one for its list of models.
func Header(e model.Endpoint) http.Header {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if e.Key != "" {
		header.Set("X-Api-Key", e.Key)
	}
	// Compatible servers read one header or the other. Anthropic itself needs only one.
	if e.Dialect == "anthropic" {
		header["Authorization"] = nil
	}
	return header
}

// New returns an adapter for e, whose base URL ends in the API's version.
func New(e model.Endpoint) model.Model {
	return wire.New(e, wire.Protocol{
		Name:        "messages",
		Path:        "messages",
		Header:      Header(e),
		Fields:      func(req model.Request, o *wire.Options) wire.Object { return fields(e, req, o) },
		History:     "messages",
		Items:       items,
		Breakpoints: true,
		Stale:       []string{"signature", "`thinking` block", "redacted_thinking` block", "thinking block must"},
		NewDecoder:  newDecoder,
	})
}

func fields(e model.Endpoint, req model.Request, o *wire.Options) wire.Object {
	limit := maxTokens(e, o)
	body := wire.Object{"model": e.Model, "stream": true, "max_tokens": limit}
	setThinking(body, e, limit, o)
	if req.System != "" {
		body["system"] = endPrefix([]wire.Object{{"type": "text", "text": req.System}}, o)
	}
	if len(req.Tools) == 0 {
		return body
	}
	tools := make([]wire.Object, len(req.Tools))
	for i, t := range req.Tools {
		tools[i] = wire.Function(t, "input_schema")
	}
	body["tools"] = tools
	if req.NoCalls && o.Use("tool_choice", "tool_choice") {
		body["tool_choice"] = wire.Object{"type": "none"}
	}
	return body
}

// endPrefix asks the server to cache the request up to the last of the blocks.
func endPrefix(blocks []wire.Object, o *wire.Options) []wire.Object {
	if o.Use("prompt caching", "cache_control") {
		blocks[len(blocks)-1]["cache_control"] = wire.Object{"type": "ephemeral"}
	}
	return blocks
}

// items keeps the parts in their order, which the signatures depend on.
func items(t wire.Turn, o *wire.Options) []wire.Object {
	var blocks []wire.Object
	for _, p := range t.Parts {
		switch p.Kind {
		case model.Text:
			blocks = append(blocks, content(p)...)
		case model.Reasoning:
			blocks = append(blocks, thinking(p))
		case model.Call:
			blocks = append(blocks, wire.Object{"type": "tool_use", "id": callID(p.ID), "name": p.Name, "input": json.RawMessage(p.Args)})
		case model.Result:
			block := wire.Object{"type": "tool_result", "tool_use_id": callID(p.ID), "content": content(p)}
			if p.Failed {
				block["is_error"] = true
			}
			blocks = append(blocks, block)
		}
	}
	if t.Breakpoint {
		blocks = endPrefix(blocks, o)
	}
	return []wire.Object{{"role": t.Role, "content": blocks}}
}

func content(p model.Part) []wire.Object {
	var blocks []wire.Object
	if p.Text != "" {
		blocks = append(blocks, wire.Object{"type": "text", "text": p.Text})
	}
	for _, image := range p.Images {
		source := wire.Object{"type": "base64", "media_type": image.MediaType, "data": image.Data}
		blocks = append(blocks, wire.Object{"type": "image", "source": source})
	}
	return blocks
}

func thinking(p model.Part) wire.Object {
	native := gjson.ParseBytes(p.Native)
	if data := native.Get("redacted"); data.Exists() {
		return wire.Object{"type": "redacted_thinking", "data": data.Str}
	}
	return wire.Object{"type": "thinking", "thinking": p.Text, "signature": native.Get("signature").Str}
}

// callID replaces ids from other providers that have characters the API refuses.
func callID(id string) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if id == "" || strings.Trim(id, allowed) != "" {
		return wire.StandIn(id)
	}
	return id
}
