package web

import (
	"fmt"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/clip"
	"tenon/internal/page"
	"tenon/internal/transcript"
)

// mostSpans bounds the timeline, which has the latest turn first.
const mostSpans = 1_000

func (t *tab) charts() g.Node {
	if t.view != "timeline" {
		return nil
	}
	charts, room := g.Group{h.P(h.Class("legend"), g.Map([]string{"model", "tool", "failed", "cached", "input", "output"}, func(kind string) g.Node { return span(kind, kind) }))}, mostSpans
	for _, turn := range slices.Backward(t.timeline.Turns) {
		if room == 0 {
			return append(charts, span("dim", "Earlier steps are left out."))
		}
		turn.Spans = turn.Spans[max(0, len(turn.Spans)-room):]
		charts, room = append(charts, chart(turn)), room-len(turn.Spans)
	}
	return charts
}

// chart draws time on one scale for the turn, and tokens on another.
func chart(turn transcript.Turn) g.Node {
	length, most, input, cached := time.Millisecond, 1, 0, 0
	for _, s := range turn.Spans {
		length, most = max(length, s.Began.Add(s.Took).Sub(turn.Began)), max(most, s.Usage.Prompt()+s.Usage.Output)
		input, cached = input+s.Usage.Prompt(), cached+s.Usage.CacheRead
	}
	row := func(s transcript.Span) g.Node {
		kind, label, u := "tool", s.Label, s.Usage
		if s.Step > 0 {
			kind, label = "model", fmt.Sprint("step ", s.Step)
		} else if s.Failed {
			kind = "failed"
		}
		whole := float64(most)
		return h.Tr(h.Class(kind), h.Th(g.Attr("scope", "row"), h.Title(label), text(label)),
			h.Td(bars(bar(kind, float64(s.Began.Sub(turn.Began)), float64(s.Took), float64(length)))), h.Td(g.Text(fine(s.Took))),
			h.Td(g.If(s.Step > 0, bars(bar("cached", 0, float64(u.CacheRead), whole), bar("input", float64(u.CacheRead), float64(u.Prompt()-u.CacheRead), whole),
				bar("output", float64(u.Prompt()), float64(u.Output), whole)))), h.Td(g.If(s.Step > 0, g.Text(s.Spent()))))
	}
	return h.Section(h.Class("card"), h.H2(text(fmt.Sprintf("Turn %d: %s", turn.Number, clip.Line(turn.Title, 80)))),
		h.P(h.Class("dim"), g.Textf("%s, %s tokens in, %d%% from the cache", transcript.Duration(length), transcript.Tokens(input), 100*cached/max(1, input))),
		h.Table(g.Map(turn.Spans, row)))
}

func fine(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return transcript.Duration(d)
}

const barWidth, thinnest = 1000, 12

func bars(shapes ...g.Node) g.Node {
	return h.SVG(g.Attr("viewBox", fmt.Sprint("0 0 ", barWidth+thinnest, " 10")), g.Attr("preserveAspectRatio", "none"), h.Aria("hidden", "true"), g.Group(shapes))
}

// bar is never too thin to see.
func bar(class string, from, size, whole float64) g.Node {
	return g.If(size > 0, page.Shape("rect", class, "x width height", barWidth*from/whole, max(thinnest, barWidth*size/whole), 10))
}
