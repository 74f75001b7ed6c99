package web

import (
	"net/http"
	"path/filepath"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// shell is the page before its script fills it.
func (s *Server) shell(w http.ResponseWriter, _ *http.Request) {
	base, writable := s.at.Base(), s.Watch == ""
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = h.Doctype(h.HTML(h.Lang("en"), h.Data("theme", s.Site.Settings.Theme),
		h.Head(h.Meta(h.Charset("utf-8")), h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1, interactive-widget=resizes-content")),
			h.TitleEl(g.Text("Tenon")), h.Link(h.Rel("icon"), h.Href(base+"/static/icon.svg")),
			h.Link(h.Rel("stylesheet"), h.Href(base+"/static/base.css")), h.Link(h.Rel("stylesheet"), h.Href(base+"/static/app.css")),
			h.Script(h.Type("module"), h.Src(base+"/static/app.js"))),
		h.Body(g.If(!writable, h.Class("watching")),
			h.Nav(h.ID("nav"), h.Aria("label", "Sessions"),
				h.Header(h.Strong(g.Text("Tenon")), h.Span(h.Class("dim"), text(filepath.Base(s.Site.Workspace.Root)))),
				h.A(h.Class("button"), h.Href("#"), h.ID("new"), g.Text("New session")),
				h.Input(h.Type("search"), h.ID("filter"), h.Placeholder("Filter"), h.Aria("label", "Filter the sessions")),
				h.Div(h.ID("sessions")),
				g.If(writable, h.Footer(h.A(h.Href(base+"/memory"), g.Text("Memory")), h.A(h.Href(base+"/board"), g.Text("Features")), h.A(h.Href(base+"/fleet"), g.Text("Fleet"))))),
			h.Main(topBar(),
				h.Div(h.ID("scroll"), h.TabIndex("0"), h.Aria("label", "Transcript"),
					h.Div(h.ID("chat"), h.Button(h.ID("earlier"), h.Hidden(""), g.Text("Show earlier messages")), h.Div(h.ID("blocks"), h.Role("log")), h.Div(h.ID("live"))),
					h.Div(h.ID("timeline"), h.Hidden(""))),
				h.Div(h.ID("foot"), h.Div(h.ID("question"), h.Aria("live", "assertive")), h.P(h.ID("notice"), h.Role("alert")), composer())),
			h.Aside(h.ID("state"), h.Aria("label", "Where the session stands"))))).Render(w) // it fails only if the browser has left
}

func topBar() g.Node {
	toggle := func(id, label string) g.Node { return h.Button(h.ID(id), h.Aria("pressed", "false"), g.Text(label)) }
	return h.Header(toggle("show-nav", "Sessions"), h.Div(h.ID("heading")), toggle("show-timeline", "Timeline"), toggle("show-state", "State"))
}

func composer() g.Node {
	return h.Form(h.ID("composer"), h.Data("limit", strconv.Itoa(maxRequestBytes)),
		h.Ul(h.ID("menu"), h.Role("listbox"), h.Aria("label", "Suggestions")), h.Div(h.ID("pictures")),
		h.Textarea(h.ID("input"), h.Rows("1"), h.AutoFocus(), h.Aria("label", "Message"), h.Aria("controls", "menu"), h.Placeholder("Message, / or @")),
		h.Input(h.Type("file"), h.ID("files"), h.Accept("image/*"), h.Multiple(), h.Hidden("")),
		h.Button(h.Type("button"), h.ID("attach"), h.Aria("label", "Attach a picture"), h.Title("Attach a picture"), g.Text("+")),
		h.Button(h.Class("primary"), g.Text("Send")))
}
