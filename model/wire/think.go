package wire

import (
	"slices"
	"strings"

	"tenon/model"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	space      = " \t\r\n"
)

// flat is the state of a reply in a format that has one field for text and one
// for reasoning, where a server may leave the reasoning in the text, in tags.
type flat struct {
	text, reasoning *Block
	inTags          bool
	held            string // content that may turn out to be part of a tag
}

// Reasoning returns the reply's one block of reasoning.
func (d *Draft) Reasoning() *Block {
	if d.flat.reasoning == nil {
		d.flat.reasoning = &Block{Kind: model.Reasoning, emit: d.emit}
		d.blocks = slices.Insert(d.blocks, 0, d.flat.reasoning)
	}
	return d.flat.reasoning
}

// Content adds to the reply's one block of text. What comes in think tags before
// any text is reasoning.
func (d *Draft) Content(s string) {
	f := &d.flat
	s, f.held = f.held+s, ""
	switch {
	case f.text != nil:
		f.text.Add(s)
	case f.inTags:
		d.thought(s)
	default:
		d.opening(s)
	}
}

// opening decides what the content starts with, once enough of it is there.
func (d *Draft) opening(s string) {
	f := &d.flat
	start := strings.TrimLeft(s, space)
	if rest, ok := strings.CutPrefix(start, thinkOpen); ok {
		f.inTags = true
		d.thought(rest)
		return
	}
	if strings.HasPrefix(thinkOpen, start) {
		f.held = s
		return
	}
	f.text = d.Open(model.Text)
	f.text.Add(start)
}

func (d *Draft) thought(s string) {
	if thought, rest, closed := strings.Cut(s, thinkClose); closed {
		d.Reasoning().Add(thought)
		d.flat.inTags = false
		d.opening(rest)
		return
	}
	if i := strings.LastIndexByte(s, '<'); i >= 0 && strings.HasPrefix(thinkClose, s[i:]) {
		s, d.flat.held = s[:i], s[i:]
	}
	d.Reasoning().Add(s)
}

// endContent releases what was held back.
func (d *Draft) endContent() {
	f := &d.flat
	switch {
	case f.inTags:
		d.Reasoning().Add(f.held)
	case strings.Trim(f.held, space) != "":
		d.Open(model.Text).Add(strings.TrimLeft(f.held, space))
	case f.text != nil && f.reasoning == nil:
		// Some templates put the opening tag in the prompt, so only the closing one shows.
		thought, text, ok := strings.Cut(f.text.String(), "\n"+thinkClose+"\n")
		if ok && !containsAny(thought, thinkOpen, "```") {
			d.Reasoning().content.WriteString(thought)
			f.text.Set(strings.TrimLeft(text, space))
		}
	}
}

// Tagged returns reasoning in the form in which Content reads it.
func Tagged(reasoning string) string { return thinkOpen + reasoning + thinkClose + "\n\n" }
