// Package feed shows a transcript in a window that scrolls. It lays out only the blocks
// in sight, and holds its place by a block, so that a long session costs no more than a
// short one and nothing that happens elsewhere moves what is being read.
package feed

import (
	"cmp"
	"maps"
	"strings"

	"tenon/internal/transcript"
	"tenon/internal/tui/markdown"
	"tenon/internal/tui/styled"
)

// kept is how many blocks either side of the window keep their drawings.
const kept = 200

// A Feed is a window on a transcript.
type Feed struct {
	source *transcript.Transcript
	// settled counts the transcript's blocks at the last Sync. After them come those
	// of streaming, which are the thought, the reply or the user's command so far, and
	// the messages that wait.
	settled        int
	streaming      []*transcript.Block
	thought, reply transcript.Block
	command        transcript.Block

	width, height int
	drawings      map[int]*drawing
	// flipped has the blocks that are not as allOpen says.
	flipped map[int]bool
	allOpen bool

	// top is the first row in sight. Unless it is held, it follows the end.
	top  place
	held bool
	// reading counts the letters of its block before top, from a resize until the next scroll.
	reading   int
	selection selection
}

// A place is a row of a block.
type place struct{ block, row int }

func (p place) compare(q place) int { return cmp.Or(p.block-q.block, p.row-q.row) }

// A drawing is a block's rows, and what they were made from.
type drawing struct {
	key  drawingKey
	rows []styled.Line
	// gap is 1 if a blank row comes first.
	gap      int
	folds    bool
	document markdown.Document
}

type drawingKey struct {
	block          *transcript.Block
	version, width int
	open           bool
}

func (d *drawing) len() int { return d.gap + len(d.rows) }

func (d *drawing) row(i int) styled.Line {
	if i < d.gap || i >= d.len() {
		return styled.Line{}
	}
	return d.rows[i-d.gap]
}

// New returns a feed that shows the end of a transcript.
func New(source *transcript.Transcript) *Feed {
	f := &Feed{
		source: source, drawings: map[int]*drawing{}, flipped: map[int]bool{},
		thought: transcript.Block{Kind: transcript.Reasoning}, reply: transcript.Block{Kind: transcript.Assistant},
		command: transcript.Block{Kind: transcript.Action, Calls: []*transcript.Call{{Name: "!", Running: true}}},
	}
	f.Sync()
	return f
}

// Sync must follow each change of the transcript.
func (f *Feed) Sync() {
	settled, streaming := f.settled, f.streaming
	f.settled, f.streaming = len(f.source.Blocks), nil
	f.stream(&f.thought, f.source.Live.Reasoning)
	f.stream(&f.reply, f.source.Live.Text)
	f.streamCommand()
	f.streaming = append(f.streaming, f.source.Waiting...)
	// A streaming block moves when another is added before it, and places in it go along.
	for _, p := range []*place{&f.top, &f.selection.from.place, &f.selection.to.place} {
		if i := p.block - settled; 0 <= i && i < len(streaming) {
			p.block = f.find(streaming[i].Kind, settled)
		}
	}
}

func (f *Feed) stream(b *transcript.Block, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if text = strings.TrimLeft(text, "\n"); text != b.Text {
		b.Text = text
		b.Version++
	}
	f.streaming = append(f.streaming, b)
}

func (f *Feed) streamCommand() {
	live, call := f.source.Live, f.command.Calls[0]
	if live.Command == "" {
		return
	}
	if call.Title != live.Command || call.Output != live.Output {
		call.Title, call.Output = live.Command, live.Output
		f.command.Version++
	}
	f.streaming = append(f.streaming, &f.command)
}

// find returns the first block of a kind from an index on, or else the last block.
func (f *Feed) find(kind transcript.Kind, from int) int {
	for i := from; i < f.len(); i++ {
		if f.block(i).Kind == kind {
			return i
		}
	}
	return max(0, f.len()-1)
}

func (f *Feed) len() int { return f.settled + len(f.streaming) }

func (f *Feed) block(i int) *transcript.Block {
	if i < f.settled {
		return f.source.Blocks[i]
	}
	return f.streaming[i-f.settled]
}

func (f *Feed) drawing(i int) *drawing {
	if i >= f.len() {
		return &drawing{}
	}
	d, b := f.drawings[i], f.block(i)
	if d == nil {
		d = &drawing{document: markdown.Document{Indent: gutter}}
		f.drawings[i] = d
	}
	if key := (drawingKey{b, b.Version, f.width, f.allOpen != f.flipped[i]}); d.key != key {
		p := pen{width: f.width, open: key.open, streaming: i >= f.settled, document: &d.document}
		p.block(b)
		if d.key, d.rows, d.folds, d.gap = key, p.rows, p.folds, 1; i > 0 && isBrief(f.block(i-1)) && isWork(b) {
			d.gap = 0
		}
	}
	return d
}

// Rows returns what is in sight, which is fewer rows than the height if the transcript is short.
func (f *Feed) Rows() (rows []styled.Line) {
	f.settle()
	for p := f.top; p.block < f.len() && len(rows) < f.height; p = (place{p.block + 1, 0}) {
		for d := f.drawing(p.block); p.row < d.len() && len(rows) < f.height; p.row++ {
			rows = append(rows, f.selection.mark(p, d.row(p.row)))
		}
	}
	if len(f.drawings) > 4*kept {
		maps.DeleteFunc(f.drawings, func(i int, _ *drawing) bool { return i < f.top.block-kept || i > f.top.block+kept })
	}
	return rows
}
