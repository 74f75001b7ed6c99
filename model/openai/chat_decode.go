package openai

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

type chatDecoder struct {
	draft   *wire.Draft
	calls   []*chatCall
	thought thought
	refused bool
}

// A thought says how reasoning came, so that it can go back in the same way.
type thought struct {
	Field   string        `json:"field,omitempty"`
	Details []wire.Object `json:"details,omitempty"`
}

type chatCall struct {
	*wire.Block
	index string // as the server wrote it; empty if it did not
}

func (d *chatDecoder) Event(_ string, event gjson.Result) (last bool) {
	if usage := event.Get("usage"); usage.IsObject() {
		d.draft.Usage = readUsage(usage, "prompt_tokens", "completion_tokens")
	}
	choice := event.Get("choices.0")
	delta, whole := choice.Get("delta"), false
	if !delta.Exists() {
		delta = choice.Get("message")
		whole = delta.Exists()
	}
	// A last chunk may repeat the message that the deltas have built.
	if !whole || !d.draft.Started() {
		d.message(delta, whole)
	}
	switch reason := choice.Get("finish_reason").Str; {
	case reason == "" && !whole:
	case strings.HasPrefix(reason, "content_filter"), d.refused: // Gemini adds which filter
		d.draft.Stop = model.StopRefusal
	case reason == "length", reason == "max_tokens", reason == "model_length":
		d.draft.Stop = model.StopLength
	default:
		d.draft.Stop = cmp.Or(d.draft.Stop, model.StopEnd)
	}
	return false
}

func (d *chatDecoder) message(delta gjson.Result, whole bool) {
	d.reasoning(delta)
	d.content(delta.Get("content"))
	if refusal := delta.Get("refusal").Str; refusal != "" {
		d.refused = true
		d.draft.Content(refusal)
	}
	for _, call := range delta.Get("tool_calls").Array() {
		d.call(call, call.Get("function"), whole)
	}
	if function := delta.Get("function_call"); function.IsObject() {
		d.call(gjson.Result{}, function, whole)
	}
}

// content reads a string, or a list of typed pieces.
func (d *chatDecoder) content(content gjson.Result) {
	for _, piece := range content.Array() {
		if thinking := piece.Get("thinking"); piece.IsObject() && thinking.Exists() {
			d.draft.Reasoning().Add(textOf(thinking, ""))
		} else {
			d.draft.Content(textOf(piece, ""))
		}
	}
}

// textOf joins the texts in a string, an object with a text, or a list of these.
func textOf(value gjson.Result, separator string) string {
	var texts []string
	for _, piece := range value.Array() {
		if piece.IsObject() {
			piece = piece.Get("text")
		}
		texts = append(texts, piece.Str)
	}
	return strings.Join(texts, separator)
}

func (d *chatDecoder) reasoning(delta gjson.Result) {
	text, details := "", delta.Get("reasoning_details").Array()
	for _, field := range []string{"reasoning_content", "reasoning", "reasoning_text"} {
		if text = delta.Get(field).Str; text != "" {
			d.thought.Field = field
			break // a second field repeats the first
		}
	}
	for _, detail := range details {
		d.thought.add(detail)
		if d.thought.Field == "" {
			text += detail.Get("text").Str + detail.Get("summary").Str
		}
	}
	if text != "" || len(details) > 0 {
		d.draft.Reasoning().Native = &d.thought
		d.draft.Reasoning().Add(text)
	}
}

// add joins the pieces in which OpenRouter streams one detail. A signature is
// valid only for the whole.
func (t *thought) add(piece gjson.Result) {
	detail, ok := piece.Value().(wire.Object)
	if !ok {
		return
	}
	kind := piece.Get("type").Str
	if n := len(t.Details); n > 0 && kind != "reasoning.encrypted" {
		last := t.Details[n-1]
		if index, _ := last["index"].(float64); last["type"] == kind && index == piece.Get("index").Num {
			maps.DeleteFunc(detail, func(_ string, value any) bool { return value == nil || value == "" })
			for _, field := range []string{"text", "summary"} {
				if before, ok := last[field].(string); ok {
					detail[field] = before + piece.Get(field).Str
				}
			}
			maps.Copy(last, detail)
			return
		}
	}
	t.Details = append(t.Details, detail)
}

// A piece is what one delta says of a call. Servers leave out any of its fields,
// and repeat any.
type piece struct{ index, id, name, args string }

func (d *chatDecoder) call(call, function gjson.Result, whole bool) {
	p := piece{call.Get("index").String(), call.Get("id").String(), function.Get("name").Str, wire.Arguments(function.Get("arguments"))}
	c := d.latest(p)
	if whole || c == nil || c.endsBefore(p) {
		c = &chatCall{Block: d.draft.Open(model.Call), index: p.index}
		d.calls = append(d.calls, c)
	}
	c.ID = cmp.Or(c.ID, p.id)
	if p.name != c.Name {
		c.Name += p.name
	}
	if c.restartsAt(p) {
		if p.args != "{}" {
			c.Set(p.args)
		}
	} else {
		c.Add(p.args)
	}
	if extra := call.Get("extra_content"); extra.IsObject() {
		c.Native = extra.Value()
	}
}

// latest returns the call that p would continue: the last with its index and id,
// or else the last with its index.
func (d *chatDecoder) latest(p piece) *chatCall {
	var found *chatCall
	for _, c := range slices.Backward(d.calls) {
		if p.index != "" && c.index != p.index {
			continue
		}
		if p.id == "" || c.ID == p.id {
			return c
		}
		found = cmp.Or(found, c)
	}
	return found
}

// endsBefore reports whether p starts another call, although its index does not say so.
func (c *chatCall) endsBefore(p piece) bool {
	sameID := p.id != "" && p.id == c.ID
	switch {
	case p.name == "":
		return c.restartsAt(p) && c.String() != "{}" && p.args != "{}" && p.args != c.String()
	case c.Name == "":
		return c.Whole() && c.restartsAt(p)
	case p.id != "" && c.ID != "" && !sameID:
		return true
	case p.name != c.Name:
		return c.String() != "" || p.index == "" // or else the name comes in pieces
	case p.args == "":
		return !sameID && p.index == "" && c.Whole()
	}
	return c.restartsAt(p) && c.String() != "{}" && p.args != c.String()
}

// restartsAt reports whether p opens an object although the call's is closed.
func (c *chatCall) restartsAt(p piece) bool {
	return strings.HasPrefix(p.args, "{") && c.Whole()
}
