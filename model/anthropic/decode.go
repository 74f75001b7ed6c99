package anthropic

import (
	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

type decoder struct {
	draft  *wire.Draft
	blocks map[int64]*block
}

type block struct {
	*wire.Block
	signature string
	streamed  bool // the input comes in deltas, and not with the block's start
}

func newDecoder(d *wire.Draft) wire.Decoder {
	return &decoder{draft: d, blocks: map[int64]*block{}}
}

func (d *decoder) Event(kind string, event gjson.Result) (last bool) {
	switch kind {
	case "message_start":
		d.usage(event.Get("message.usage"))
	case "content_block_start":
		d.start(event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		d.delta(event.Get("index").Int(), event.Get("delta"))
	case "message_delta":
		d.stop(event.Get("delta.stop_reason").Str)
		d.usage(event.Get("usage"))
	case "message_stop":
		return true
	case "message":
		for i, content := range event.Get("content").Array() {
			d.start(int64(i), content)
		}
		d.stop(event.Get("stop_reason").Str)
		d.usage(event.Get("usage"))
		return event.Get("content").Exists()
	}
	return false
}

func (d *decoder) open(index int64, kind model.Kind) *block {
	d.blocks[index] = &block{Block: d.draft.Open(kind)}
	return d.blocks[index]
}

// at returns the block that a delta belongs to, which the server may not have started.
func (d *decoder) at(index int64, kind model.Kind) *block {
	if b := d.blocks[index]; b != nil && b.Kind == kind {
		return b
	}
	return d.open(index, kind)
}

func (d *decoder) start(index int64, content gjson.Result) {
	switch content.Get("type").Str {
	case "text":
		d.open(index, model.Text).Add(content.Get("text").Str)
	case "thinking":
		b := d.open(index, model.Reasoning)
		b.Add(content.Get("thinking").Str)
		b.sign(content.Get("signature").Str)
	case "redacted_thinking":
		d.open(index, model.Reasoning).Native = wire.Object{"redacted": content.Get("data").Str}
	case "tool_use":
		b := d.open(index, model.Call)
		b.ID, b.Name = content.Get("id").Str, content.Get("name").Str
		// A stream starts each call with an empty input, which must not pass for a whole one.
		if input := wire.Arguments(content.Get("input")); input != "{}" {
			b.Add(input)
		}
	}
}

func (d *decoder) delta(index int64, delta gjson.Result) {
	switch delta.Get("type").Str {
	case "text_delta":
		d.at(index, model.Text).Add(delta.Get("text").Str)
	case "thinking_delta":
		d.at(index, model.Reasoning).Add(delta.Get("thinking").Str)
	case "signature_delta":
		d.at(index, model.Reasoning).sign(delta.Get("signature").Str)
	case "input_json_delta":
		b, piece := d.at(index, model.Call), delta.Get("partial_json").Str
		if !b.streamed && piece != "" {
			b.streamed = true
			b.Set("")
		}
		b.Add(piece)
	}
}

func (b *block) sign(piece string) {
	if b.signature += piece; b.signature != "" {
		b.Native = wire.Object{"signature": b.signature}
	}
}

func (d *decoder) stop(reason string) {
	switch reason {
	case "":
	case "max_tokens", "model_context_window_exceeded":
		d.draft.Stop = model.StopLength
	case "refusal":
		d.draft.Stop = model.StopRefusal
	default:
		d.draft.Stop = model.StopEnd
	}
}

// usage takes the counts that an event has. They are totals, not increments.
func (d *decoder) usage(usage gjson.Result) {
	u := &d.draft.Usage
	for field, count := range map[string]*int{
		"input_tokens":                &u.Input,
		"cache_read_input_tokens":     &u.CacheRead,
		"cache_creation_input_tokens": &u.CacheWrite,
		"output_tokens":               &u.Output,
	} {
		if n := int(usage.Get(field).Int()); n > 0 {
			*count = n
		}
	}
}
