package report

import (
	"fmt"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/clip"
	"tenon/internal/eval"
	"tenon/internal/page"
)

const style = `main { max-width: 72rem; margin: auto; padding: 1rem; } .wide { overflow-x: auto; }
svg { width: 100%; max-width: 44rem; font-size: 13px; } .bar { fill: var(--accent); opacity: .55; } .range { stroke: var(--text); stroke-width: 2; }
td { vertical-align: top; } .badge[data-is=passed] { color: var(--good); } .badge[data-is=broken] { color: var(--warn); }`

// HTML returns the report as a page, whose links hold in the run's folder.
func (r Report) HTML() []byte {
	rows, most := r.rows(), 1.0
	for _, s := range r.Agents {
		if s.PerSolved != nil {
			most = max(most, s.PerSolved.Tokens)
		}
	}
	return page.Page{Title: "Evaluation", Generator: "tenon eval", Style: style, Body: g.Group{h.Main(
		h.H1(g.Text("Evaluation")), h.P(h.Class("dim"), g.Text(r.Model)),
		table(rows[0], g.Map(rows[1:], func(row []string) g.Node {
			return h.Tr(g.Map(row, func(cell string) g.Node { return h.Td(g.Text(cell)) }))
		})),
		g.Map(r.notes(), func(note string) g.Node { return h.P(g.Text(note)) }),
		r.chart("Pass rate, with its 95% interval", func(s Summary) bar { return bar{s.Rate, s.Low, s.High, fmt.Sprintf("%.0f%%", 100*s.Rate)} }),
		r.chart("Tokens per solved task", func(s Summary) bar {
			if s.PerSolved == nil {
				return bar{label: "none solved"}
			}
			return bar{length: s.PerSolved.Tokens / most, label: fmt.Sprintf("%.0f", s.PerSolved.Tokens)}
		}),
		h.H2(g.Text("Trials")), r.grid(),
	)}}.Render()
}

func table(head []string, rows g.Node) g.Node {
	return h.Div(h.Class("wide"), h.Table(h.THead(h.Tr(g.Map(head, func(name string) g.Node { return h.Th(g.Text(name)) }))), h.TBody(rows)))
}

// A bar's numbers are shares of the chart's width.
type bar struct {
	length, low, high float64
	label             string
}

func (r Report) chart(title string, of func(Summary) bar) g.Node {
	const left, width, step = 190.0, 400.0, 28.0
	var shapes g.Group
	for i, s := range r.Agents {
		b, y := of(s), float64(i)*step
		shapes = append(shapes, page.Label("name", 0, y+18, clip.Line(s.Name, 26)), page.Shape("rect", "bar", "x y width height", left, y+4, b.length*width, 20),
			page.Shape("line", "range", "x1 y1 x2 y2", left+b.low*width, y+14, left+b.high*width, y+14), page.Label("value", left+max(b.length, b.high)*width+8, y+18, b.label))
	}
	return g.Group{h.H2(g.Text(title)), h.SVG(h.Role("img"), h.Aria("label", title), g.Attr("viewBox", fmt.Sprintf("0 0 700 %.0f", step*float64(len(r.Agents)))), shapes)}
}

func (r Report) grid() g.Node {
	head, cells := []string{"case"}, map[[2]string][]eval.Trial{}
	var names []string
	for _, s := range r.Agents {
		head = append(head, s.Name)
	}
	for _, t := range r.Trials {
		names, cells[[2]string{t.Case, t.Agent}] = append(names, t.Case), append(cells[[2]string{t.Case, t.Agent}], t)
	}
	slices.Sort(names)
	return table(head, g.Map(slices.Compact(names), func(name string) g.Node {
		return h.Tr(h.Td(g.Text(name)), g.Map(head[1:], func(agent string) g.Node { return h.Td(g.Map(cells[[2]string{name, agent}], trial)) }))
	}))
}

func trial(t eval.Trial) g.Node {
	return h.Details(h.Summary(page.Badge(string(t.Outcome)), g.If(t.FalseDone, g.Text(" false done")), g.If(t.TimedOut, g.Text(" timed out"))),
		h.P(g.Textf("%d tokens, %.0f s. ", t.Tokens, t.Seconds), h.A(h.Href(t.File("log")), g.Text("session "+t.Session)), g.Text(", "), h.A(h.Href(t.File("patch")), g.Text("patch"))),
		g.If(t.Reason != "", h.Pre(g.Text(t.Reason))))
}
