package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
)

// A Draft is a reply in the making.
type Draft struct {
	// Stop is set once the server has said that the reply is over.
	Stop  model.Stop
	Usage model.Usage

	emit    func(model.Delta)
	oneCall bool
	blocks  []*Block
	flat    flat
}

// A Block is a part in the making.
type Block struct {
	Kind     model.Kind
	ID, Name string
	// Native is encoded as JSON when the reply is complete.
	Native any

	content strings.Builder
	emit    func(model.Delta)
}

// Open adds an empty block to the end of the reply.
func (d *Draft) Open(kind model.Kind) *Block {
	b := &Block{Kind: kind, emit: d.emit}
	d.blocks = append(d.blocks, b)
	return b
}

// Add extends the block's text or arguments, and passes text on as a delta.
func (b *Block) Add(s string) {
	b.content.WriteString(s)
	switch {
	case s == "":
	case b.Kind == model.Text:
		b.emit(model.Delta{Text: s})
	case b.Kind == model.Reasoning:
		b.emit(model.Delta{Reasoning: s})
	}
}

// Set replaces the block's content with the server's final word on it.
func (b *Block) Set(s string) {
	if missed, ok := strings.CutPrefix(s, b.String()); ok {
		b.Add(missed)
		return
	}
	b.content.Reset()
	b.content.WriteString(s)
}

// String returns the block's text or arguments so far.
func (b *Block) String() string { return b.content.String() }

// Whole reports whether the block holds a call with complete arguments.
func (b *Block) Whole() bool { return b.Kind == model.Call && gjson.Valid(b.String()) }

// Arguments returns a call's arguments, whether they came as a string or as JSON.
func Arguments(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return value.Raw
	}
	return value.String()
}

// endsInCall reports whether the reply so far ends with a complete call.
func (d *Draft) endsInCall() bool {
	n := len(d.blocks)
	return n > 0 && d.blocks[n-1].Name != "" && d.blocks[n-1].Whole()
}

// cutShort ends a reply that starts a call too many, and reports whether it did.
// Calls that arrive whole are kept, as the time for them has been spent.
func (d *Draft) cutShort() bool {
	n := len(d.blocks)
	if !d.oneCall || d.Stop != "" || n < 2 || d.blocks[n-1].Kind != model.Call || d.blocks[n-1].Whole() || !slices.ContainsFunc(d.blocks, (*Block).Whole) {
		return false
	}
	d.blocks, d.Stop = d.blocks[:n-1], model.StopEnd
	return true
}

// Started reports whether the model has produced anything.
func (d *Draft) Started() bool { return d.size() > 0 }

func (d *Draft) size() int {
	size := 0
	for _, b := range d.blocks {
		size += b.content.Len()
	}
	return size
}

func (d *Draft) reply(origin string) model.Reply {
	d.endContent()
	reply := model.Reply{
		Message: model.Message{Role: model.Assistant, Origin: origin},
		Stop:    cmp.Or(d.Stop, model.StopEnd),
		Usage:   d.Usage,
	}
	for _, b := range d.blocks {
		part := model.Part{Kind: b.Kind, ID: b.ID, Name: b.Name}
		if b.Kind == model.Call {
			part.Args = b.String()
		} else {
			part.Text = b.String()
		}
		if b.Native != nil {
			part.Native, _ = json.Marshal(b.Native) // made of decoded JSON, so it encodes
		}
		reply.Parts = append(reply.Parts, part)
	}
	return reply
}
