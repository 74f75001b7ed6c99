package web

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/govern"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/page"
)

const boardStyle = `
body { padding: 0 1.2rem 2rem; }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(15rem, 1fr)); gap: 0 1rem; align-items: start; }
.card { margin-bottom: .7rem; overflow-wrap: anywhere; }
.card h3 { margin: 0 0 .4rem; font-size: 1rem; }
.card p { margin: .4rem 0; }
.card pre { white-space: pre-wrap; }
.card ol, .card ul { margin: .3rem 0; padding-left: 1.1rem; font-size: .85rem; }
.met { color: var(--good); }
.fault { color: var(--bad); }
`

// mostMoments bounds the timeline of a card.
const mostMoments = 20

// board shows the features by their derived status. It offers no way to sign off.
func (s *Server) board(w http.ResponseWriter, r *http.Request) {
	var states []*lifecycle.State
	book, err := lifecycle.Open(s.Site.Govern(r.Context(), govern.Options{}, nil).Project)
	if err == nil {
		states, err = book.All(r.Context())
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	columns := g.Map([]string{govern.NotStarted, govern.InProgress, govern.Blocked, govern.Passing, govern.Accepted}, func(status string) g.Node {
		here := slices.DeleteFunc(slices.Clone(states), func(s *lifecycle.State) bool { return s.Status != status })
		return h.Section(h.ID(status), h.H2(g.Textf("%s (%d)", status, len(here))), g.Map(here, featureCard))
	})
	page.Page{Title: "Features", Generator: "tenon", Style: boardStyle, Body: g.Group{
		h.H1(g.Text("Features")), sessionCard(r, book),
		g.If(len(states) == 0, h.P(g.Text("There are none yet. Run "), h.Code(g.Text("tenon gov next")), g.Text("."))),
		g.If(len(states) > 0, h.Main(columns)),
	}}.ServeHTTP(w, r)
}

func sessionCard(r *http.Request, book *lifecycle.Book) g.Node {
	var status lifecycle.Status
	session, err := book.ActiveSession()
	if session != nil {
		status, err = book.Status(r.Context(), session)
	}
	if err != nil {
		return h.P(h.Class("fault"), g.Text(err.Error()))
	} else if session == nil {
		return nil
	}
	return h.Div(h.Class("card"), h.H3(g.Text("In hand: "+session.Goal)), page.Badge(session.Route), momentList(status.Timeline))
}

func featureCard(s *lifecycle.State) g.Node {
	var warnings g.Group
	for _, f := range append(slices.Clone(s.Faults), s.FalseClaim(), s.Unsigned()) {
		if f != nil {
			warnings = append(warnings, h.P(h.Class("fault"), g.Text(f.Message)))
		}
	}
	step := s.Next()
	return h.Article(h.Class("card"), h.H3(g.Text(s.ID+" "+s.Title)), page.Badge(s.Route), warnings,
		h.Ul(g.Map(s.Gates, func(gate lifecycle.Gate) g.Node {
			if gate.Met {
				return h.Li(h.Class("met"), h.Title(gate.Evidence), g.Text(gate.Name+": met"))
			}
			return h.Li(h.Title(gate.Fault.Message), g.Text(gate.Name+": open"))
		})),
		g.If(step.Command != "", g.Group{h.P(h.Class("dim"), g.Text(step.Remedy)), h.Pre(g.Text(step.Command))}), momentList(s.Timeline()))
}

func momentList(all []lifecycle.Moment) g.Node {
	from := max(0, len(all)-mostMoments)
	return g.If(len(all) > 0, h.Details(h.Summary(g.Textf("Timeline (%d)", len(all))), h.Ol(g.Attr("start", fmt.Sprint(from+1)),
		g.Map(all[from:], func(m lifecycle.Moment) g.Node {
			return h.Li(h.Title(m.Place), h.Span(h.Class("dim"), g.Text(m.Time.Local().Format(time.DateTime))), g.Text(" "+m.Kind+": "+m.Text))
		}))))
}
