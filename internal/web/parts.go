package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/page"
	"tenon/internal/transcript"
	"tenon/internal/workspace"
)

// The functions in this file draw the parts of a page around its transcript.

const mostFiles = 50

func (t *tab) heading() g.Node {
	status := t.chat.Status()
	return g.Group{
		h.H1(text(cmp.Or(t.transcript.Title, "New session"))), span("dim model", status.Model),
		h.Button(h.Class("command"), h.Data("do", "mode"), h.Title("Change the mode"), text(status.Mode+" mode")),
	}
}

func (t *tab) live() g.Node {
	tr := t.transcript
	if len(tr.Blocks) == 0 && !tr.Live.Busy {
		return h.Div(h.Class("welcome"), h.H2(g.Text("What shall we do?")), h.P(h.Class("dim"), text(t.chat.Status().Dir)))
	}
	doing := cmp.Or(tr.Retry, "Working")
	if tr.Live.Reasoning != "" && tr.Live.Text == "" {
		doing = "Thinking: " + clip.Line(tr.Live.Reasoning[max(0, len(tr.Live.Reasoning)-100):], 100)
	}
	return g.Group{
		g.If(tr.Live.Text != "", h.Div(h.Class("block assistant"), markdown(tr.Live.Text))),
		g.If(tr.Live.Command != "", h.Div(h.Class("block tool"), call(&transcript.Call{Name: "!", Title: tr.Live.Command, Output: tr.Live.Output, Running: true}))),
		g.Map(tr.Waiting, t.block),
		g.If(tr.Live.Busy && tr.Question == nil, h.Div(h.Class("block line"), h.Span(h.Class("dot running")), span("dim", doing),
			h.Button(h.Class("command"), h.Data("do", "interrupt"), g.Text("Interrupt")))),
	}
}

func (t *tab) question() g.Node {
	q := t.transcript.Question
	if q == nil {
		return nil
	}
	subject := pre(q.Title)
	if q.Tool == "ask" {
		subject = markdown(q.Title)
	} else if q.Diff != "" {
		subject = diff(q.Diff)
	}
	return h.Div(h.Class("card"), h.Role("group"), h.Aria("label", transcript.Heading(*q)), h.H2(text(transcript.Heading(*q))), subject,
		g.If(q.Reason != "", h.P(h.Class("dim"), text(q.Reason))),
		h.Div(h.Class("choices"), g.Map(transcript.Choices(*q), func(c transcript.Choice) g.Node {
			answer, _ := json.Marshal(c.Answer) // it has only strings
			return h.Form(h.Data("answer", string(answer)),
				g.If(c.Cue != "", h.Input(h.Placeholder(c.Cue), h.Aria("label", c.Cue), g.If(c.Label == "", h.Required()))),
				h.Button(g.If(c.Answer.Allow == event.Once, h.Class("primary")), text(cmp.Or(c.Label, "Answer"))))
		})))
}

func (t *tab) state() g.Node {
	tr := t.transcript
	section := func(title string, shown bool, content ...g.Node) g.Node {
		return g.If(shown, h.Section(h.H2(g.Text(title)), g.Group(content)))
	}
	files, u := tr.Files(), tr.Usage
	return g.Group{
		section("Verify", true, page.Badge(string(cmp.Or(tr.Check, transcript.NotChecked))), h.P(h.Code(text(tr.Verifier())))),
		section("Context", tr.Setup.Window > 0, h.Progress(h.Value(strconv.Itoa(tr.Context)), h.Max(strconv.Itoa(tr.Setup.Window)), h.Aria("label", "Context")),
			h.P(h.Class("dim"), g.Textf("%s of %s tokens", transcript.Tokens(tr.Context), transcript.Tokens(tr.Setup.Window)))),
		section("Cost", u.Prompt() > 0, g.If(tr.Cost > 0, g.Text(transcript.Dollars(tr.Cost))),
			h.P(h.Class("dim"), g.Textf("%s in, %d%% cached, %s out", transcript.Tokens(u.Prompt()), 100*u.CacheRead/max(1, u.Prompt()), transcript.Tokens(u.Output)))),
		section("Tasks", len(tr.Tasks) > 0, h.Ul(g.Map(tr.Tasks, func(task event.Task) g.Node { return h.Li(h.Data("task", task.Status), text(task.Text)) }))),
		section("Changed", len(files) > 0,
			h.Ul(g.Map(files[:min(len(files), mostFiles)], func(c event.Change) g.Node { return h.Li(h.Code(text(workspace.Display(tr.Setup.Dir, c.Path)))) })),
			g.If(len(files) > mostFiles, span("dim", fmt.Sprintf("and %d more", len(files)-mostFiles))),
			h.P(command("/diff", "Show diff", "Show all that the session has changed"), command("/undo", "Undo turn", "Take the last turn back; /redo brings it again"))),
	}
}
