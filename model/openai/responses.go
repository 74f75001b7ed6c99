package openai

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

const maxResponsesID = 64

// NewResponses returns a Responses adapter for e, whose base URL ends in the
// API's version. It asks the server to store nothing.
func NewResponses(e model.Endpoint) model.Model {
	return wire.New(e, wire.Protocol{
		Name:       "responses",
		Path:       "responses",
		Fields:     func(req model.Request, o *wire.Options) wire.Object { return responsesFields(e, req, o) },
		History:    "input",
		Items:      responsesItems,
		Stale:      []string{"invalid_encrypted_content", "could not be verified", "of type 'reasoning'", "'rs_"},
		NewDecoder: func(d *wire.Draft) wire.Decoder { return &responsesDecoder{draft: d} },
	})
}

func responsesFields(e model.Endpoint, req model.Request, o *wire.Options) wire.Object {
	body := wire.Object{"model": e.Model, "stream": true, "store": false}
	if req.System != "" {
		body["instructions"] = req.System
	}
	if e.MaxOutput > 0 {
		body["max_output_tokens"] = e.MaxOutput
	}
	var tools []wire.Object
	for _, t := range req.Tools {
		tool := wire.Function(t, "parameters")
		tool["type"] = "function"
		tool["strict"] = false // strict, the default, would make every argument required
		tools = append(tools, tool)
	}
	if tools != nil {
		body["tools"] = tools
	}
	setShared(body, req, true, o)
	if e.Effort != "" || reasons(e.Model) {
		setReasoning(body, e.Effort, o)
	}
	return body
}

// reasons reports whether an id names one of OpenAI's reasoning models.
func reasons(id string) bool {
	name := path.Base(id)
	oSeries := len(name) > 1 && name[0] == 'o' && '1' <= name[1] && name[1] <= '9'
	return oSeries || strings.Contains(name, "codex") || Generation(name) >= 5 && !strings.Contains(name, "-chat")
}

func setReasoning(body wire.Object, effort string, o *wire.Options) {
	if !o.Use("reasoning", "'reasoning'", `"reasoning"`) {
		return
	}
	reasoning := wire.Object{}
	if effort = o.Effort(effort, "reasoning.effort", "effort", "think"); effort != "" {
		reasoning["effort"] = effort
	}
	if effort != "none" && o.Use("a reasoning summary", "reasoning.summary", "summar") {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		body["reasoning"] = reasoning
	}
	if o.Use("encrypted reasoning", "include", "encrypted content is not supported") {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
}

func responsesItems(t wire.Turn, o *wire.Options) []wire.Object {
	if t.Role == model.Assistant {
		return outputItems(t)
	}
	var items, said []wire.Object
	for _, p := range t.Parts {
		if p.Kind != model.Result {
			said = append(said, inputContent(p)...)
			continue
		}
		item := wire.Object{"type": "function_call_output", "call_id": shortID(p.ID, maxResponsesID), "output": p.Text}
		if len(p.Images) > 0 && o.Use("an image in a tool result", "output of tool call", "].output", ".output:") {
			item["output"] = inputContent(p)
		} else {
			said = append(said, inputContent(model.Part{Images: p.Images})...)
		}
		items = append(items, item)
	}
	if said != nil {
		items = append(items, wire.Object{"type": "message", "role": "user", "content": said})
	}
	return items
}

func outputItems(t wire.Turn) []wire.Object {
	var items []wire.Object
	for _, p := range t.Parts {
		switch p.Kind {
		case model.Reasoning:
			if item, ok := gjson.ParseBytes(p.Native).Value().(wire.Object); ok {
				items = append(items, item)
			}
		case model.Call:
			items = append(items, wire.Object{"type": "function_call", "call_id": shortID(p.ID, maxResponsesID), "name": p.Name, "arguments": p.Args})
		case model.Text:
			items = append(items, outputMessage(p))
		}
	}
	return items
}

func inputContent(p model.Part) []wire.Object {
	var content []wire.Object
	if p.Text != "" {
		content = append(content, wire.Object{"type": "input_text", "text": p.Text})
	}
	for _, image := range p.Images {
		content = append(content, wire.Object{"type": "input_image", "image_url": wire.DataURL(image), "detail": "auto"})
	}
	return content
}

func outputMessage(p model.Part) wire.Object {
	item := wire.Object{"type": "message", "role": "assistant", "content": []wire.Object{{"type": "output_text", "text": p.Text}}}
	if phase := gjson.GetBytes(p.Native, "phase").Str; phase != "" {
		item["phase"] = phase
	}
	return item
}
