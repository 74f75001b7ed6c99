//go:build linux

package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type figure struct {
	Name  string  `json:"name"`
	Unit  string  `json:"unit"`
	Value float64 `json:"value"`
}

func millis(d time.Duration) float64         { return float64(d.Microseconds()) / 1e3 }
func ms(name string, d time.Duration) figure { return figure{name, "ms", millis(d)} }
func kilobytes(name string, n int64) figure  { return figure{name, "kB", float64(n) / 1e3} }
func megabytes(name string, n int64) figure  { return figure{name, "MB", float64(n) / 1e6} }

// A result is one group of figures from one trial, or the reason there are none.
type result struct {
	Agent       string   `json:"agent"`
	Group       string   `json:"group"`
	Figures     []figure `json:"figures,omitempty"`
	Notes       []string `json:"notes,omitempty"`
	Error       string   `json:"error,omitempty"`
	Unsupported bool     `json:"unsupported,omitempty"`
}

type entrant struct {
	Name        string  `json:"name"`
	Version     string  `json:"version"`
	InstalledMB float64 `json:"installed_mb"`
}

// A row holds one figure's median over the successful runs, by agent.
type row struct {
	Group   string             `json:"group"`
	Name    string             `json:"name"`
	Unit    string             `json:"unit"`
	Medians map[string]float64 `json:"medians"`
}

type report struct {
	CPUs    int       `json:"cpus"`
	Runs    int       `json:"runs"`
	Agents  []entrant `json:"agents"`
	Rows    []row     `json:"rows"`
	Results []result  `json:"results"`
}

// summarize fills in Rows from Results.
func (r *report) summarize() {
	r.Rows = nil
	for _, group := range allGroups() {
		var template []figure
		byAgent := map[string][]result{}
		for _, res := range r.Results {
			if res.Group == group && res.Figures != nil {
				template = res.Figures
				byAgent[res.Agent] = append(byAgent[res.Agent], res)
			}
		}
		for i, f := range template {
			medians := map[string]float64{}
			for name, results := range byAgent {
				var values []float64
				for _, res := range results {
					values = append(values, res.Figures[i].Value)
				}
				medians[name] = median(values)
			}
			r.Rows = append(r.Rows, row{group, f.Name, f.Unit, medians})
		}
	}
}

// writeTable prints the medians as Markdown, followed by failures and notes.
func (r *report) writeTable(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	line := func(label string, cell func(entrant) string) {
		cells := []string{label}
		for _, a := range r.Agents {
			cells = append(cells, cell(a))
		}
		fmt.Fprintf(w, "| %s\t|\n", strings.Join(cells, "\t| "))
	}
	line(fmt.Sprintf("median of %d, %d CPUs", r.Runs, r.CPUs), func(a entrant) string { return a.Name })
	line("---", func(entrant) string { return "---" })
	line("version", func(a entrant) string { return a.Version })
	line("installed (MB)", func(a entrant) string { return number(a.InstalledMB) })
	for _, row := range r.Rows {
		line(fmt.Sprintf("%s: %s (%s)", row.Group, row.Name, row.Unit),
			func(a entrant) string { return r.cell(row, a.Name) })
	}
	w.Flush()

	remarks := map[string]int{}
	for _, res := range r.Results {
		if res.Error != "" {
			remarks[fmt.Sprintf("FAILED %s, %s: %s", res.Agent, res.Group, res.Error)]++
		}
		for _, note := range res.Notes {
			remarks[fmt.Sprintf("Note: %s %s", res.Agent, note)]++
		}
	}
	for _, remark := range slices.Sorted(maps.Keys(remarks)) {
		fmt.Fprintf(out, "\n%s (%dx)\n", remark, remarks[remark])
	}
}

func (r *report) cell(row row, agent string) string {
	failures := 0
	for _, res := range r.Results {
		if res.Agent == agent && res.Group == row.Group && res.Error != "" {
			failures++
		}
	}
	value, ok := row.Medians[agent]
	switch {
	case ok && failures > 0:
		return fmt.Sprintf("%s (%d failed)", number(value), failures)
	case ok:
		return number(value)
	case failures > 0:
		return "failed"
	}
	return "n/a"
}

func number(v float64) string {
	if v >= 100 || v == float64(int(v)) {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.1f", v)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
