package modeltest

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"tenon/model"
)

type object = map[string]any

// A format is the server's side of one API.
type format struct {
	name, path, contentType string
	history                 func(request gjson.Result) []entry
	// render returns a reply's events, and apart from them those that end it.
	render func(r Reply, signature string) (events, end []string)
}

func formats() []format {
	const sse = "text/event-stream"
	return []format{
		{"chat", "/v1/chat/completions", sse, chatHistory, renderChat},
		{"responses", "/v1/responses", sse, responsesHistory, renderResponses},
		{"messages", "/v1/messages", sse, messagesHistory, renderMessages},
		{"ollama", "/api/chat", "application/x-ndjson", chatHistory, renderOllama},
	}
}

func encode(o object) string {
	data, _ := json.Marshal(o) // plain values always encode
	return string(data)
}

func event(kind string, o object) string {
	o["type"] = kind
	return "event: " + kind + "\ndata: " + encode(o) + "\n\n"
}

// halves splits text as a stream would.
func halves(text string) []string {
	runes := []rune(text)
	if len(runes) == 0 {
		return nil
	}
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// reason picks a format's word for the way in which r ends.
func (r Reply) reason(end, calls, length, refusal string) string {
	if len(r.Calls) > 0 {
		end = calls
	}
	return cmp.Or(map[model.Stop]string{model.StopLength: length, model.StopRefusal: refusal}[r.Stop], end)
}

func (r Reply) promptTokens() int { return r.Usage.Input + r.Usage.CacheRead + r.Usage.CacheWrite }

func (r Reply) openAIUsage(input, output string) object {
	if r.Usage == (model.Usage{}) {
		return nil
	}
	details := object{"cached_tokens": r.Usage.CacheRead, "cache_write_tokens": r.Usage.CacheWrite}
	return object{input: r.promptTokens(), input + "_details": details, output: r.Usage.Output}
}

func renderChat(r Reply, _ string) (events, end []string) {
	data := func(o object) string { return "data: " + encode(o) + "\n\n" }
	add := func(delta object) { events = append(events, data(object{"choices": []object{{"delta": delta}}})) }
	for _, s := range halves(r.Reasoning) {
		add(object{"reasoning_content": s})
	}
	for _, s := range halves(r.Text) {
		add(object{"content": s})
	}
	for i, c := range r.Calls {
		add(object{"tool_calls": []object{{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": ""}}}})
		for _, s := range halves(c.Args) {
			add(object{"tool_calls": []object{{"index": i, "function": object{"arguments": s}}}})
		}
	}
	return events, []string{
		data(object{"choices": []object{{"delta": object{}, "finish_reason": r.reason("stop", "tool_calls", "length", "content_filter")}}}),
		data(object{"choices": []object{}, "usage": r.openAIUsage("prompt_tokens", "completion_tokens")}),
		"data: [DONE]\n\n",
	}
}

func renderResponses(r Reply, signature string) (events, end []string) {
	output := []object{}
	add := func(item object, delta, text string) {
		index := len(output)
		events = append(events, event("response.output_item.added", object{"output_index": index, "item": object{"type": item["type"]}}))
		for _, s := range halves(text) {
			events = append(events, event("response."+delta+".delta", object{"output_index": index, "delta": s}))
		}
		events = append(events, event("response.output_item.done", object{"output_index": index, "item": item}))
		output = append(output, item)
	}
	if r.Reasoning != "" {
		summary := []object{{"type": "summary_text", "text": r.Reasoning}}
		add(object{"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": signature}, "reasoning_summary_text", r.Reasoning)
	}
	if r.Text != "" {
		add(object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": r.Text}}}, "output_text", r.Text)
	}
	for _, c := range r.Calls {
		add(object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": c.Args}, "function_call_arguments", c.Args)
	}
	response := object{"status": "completed", "output": output, "usage": r.openAIUsage("input_tokens", "output_tokens")}
	kind := "response.completed"
	if reason := r.reason("", "", "max_output_tokens", "content_filter"); reason != "" {
		kind, response["status"], response["incomplete_details"] = "response.incomplete", "incomplete", object{"reason": reason}
	}
	return events, []string{event(kind, object{"response": response})}
}

func renderMessages(r Reply, signature string) (events, end []string) {
	u := r.Usage
	usage := object{"input_tokens": u.Input, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite}
	events = []string{event("message_start", object{"message": object{"role": "assistant", "usage": usage}})}
	index := 0
	delta := func(kind, field, s string) {
		events = append(events, event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: s}}))
	}
	add := func(block object, kind, field, text string) {
		events = append(events, event("content_block_start", object{"index": index, "content_block": block}))
		for _, s := range halves(text) {
			delta(kind, field, s)
		}
		if field == "thinking" {
			delta("signature_delta", "signature", signature)
		}
		events = append(events, event("content_block_stop", object{"index": index}))
		index++
	}
	if r.Reasoning != "" {
		add(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", r.Reasoning)
	}
	if r.Text != "" {
		add(object{"type": "text", "text": ""}, "text_delta", "text", r.Text)
	}
	for _, c := range r.Calls {
		add(object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": object{}}, "input_json_delta", "partial_json", c.Args)
	}
	stop := object{"stop_reason": r.reason("end_turn", "tool_use", "max_tokens", "refusal")}
	return events, []string{
		event("message_delta", object{"delta": stop, "usage": object{"output_tokens": u.Output}}),
		event("message_stop", object{}),
	}
}

func renderOllama(r Reply, _ string) (events, end []string) {
	add := func(message object) { events = append(events, encode(object{"message": message, "done": false})+"\n") }
	for _, s := range halves(r.Reasoning) {
		add(object{"thinking": s})
	}
	for _, s := range halves(r.Text) {
		add(object{"content": s})
	}
	for _, c := range r.Calls {
		var args any = c.Args
		if gjson.Valid(c.Args) {
			args = json.RawMessage(c.Args)
		}
		add(object{"tool_calls": []object{{"id": c.ID, "function": object{"name": c.Name, "arguments": args}}}})
	}
	last := object{"done": true, "done_reason": r.reason("stop", "stop", "length", "stop"), "prompt_eval_count": r.promptTokens(), "eval_count": r.Usage.Output}
	return events, []string{encode(last) + "\n"}
}
