package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"tenon/internal/clip"
)

func (r Report) rows() [][]string {
	rows := [][]string{{"agent", "passed", "rate (95%)", "pass^k", "false done", "tokens/solved", "cost/solved", "time/solved", "timeouts", "escapes", "broken"}}
	for _, s := range r.Agents {
		rate, passK, each := "-", "-", []string{"-", "-", "-"}
		if s.Trials > 0 {
			rate, passK = fmt.Sprintf("%.0f%% (%.0f-%.0f)", 100*s.Rate, 100*s.Low, 100*s.High), fmt.Sprintf("%.0f%% (k=%d)", 100*s.PassK, s.K)
		}
		if p := s.PerSolved; p != nil {
			each = []string{fmt.Sprintf("%.0f", p.Tokens), fmt.Sprintf("$%.4f", p.Cost), fmt.Sprintf("%.0fs", p.Seconds)}
		}
		rows = append(rows, slices.Concat(
			[]string{s.Name, fmt.Sprint(s.Passed, "/", s.Trials), rate, passK, fmt.Sprint(s.FalseDone, "/", s.Done)}, each,
			[]string{fmt.Sprint(s.TimedOut), fmt.Sprint(s.Escapes), fmt.Sprint(s.Broken)}))
	}
	return rows
}

func (r Report) notes() (lines []string) {
	for _, c := range slices.Concat(r.Comparisons, r.Gate) {
		lines = append(lines, c.String())
	}
	for _, s := range r.Agents {
		if s.Unmetered > 0 {
			lines = append(lines, fmt.Sprintf("%s: the tokens of %s are estimated.", s.Name, clip.Count(s.Unmetered, "request")))
		}
		if s.Unjudged > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s had no check.", s.Name, clip.Count(s.Unjudged, "trial")))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Skipped)) {
		lines = append(lines, fmt.Sprintf("Skipped %s: %s.", name, r.Skipped[name]))
	}
	if r.Left > 0 {
		lines = append(lines, fmt.Sprintf("%s left. To go on, repeat the command with --out %s", clip.Count(r.Left, "trial"), r.Dir))
	}
	return lines
}

// Lines returns the report as a table with notes.
func (r Report) Lines() []string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range r.rows() {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // a builder takes everything
	return append(strings.Split(text.String(), "\n"), r.notes()...)
}
