package digest

import (
	_ "embed"
	"net/url"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/clip"
	"tenon/internal/memory"
	"tenon/internal/page"
)

// Generator is in every page that Page makes.
const Generator = "tenon memory site"

//go:embed site.css
var style string

//go:embed search.js
var script string

// Page returns the digest as one page that needs no other file.
func (d Digest) Page() page.Page {
	var links, parts g.Group
	part := func(id, title string, count int, body ...g.Node) {
		if count > 0 {
			links = append(links, h.A(h.Href("#"+id), g.Text(title), h.Small(g.Text(strconv.Itoa(count)))))
			parts = append(parts, h.Section(h.ID(id), h.H2(g.Text(title)), g.Group(body)))
		}
	}
	part("map", "Architecture", len(d.Coverage.Areas), d.diagram())
	stale := d.where(func(r memory.Checked) bool { return r.Status == memory.Stale })
	part("stale", "Stale", len(stale), h.P(h.Class("dim"), g.Text("Their evidence has changed. "), h.Code(g.Text("tenon memory refresh")), g.Text(" revisits them.")), names(memory.Names(stale)))
	for _, s := range d.sections() {
		part(s.kind, s.title, len(s.records), h.Div(h.Class("cards"), g.Map(s.records, d.card)))
	}
	unread, lists := len(d.Coverage.Unmapped), g.Group{}
	for _, area := range d.Coverage.Areas {
		unread, lists = unread+len(area.Unread), append(lists, fileList(area.Name, area.Unread))
	}
	part("unread", "Unread", unread, lists, fileList("In no subsystem", d.Coverage.Unmapped))

	return page.Page{Title: "Memory of " + d.Project, Generator: Generator, Style: style, Script: script, Body: g.Group{
		h.Nav(h.Input(h.Type("search"), h.ID("search"), h.Placeholder("Search"), h.Aria("label", "Search")), links),
		h.Main(h.H1(g.Text("Memory of "+d.Project)),
			h.P(h.Class("dim"), g.Textf("%s. %s. ", memory.Tally(d.Records), d.Coverage.Summary()), g.If(d.Commit != "", g.Textf("At %.10s. ", d.Commit)), g.Text(caveat)),
			h.P(h.ID("found"), h.Role("status")), parts),
	}}
}

func recordID(name string) string { return "record-" + strings.ToLower(name) }

func href(name string) g.Node { return h.Href("#" + url.PathEscape(recordID(name))) }

func names(all []string) g.Node {
	return g.If(len(all) > 0, h.P(h.Class("names"), g.Map(all, func(name string) g.Node { return h.A(href(name), g.Text(name)) })))
}

func (d Digest) card(r memory.Checked) g.Node {
	related, described := r.Links, r
	described.Links = nil
	if r.Kind == "subsystem" {
		related = memory.Names(d.where(func(other memory.Checked) bool { return slices.Contains(other.Links, r.Name) }))
	}
	area := d.area(r.Name)
	return h.Article(h.ID(recordID(r.Name)), h.Class("card"), h.Data("kind", r.Kind),
		h.Header(h.H3(g.Text(r.Name)), g.Map([]string{r.Basis, r.Severity, r.State, string(r.Status)}, page.Badge)),
		h.P(h.Class("text"), g.Text(r.Text)),
		g.If(r.Kind == "subsystem", h.P(h.Class("dim"), h.Progress(h.Value(strconv.Itoa(len(area.Read))), h.Max(strconv.Itoa(max(1, len(area.Read)+len(area.Unread))))),
			g.Text(area.Progress()))),
		g.Map(r.Changes, func(change string) g.Node { return h.Pre(h.Class("change"), g.Text(change)) }),
		g.Map(r.Spans, func(s memory.Span) g.Node { return code(s, r.Kind == "finding") }),
		g.Map(described.Facts(), func(fact string) g.Node { return h.P(h.Class("dim"), g.Text(fact)) }),
		names(related))
}

func code(s memory.Span, open bool) g.Node {
	var lines g.Group
	for line := range strings.Lines(string(s.Text)) {
		lines = append(lines, h.Span(h.Data("line", strconv.Itoa(s.From+len(lines))), g.Text(line)))
	}
	return h.Details(g.If(open, g.Attr("open")), h.Summary(h.Code(g.Text(s.String()))), h.Pre(h.Class("code"), lines))
}

func fileList(title string, files []string) g.Node {
	return g.If(len(files) > 0, h.Article(h.Class("card"), h.Details(
		h.Summary(g.Textf("%s: %s", title, clip.Count(len(files), "file"))), h.Pre(g.Text(strings.Join(files, "\n"))))))
}
