package cli

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/govern/fault"
	"tenon/internal/govern/lifecycle"
	scoring "tenon/internal/govern/report"
)

// scored prints a report in its saved form, so that the output can be compared too.
func (g *gov) scored(r scoring.Report, lines []string) error {
	return g.print(struct {
		scoring.Report
		Wrote []string `json:"wrote,omitempty"`
	}{r, g.Wrote}, append(lines, g.written(map[string]any{})...)...)
}

func (g *gov) score() *cobra.Command {
	var file string
	cmd := g.writes("report", "Score governance, evidence, continuity, safety and maintenance", func(ctx context.Context) error {
		r, err := scoring.Of(ctx, g.Project)
		if err == nil && file != "" {
			err = r.Save(g.Project, g.place(file))
		}
		if err != nil {
			return err
		}
		return g.scored(r, r.Lines())
	})
	cmd.Flags().StringVar(&file, "output", "", "also write it to `FILE`: JSON if the name ends so, else Markdown")
	return cmd
}

func (g *gov) workflow() *cobra.Command {
	var saved, id string
	findings := g.reads("findings", "List the checks that failed in a saved report", func(context.Context) error {
		r, file, err := scoring.Load(g.Project, g.placeOr(saved, scoring.Folder))
		if err != nil {
			return err
		}
		lines := []string{"from " + file}
		for _, f := range r.Findings() {
			lines = append(lines, f.ID+": "+strings.Join(f.Evidence, "; "), "  fix: "+f.Command)
		}
		return g.print(map[string]any{"report": file, "findings": r.Findings()}, lines...)
	})
	plan := g.writes("plan", "Write a plan for a finding of a saved report", func(context.Context) error {
		r, _, err := scoring.Load(g.Project, g.placeOr(saved, scoring.Folder))
		if err != nil {
			return err
		}
		file, err := r.Plan(g.Project, id)
		if err != nil {
			return err
		}
		return g.done(map[string]any{"finding": id, "plan": file}, "the plan is "+file)
	})
	plan.Flags().StringVar(&id, "finding", "", "the finding's `ID`")
	for _, cmd := range []*cobra.Command{findings, plan} {
		cmd.Flags().StringVar(&saved, "report", "", "a report's `FILE`, or a folder for its latest; by default "+scoring.Folder)
	}
	return withCommands(group("workflow", "Assess how the team works, and improve on it"), g.assess(), findings, plan, g.compare())
}

func (g *gov) assess() *cobra.Command {
	var format, dir string
	var noSessions bool
	cmd := g.writes("assess", "Score context, lifecycle, verification, delivery and improvement", func(ctx context.Context) error {
		if !slices.Contains([]string{"text", "markdown", "json"}, format) {
			return errors.New("--format is text, markdown or json")
		}
		r, err := scoring.Assess(ctx, g.Project, !noSessions)
		if err == nil && dir != "" {
			err = r.SaveIn(g.Project, g.place(dir))
		}
		if g.json = g.json || format == "json"; err != nil {
			return err
		} else if format == "markdown" && !g.json {
			for _, line := range g.written(map[string]any{}) {
				g.warn("%s", line)
			}
			return g.print(nil, strings.TrimSpace(r.Markdown()))
		}
		return g.scored(r, r.Lines())
	})
	cmd.Flags().StringVar(&format, "format", "text", "print text, markdown or json")
	cmd.Flags().StringVar(&dir, "output-dir", "", "save it in `DIR`, such as "+scoring.Folder)
	cmd.Flags().BoolVar(&noSessions, "no-sessions", false, "leave sessions out of the score")
	return cmd
}

func (g *gov) compare() *cobra.Command {
	var baseline, current string
	cmd := g.reads("compare", "Say what was fixed and what regressed between two saved reports", func(context.Context) error {
		if baseline == "" {
			return errors.New("--baseline must name a saved report")
		}
		was, _, wasErr := scoring.Load(g.Project, g.place(baseline))
		now, _, nowErr := scoring.Load(g.Project, g.placeOr(current, scoring.Folder))
		if err := errors.Join(wasErr, nowErr); err != nil {
			return err
		}
		c, lines, err := scoring.Compare(was, now)
		if err != nil {
			return err
		}
		return g.print(c, lines...)
	})
	cmd.Flags().StringVar(&baseline, "baseline", "", "the earlier report's `FILE`, or a folder for its latest")
	cmd.Flags().StringVar(&current, "current", "", "the later one's `FILE`; by default the latest in "+scoring.Folder)
	return cmd
}

func (g *gov) standards() *cobra.Command {
	return g.reads("standards", "Map the project's checks to the OWASP agentic top ten", func(ctx context.Context) error {
		r, err := scoring.Of(ctx, g.Project)
		if err != nil {
			return err
		}
		lines := []string{scoring.Standard + ". No risk is covered in full, and this certifies nothing."}
		for _, m := range r.Standards() {
			lines = append(append(lines, ""), m.Lines()...)
		}
		return g.print(map[string]any{"standard": scoring.Standard, "risks": r.Standards()}, lines...)
	})
}

func (g *gov) attest() *cobra.Command {
	var file string
	cmd := g.forFeature(g.writes("attest", "Export the evidence as in-toto statements, one a line", g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		text, err := g.statements(ctx, b)
		if err != nil {
			return err
		} else if file == "" {
			_, err = g.Stdout.Write([]byte(text))
			return err
		} else if err := g.Export(g.place(file), text); err != nil {
			return err
		}
		return g.done(map[string]any{})
	})))
	cmd.Flags().StringVar(&file, "output", "", "write them to `FILE`")
	return cmd
}

func (g *gov) statements(ctx context.Context, b *lifecycle.Book) (string, error) {
	states, err := b.All(ctx)
	if g.feature != "" {
		states = make([]*lifecycle.State, 1)
		states[0], err = b.State(ctx, g.feature)
	}
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, s := range states {
		for _, statement := range scoring.Attest(s) {
			if err := json.NewEncoder(&text).Encode(statement); err != nil {
				return "", err
			}
		}
	}
	if text.Len() == 0 {
		return "", fault.NoEvidence.New("tenon gov next", "there is no passing receipt to attest")
	}
	return text.String(), nil
}
