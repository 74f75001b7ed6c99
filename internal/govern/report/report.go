// Package report scores a project by checks that cite their evidence, and exports what the records prove.
package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/internal/govern"
	"tenon/internal/page"
)

// The kinds of report.
const (
	kindReport     = "report"
	kindAssessment = "assessment"
)

// A Report scores a project in five parts.
type Report struct {
	Version   int       `json:"version"`
	Kind      string    `json:"kind"`
	Generator string    `json:"generator"`
	Created   time.Time `json:"created"`
	Tree      string    `json:"tree"`
	// Score is the mean of the Scores, each of which is the percentage of its checks that passed.
	Score       int            `json:"score"`
	Scores      map[string]int `json:"scores"`
	Checks      []Result       `json:"checks"`
	Risks       []string       `json:"risks"`
	NextActions []Action       `json:"nextActions"`
}

// A Result is the outcome of one check.
type Result struct {
	ID       string   `json:"id"`
	Part     string   `json:"part"`
	Passed   bool     `json:"passed"`
	Evidence []string `json:"evidence"`
}

// An Action mends a check that failed.
type Action struct {
	Finding  string `json:"finding"`
	Command  string `json:"command"`
	Expected string `json:"expectedOutcome"`
}

// Of scores a project's governance, evidence, continuity, safety and maintenance.
func Of(ctx context.Context, p *govern.Project) (Report, error) {
	return build(ctx, p, kindReport, func(c check) string { return c.area })
}

// Assess scores how the team works.
func Assess(ctx context.Context, p *govern.Project, sessions bool) (Report, error) {
	return build(ctx, p, kindAssessment, func(c check) string {
		if c.id == sessionsCheck && !sessions {
			return ""
		}
		return c.dimension
	})
}

// build runs the checks for which partOf names a part.
func build(ctx context.Context, p *govern.Project, kind string, partOf func(check) string) (r Report, err error) {
	r = Report{
		Version: 1, Kind: kind, Generator: govern.Generator, Created: time.Now().UTC().Truncate(time.Millisecond),
		Scores: map[string]int{}, Risks: []string{}, NextActions: []Action{},
	}
	f, err := gather(ctx, p)
	if err != nil {
		return r, err
	}
	passed, all := map[string]int{}, map[string]int{}
	for _, c := range checks() {
		part := partOf(c)
		if part == "" {
			continue
		}
		found := c.run(f)
		r.Checks = append(r.Checks, Result{c.id, part, found.command == "", found.evidence})
		if all[part]++; found.command == "" {
			passed[part]++
		} else {
			r.Risks, r.NextActions = append(r.Risks, strings.Join(found.evidence, "; ")), append(r.NextActions, Action{c.id, found.command, c.expected})
		}
	}
	for part, count := range all {
		r.Scores[part] = 100 * passed[part] / count
		r.Score += r.Scores[part]
	}
	r.Score /= len(all)
	r.Risks = slices.Compact(r.Risks)
	r.Tree, err = p.TreeID()
	return r, err
}

func (r Report) parts() []string {
	if r.Kind == kindReport {
		return []string{governance, evidence, continuity, safety, maintenance}
	}
	return []string{adequacy, discipline, coverage, integrity, improvement}
}

func (c Result) word() string {
	if c.Passed {
		return "pass"
	}
	return "fail"
}

// Lines spells the report for a terminal.
func (r Report) Lines() []string {
	lines := []string{fmt.Sprintf("score: %d of 100", r.Score)}
	for _, part := range r.parts() {
		lines = append(lines, "", fmt.Sprintf("%s: %d", part, r.Scores[part]))
		for _, c := range r.Checks {
			if c.Part == part {
				lines = append(lines, fmt.Sprintf("  %s  %-14s  %s", c.word(), c.ID, strings.Join(c.Evidence, "; ")))
			}
		}
	}
	if len(r.NextActions) > 0 {
		lines = append(lines, "", "next actions:")
	}
	for _, a := range r.NextActions {
		lines = append(lines, "  "+a.Command, "    then: "+a.Expected)
	}
	return lines
}

// Markdown spells the report as a page.
func (r Report) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Governance %s\n\nThe score is %d of 100, on the tree `%.12s`.\n\n| Part | Score |\n|---|---|\n", r.Kind, r.Score, r.Tree)
	for _, part := range r.parts() {
		text.WriteString(page.Row(part, fmt.Sprint(r.Scores[part])))
	}
	text.WriteString("\n## Checks\n\n| Check | Part | Result | Evidence |\n|---|---|---|---|\n")
	for _, c := range r.Checks {
		text.WriteString(page.Row(c.ID, c.Part, c.word(), strings.Join(c.Evidence, "; ")))
	}
	if len(r.NextActions) > 0 {
		text.WriteString("\n## Risks\n\n")
		for _, risk := range r.Risks {
			text.WriteString("- " + page.Plain(risk) + "\n")
		}
		text.WriteString("\n## Next actions\n")
	}
	for _, a := range r.NextActions {
		text.WriteString("\n" + page.Fenced(a.Command) + "\n\nExpected: " + page.Plain(a.Expected) + "\n")
	}
	return govern.Generated(text.String())
}

// Save writes the report as JSON if the file's name ends so, and else as Markdown.
func (r Report) Save(p *govern.Project, file string) error {
	if strings.HasSuffix(strings.ToLower(file), ".json") {
		return p.Export(file, govern.JSON(r))
	}
	return p.Export(file, r.Markdown())
}
