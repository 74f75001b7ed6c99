//go:build linux

package main

import (
	"fmt"
	"maps"
	"strings"
)

type object = map[string]any

// A reply is one model turn: text, or a single tool call.
type reply struct {
	id       string
	text     string
	tool     string
	args     string
	freeform bool // args is plain text (Responses only)

	model       string
	inputTokens int
}

const outputTokens = 20

func (r reply) callID() string { return "call_" + r.id }

// A protocol renders a reply both as one JSON document and as an SSE stream.
type protocol struct {
	name   string
	suffix string // of the URL path
	render func(reply) (document object, stream string)
}

var protocols = []protocol{
	{"chat", "/chat/completions", renderChat},
	{"responses", "/responses", renderResponses},
	{"messages", "/messages", renderMessages},
}

func protocolFor(path string) (protocol, bool) {
	for _, p := range protocols {
		if strings.HasSuffix(path, p.suffix) {
			return p, true
		}
	}
	return protocol{}, false
}

// with returns a copy of base with the fields of extra added.
func with(base, extra object) object {
	out := object{}
	for _, o := range []object{base, extra} {
		maps.Copy(out, o)
	}
	return out
}

func renderChat(r reply) (object, string) {
	message, finish := object{"role": "assistant", "content": r.text}, "stop"
	if r.tool != "" {
		call := object{"index": 0, "id": r.callID(), "type": "function",
			"function": object{"name": r.tool, "arguments": r.args}}
		message, finish = object{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	head := object{"id": "chatcmpl-" + r.id, "created": 1, "model": r.model}
	usage := object{"prompt_tokens": r.inputTokens, "completion_tokens": outputTokens,
		"total_tokens": r.inputTokens + outputTokens}

	var sse strings.Builder
	for _, chunk := range []object{
		{"choices": []any{object{"index": 0, "delta": message, "finish_reason": nil}}},
		{"choices": []any{object{"index": 0, "delta": object{}, "finish_reason": finish}}},
		{"choices": []any{}, "usage": usage},
	} {
		chunk["object"] = "chat.completion.chunk"
		fmt.Fprintf(&sse, "data: %s\n\n", toJSON(with(head, chunk)))
	}
	sse.WriteString("data: [DONE]\n\n")

	choice := object{"index": 0, "message": message, "finish_reason": finish}
	return with(head, object{"object": "chat.completion", "choices": []any{choice}, "usage": usage}), sse.String()
}

func renderResponses(r reply) (object, string) {
	var sse strings.Builder
	sequence := 0
	emit := func(kind string, fields object) {
		writeEvent(&sse, kind, with(fields, object{"sequence_number": sequence}))
		sequence++
	}
	head := object{"id": "resp_" + r.id, "object": "response", "created_at": 1, "model": r.model}
	emit("response.created", object{"response": with(head, object{"status": "in_progress", "output": []any{}})})

	var item object
	if r.tool == "" {
		part := object{"type": "output_text", "text": r.text, "annotations": []any{}}
		item = object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []any{part}}
		at := object{"item_id": item["id"], "output_index": 0, "content_index": 0}
		emit("response.output_item.added", object{"output_index": 0,
			"item": with(item, object{"status": "in_progress", "content": []any{}})})
		emit("response.content_part.added", with(at, object{"part": with(part, object{"text": ""})}))
		emit("response.output_text.delta", with(at, object{"delta": r.text}))
		emit("response.output_text.done", with(at, object{"text": r.text}))
		emit("response.content_part.done", with(at, object{"part": part}))
	} else {
		kind, field, prefix := "function_call", "arguments", "fc_"
		if r.freeform {
			kind, field, prefix = "custom_tool_call", "input", "ctc_"
		}
		item = object{"type": kind, "id": prefix + r.id, "call_id": r.callID(), "name": r.tool, field: r.args}
		at := object{"item_id": item["id"], "output_index": 0}
		emit("response.output_item.added", object{"output_index": 0,
			"item": with(item, object{"status": "in_progress", field: ""})})
		emit("response."+kind+"_"+field+".delta", with(at, object{"delta": r.args}))
		emit("response."+kind+"_"+field+".done", with(at, object{field: r.args}))
	}
	item["status"] = "completed"
	emit("response.output_item.done", object{"output_index": 0, "item": item})

	document := with(head, object{"status": "completed", "output": []any{item}, "usage": object{
		"input_tokens": r.inputTokens, "output_tokens": outputTokens, "total_tokens": r.inputTokens + outputTokens}})
	emit("response.completed", object{"response": document})
	return document, sse.String()
}

func renderMessages(r reply) (object, string) {
	block := object{"type": "text", "text": r.text}
	empty := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": r.text}
	stop := object{"stop_reason": "end_turn", "stop_sequence": nil}
	if r.tool != "" {
		empty = object{"type": "tool_use", "id": r.callID(), "name": r.tool, "input": object{}}
		block = with(empty, object{"input": decodeLoose([]byte(r.args))})
		delta = object{"type": "input_json_delta", "partial_json": r.args}
		stop["stop_reason"] = "tool_use"
	}
	usage := object{"input_tokens": r.inputTokens, "output_tokens": outputTokens}
	head := object{"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": r.model,
		"content": []any{}, "stop_reason": nil, "usage": usage}

	var sse strings.Builder
	writeEvent(&sse, "message_start", object{"message": head})
	writeEvent(&sse, "content_block_start", object{"index": 0, "content_block": empty})
	writeEvent(&sse, "content_block_delta", object{"index": 0, "delta": delta})
	writeEvent(&sse, "content_block_stop", object{"index": 0})
	writeEvent(&sse, "message_delta", object{"delta": stop, "usage": usage})
	writeEvent(&sse, "message_stop", nil)
	return with(head, with(stop, object{"content": []any{block}})), sse.String()
}

func writeEvent(sse *strings.Builder, kind string, fields object) {
	fmt.Fprintf(sse, "event: %s\ndata: %s\n\n", kind, toJSON(with(fields, object{"type": kind})))
}
