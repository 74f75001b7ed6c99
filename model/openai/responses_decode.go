package openai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

// A responsesDecoder hears of an item up to three times: in deltas, when it is
// done, and in the final response. Servers leave out any of the three.
type responsesDecoder struct {
	draft *wire.Draft
	items []*item
}

type item struct {
	*wire.Block
	id, index string // either may be empty
	done      bool
}

func (d *responsesDecoder) Event(kind string, event gjson.Result) (last bool) {
	switch strings.TrimPrefix(kind, "response.") {
	case "output_item.added":
		if kind, ok := itemKind(event.Get("item")); ok {
			d.open(kind, event).read(event.Get("item"), false)
		}
	case "output_item.done":
		if kind, ok := itemKind(event.Get("item")); ok {
			d.find(kind, event).read(event.Get("item"), true)
		}
	case "output_text.delta", "refusal.delta":
		d.find(model.Text, event).Add(event.Get("delta").Str)
	case "reasoning_summary_text.delta", "reasoning_text.delta", "reasoning.delta":
		d.find(model.Reasoning, event).Add(event.Get("delta").Str)
	case "reasoning_summary_part.added":
		if it := d.find(model.Reasoning, event); it.String() != "" {
			it.Add("\n\n")
		}
	case "function_call_arguments.delta":
		d.find(model.Call, event).Add(event.Get("delta").Str)
	case "function_call_arguments.done":
		it := d.find(model.Call, event)
		it.Name = cmp.Or(it.Name, event.Get("name").Str)
		it.Set(cmp.Or(wire.Arguments(event.Get("arguments")), it.String()))
	case "completed", "incomplete", "done":
		d.finish(event.Get("response"), kind == "response.incomplete")
		return true
	case "":
		if event.Get("output").Exists() {
			d.finish(event, false)
			return true
		}
	}
	return false
}

func itemKind(value gjson.Result) (model.Kind, bool) {
	switch value.Get("type").Str {
	case "message":
		return model.Text, true
	case "reasoning":
		return model.Reasoning, true
	case "function_call":
		return model.Call, true
	}
	return "", false
}

// place returns what an event says of the item that it belongs to.
func place(event gjson.Result) (id, index string) {
	return cmp.Or(event.Get("item_id").Str, event.Get("item.id").Str), event.Get("output_index").Raw
}

func (d *responsesDecoder) open(kind model.Kind, event gjson.Result) *item {
	it := &item{Block: d.draft.Open(kind)}
	it.id, it.index = place(event)
	d.items = append(d.items, it)
	return it
}

// find returns the unfinished item that an event belongs to, or else a new one.
func (d *responsesDecoder) find(kind model.Kind, event gjson.Result) *item {
	id, index := place(event)
	callID := event.Get("item.call_id").Str
	var likely *item
	for _, it := range slices.Backward(d.items) {
		switch {
		case it.Kind != kind, it.done:
		case id != "" && it.id == id, callID != "" && it.ID == callID:
			return it
		case index == "" || it.index == "" || it.index == index:
			likely = cmp.Or(likely, it)
		}
	}
	if likely == nil {
		return d.open(kind, event)
	}
	return likely
}

// read takes what a copy of the item has, and keeps what it lacks.
func (it *item) read(value gjson.Result, done bool) {
	it.done = done
	content := textOf(value.Get("content"), "")
	switch it.Kind {
	case model.Call:
		it.ID = cmp.Or(value.Get("call_id").Str, it.ID, value.Get("id").Str)
		it.Name = cmp.Or(value.Get("name").Str, it.Name)
		content = wire.Arguments(value.Get("arguments"))
	case model.Text:
		content = cmp.Or(content, value.Get("content.0.refusal").Str)
		if phase := value.Get("phase").Str; phase != "" {
			it.Native = wire.Object{"phase": phase}
		}
	case model.Reasoning:
		// With nothing stored, an item that holds only an id and a summary cannot go back.
		if done && (content != "" || value.Get("encrypted_content").Str != "") {
			native, _ := value.Value().(wire.Object)
			delete(native, "status") // output only
			if native["summary"] == nil {
				native["summary"] = []any{}
			}
			it.Native = native
		}
		content = cmp.Or(content, textOf(value.Get("summary"), "\n\n"))
	}
	if content != "" {
		it.Set(content)
	}
}

func (d *responsesDecoder) finish(response gjson.Result, incomplete bool) {
	// Ids may differ from the stream's, so items pair up by their order within a kind.
	unpaired := slices.Clone(d.items)
	for _, value := range response.Get("output").Array() {
		kind, ok := itemKind(value)
		if !ok {
			continue
		}
		i := slices.IndexFunc(unpaired, func(it *item) bool { return it.Kind == kind })
		if i < 0 {
			d.open(kind, gjson.Result{}).read(value, true)
			continue
		}
		if it := unpaired[i]; !it.done || kind == model.Reasoning && it.Native == nil {
			it.read(value, true)
		}
		unpaired = slices.Delete(unpaired, i, i+1)
	}
	d.draft.Usage = readUsage(response.Get("usage"), "input_tokens", "output_tokens")
	switch {
	case response.Get("incomplete_details.reason").Str == "content_filter",
		response.Get(`output.#(content.0.type=="refusal")`).Exists():
		d.draft.Stop = model.StopRefusal
	case incomplete, response.Get("status").Str == "incomplete":
		d.draft.Stop = model.StopLength
	}
}
