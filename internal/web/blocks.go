package web

import (
	"fmt"
	"path/filepath"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/page"
	"tenon/internal/transcript"
)

func (t *tab) block(b *transcript.Block) g.Node {
	class, content := t.content(b)
	if b.Undone {
		class += " undone"
	}
	return h.Div(h.Class("block "+class), content)
}

func (t *tab) content(b *transcript.Block) (class string, content g.Node) {
	switch b.Kind {
	case transcript.User:
		return "user", g.Group{
			h.Div(h.Class("said"), text(b.Text), g.Map(b.Names, func(name string) g.Node { return span("chip", filepath.Base(name)) })),
			g.If(b.Awaits != "", span("dim", "waits for "+b.Awaits)),
			g.If(b.Opens > 0 && !b.Undone, command(fmt.Sprint("/rewind ", b.Opens-1), "Rewind", "Take back this turn and all later ones, with their changes to files")),
		}
	case transcript.Assistant:
		return "assistant", markdown(b.Text)
	case transcript.Reasoning:
		return "aside", fold(g.Text("Thought"), pre(b.Text), false)
	case transcript.Looks:
		if len(b.Calls) > 1 {
			return "tool", fold(span("dim", b.Summary()), g.Map(b.Calls, call), false)
		}
		fallthrough
	case transcript.Action:
		return "tool", call(b.Calls[0])
	case transcript.Agent:
		return "agent card", t.card(b)
	case transcript.Panel:
		return "agent card", g.Group{h.Strong(text(b.Detail)), pre(b.Text), h.Div(h.Class("choices"), g.Map(b.Actions, func(a event.Action) g.Node {
			return h.Button(h.Class("command"), h.Data("do", "run"), h.Data("text", a.Name+" "+a.Args), h.Title(a.Line()), text(a.Label))
		}))}
	case transcript.Aside:
		return "aside", fold(text(b.Text), pre(b.Detail), false)
	case transcript.Warning:
		return "warning", text(b.Text)
	case transcript.End:
		return "end", h.Span(h.Data("is", string(b.Outcome)), text(b.Text))
	}
	if b.Diff {
		return "local", g.Group{span("dim", b.Detail), diff(b.Text)}
	}
	return "local", g.Group{span("dim", b.Detail), pre(b.Text)}
}

// command is a button that submits a line.
func command(line, label, help string) g.Node {
	return h.Button(h.Class("command"), h.Data("submit", line), h.Title(help), text(label))
}

// fold is only its line if there is nothing to show below it.
func fold(line, rest g.Node, open bool) g.Node {
	if rest == nil {
		return h.Div(h.Class("line"), line)
	}
	return h.Details(g.If(open, g.Attr("open")), h.Summary(h.Class("line"), line), rest)
}

func call(c *transcript.Call) g.Node {
	state, rest := "done", pre(c.Output)
	switch {
	case c.Running:
		state = "running"
	case c.Failed:
		state = "failed"
	case c.Diff != "":
		rest = diff(c.Diff)
	}
	title := clip.Line(c.Title, 120)
	if title != c.Title {
		rest = g.Group{pre(c.Title), rest}
	}
	return fold(g.Group{
		h.Span(h.Class("dot "+state), h.Role("img"), h.Aria("label", state)), h.Strong(text(c.Name)), h.Code(text(title)),
		g.If(c.Took >= 100*time.Millisecond, span("dim", transcript.Duration(c.Took))),
	}, rest, state != "done" || c.Diff != "" || c.Name == "!")
}

func (t *tab) card(b *transcript.Block) g.Node {
	state := "stopped"
	if b.Card.Running {
		state = "working"
	} else if b.Card.Finished {
		state = "finished"
	}
	return g.Group{
		h.Header(h.Strong(text("Subagent "+b.Card.Name)), page.Badge(state), span("dim", b.Card.Spending), g.If(t.Watch == "", h.A(h.Href("#"+b.Card.Session), g.Text("Open")))),
		h.P(h.Class("dim"), text(clip.Line(b.Text, 300))), g.If(b.Card.Report != "", markdown(b.Card.Report)),
	}
}
