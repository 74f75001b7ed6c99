package desktop

import (
	"cmp"
	_ "embed"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/clip"
	"tenon/internal/page"
)

var (
	//go:embed picker.css
	pickerStyle string
	//go:embed picker.js
	pickerScript string
)

func (p *Picker) page() page.Page {
	heading, body := "Send to Tenon", p.form()
	switch {
	case len(p.Sessions) == 0:
		body = h.P(g.Text("There is no session yet. Start one with "), h.Code(g.Text("tenon")), g.Text(" in a project's folder, and send the text again."))
	case p.ended && p.sent == nil:
		heading, body = "Nothing was sent", h.P(g.Text("You can close this page."))
	case p.ended:
		heading, body = map[bool]string{false: "Sent to ", true: "Noted in "}[p.Note]+clip.Count(len(p.sent), "session"), p.receipt()
	}
	return page.Page{Title: heading, Generator: "Tenon", Style: pickerStyle, Script: pickerScript, Body: g.Group{h.Main(h.H1(g.Text(heading)), body)}}
}

func (p *Picker) form() g.Node {
	// A browser drops a text area's first line end.
	area := func(name, value string, more ...g.Node) g.Node {
		return h.Textarea(h.ID(name), h.Name(name), g.Group(more), g.Text("\n"+value))
	}
	return h.Form(h.Method("post"),
		g.Map(p.Problems, func(problem string) g.Node { return h.P(h.Class("problem"), h.Role("alert"), g.Text(problem)) }),
		h.Label(h.For("text"), g.Text("Text")),
		area("text", p.Text, h.Rows("6"), g.Attr("spellcheck", "false"), h.Placeholder("Nothing is selected or copied. You can paste here.")),
		h.Label(h.For("question"), g.Text("Question")),
		area("question", p.Question, h.Rows("2"), h.AutoFocus(), h.Placeholder("Optional. It goes under the quoted text.")),
		h.FieldSet(h.Legend(g.Text("Sessions")), h.Div(h.Class("sessions"), g.Map(p.Sessions, p.row))),
		h.FieldSet(h.Legend(g.Text("Send as")), h.Div(h.Class("kinds"),
			choice("radio", "as", "message", "Message", "Tenon starts on it now", g.If(!p.Note, h.Checked())),
			choice("radio", "as", "note", "Note", "Kept for the next turn", g.If(p.Note, h.Checked())))),
		h.Footer(h.Button(h.Class("send"), g.Text("Send")), h.Button(h.Name("cancel"), g.Text("Cancel")), h.Span(h.Class("dim"), g.Text("Ctrl or ⌘ + Enter sends"))))
}

func (p *Picker) row(s Session) g.Node {
	state, mark := s.State, g.If(slices.Contains(p.chosen, s.ID), h.Checked())
	if slices.Contains(p.sent, s.ID) {
		state, mark = "sent", h.Disabled()
	}
	return choice("checkbox", "to", s.ID, cmp.Or(s.Title, "No message yet"), s.Where, mark, page.Badge(state))
}

func choice(kind, name, value, title, detail string, mark g.Node, after ...g.Node) g.Node {
	return h.Label(h.Class("choice"), h.Input(h.Type(kind), h.Name(name), h.Value(value), mark),
		h.Div(h.Div(g.Text(title)), h.Div(h.Class("dim"), g.Text(detail))), g.Group(after))
}

func (p *Picker) receipt() (nodes g.Group) {
	for _, s := range p.Sessions {
		if slices.Contains(p.sent, s.ID) {
			nodes = append(nodes, h.P(h.Class("card"), g.Text(s.Title), h.Br(), h.Code(h.Class("dim"), g.Text("tenon --attach "+s.ID))))
		}
	}
	return append(nodes, h.P(g.Text("You can close this page.")))
}
