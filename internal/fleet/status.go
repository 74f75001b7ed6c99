package fleet

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"tenon/internal/clip"
	"tenon/internal/page"
	"tenon/internal/transcript"
)

const shownRuns = 30

// A Status is how one agent has done.
type Status struct {
	Repo string `json:"repo"`
	Summary
	// When is its schedule, "disabled", or "" if it has none.
	When string `json:"schedule,omitempty"`
	// Runs are its latest, the oldest first.
	Runs []Record `json:"runs"`
}

// Statuses returns those of the agents that a folder declares or has metrics of. A mistake in its schedule hides none.
func Statuses(repo string, profiles Profiles) (all []Status, err error) {
	root, err := os.OpenRoot(repo)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	schedule, err := ReadSchedule(repo, profiles)
	folders, _ := fs.ReadDir(root.FS(), metricsFolder)
	agents := schedule.Agents
	for _, folder := range folders {
		if a := schedule.Agent(folder.Name()); folder.IsDir() && a.line == 0 {
			agents = append(agents, a)
		}
	}
	for _, a := range agents {
		runs := readRecords(root, a.Name)
		s := Status{Repo: repo, Summary: summarise(a.Name, runs), When: cmp.Or(a.Cron, a.Cadence), Runs: append([]Record{}, runs[max(0, len(runs)-shownRuns):]...)}
		if a.line > 0 && !a.Enabled {
			s.When = "disabled"
		}
		all = append(all, s)
	}
	return all, err
}

// Line sums the status up.
func (s Status) Line() string {
	line := fmt.Sprintf("%s: %d committed, %d with nothing to do, %d failed; %s tokens", clip.Count(s.Executions, "run"), s.Committed, s.Nothing, s.Failed, transcript.Tokens(s.Tokens))
	if s.Cost > 0 {
		line += ", " + transcript.Dollars(s.Cost)
	}
	if s.Trend != "" {
		line += "; " + s.Trend
	}
	return line
}

const style = `main { max-width: 56rem; margin: 0 auto; padding: 0 1rem 3rem; overflow-wrap: anywhere; } .card { margin: .8rem 0; } .card h2 { margin: 0; }
svg { width: 100%; height: 4rem; } li { margin: .2rem 0; } .committed { fill: var(--good); } .failed { fill: var(--bad); } .nothing-to-do { fill: var(--dim); }
.badge[data-is=committed] { color: var(--good); }`

// Page shows statuses, with a bar of tokens for each run.
func Page(all []Status, fault error) page.Page {
	body := g.Group{h.H1(g.Text("Fleet")), g.If(len(all) == 0, h.P(g.Text("No agent is declared in .kaizen/schedule.yml, and none has run.")))}
	if fault != nil {
		body = append(body, h.Pre(g.Text(fault.Error())))
	}
	for _, s := range all {
		most := 1
		for _, r := range s.Runs {
			most = max(most, r.Metadata.Tokens)
		}
		var bars, runs g.Group
		for i, r := range s.Runs {
			height := max(4, 100*float64(r.Metadata.Tokens)/float64(most))
			bars = append(bars, page.Shape("rect", string(r.Outcome()), "x y width height", float64(10*i), 100-height, 8, height))
			runs = slices.Insert(runs, 0, h.Li(page.Badge(string(r.Outcome())), g.Text(" "+r.Metadata.Title+" "), h.Span(h.Class("dim"), g.Textf("%s · %.0f s · %s tokens · %s",
				r.Timestamp.Format("2006-01-02 15:04"), r.Seconds, transcript.Tokens(r.Metadata.Tokens), cmp.Or(r.Metadata.Branch, r.Metadata.Reason, "no change")))))
		}
		body = append(body, h.Article(h.Class("card"), h.H2(g.Text(s.Agent+" "), page.Badge(s.When)), h.P(h.Class("dim"), g.Text(s.Line())), g.If(len(runs) > 0, g.Group{
			h.SVG(g.Attr("viewBox", fmt.Sprint("0 0 ", 10*shownRuns, " 100")), g.Attr("preserveAspectRatio", "none"), h.Role("img"), h.Aria("label", "Tokens of each run"), bars),
			h.Details(g.If(len(all) < 4, g.Attr("open")), h.Summary(g.Text("Latest runs")), h.Ul(runs)),
		})))
	}
	return page.Page{Title: "Fleet", Generator: "tenon fleet", Style: style, Body: g.Group{h.Main(body)}}
}
