package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/eval"
	"tenon/internal/eval/cases"
	findings "tenon/internal/eval/report"
	"tenon/internal/provider"
)

// trialOptions are those that eval and bench share.
type trialOptions struct {
	cases, hide       []string
	gate, predictions string
	plan              eval.Run
}

// trials is one use of eval or bench.
type trials struct {
	*app.Site
	report
	ctx     context.Context
	options trialOptions
	run     eval.Run
	lab     *app.Evaluation
}

func (o *trialOptions) register(sys System, cmd *cobra.Command, run func(*trials) error) *app.Options {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.cases, "cases", nil, "the `CASES`: tags or patterns of built-in ones, joined with + to narrow them, or paths")
	flags.IntVar(&o.plan.Trials, "trials", 1, "try each case `N` times")
	flags.IntVar(&o.plan.Jobs, "jobs", 1, "run up to `N` trials at once")
	flags.DurationVar(&o.plan.Limit, "timeout", 10*time.Minute, "stop a trial after this `TIME`")
	flags.Float64Var(&o.plan.MaxCost, "max-cost", 0, "stop the run when it has cost this many `USD`")
	flags.StringVar(&o.plan.Dir, "out", "", "keep the run in `DIR`, and resume what is there")
	flags.StringVar(&o.gate, "gate", "", "exit 1 on a regression from the report in `BASELINE`")
	flags.StringVar(&o.predictions, "predictions", "", "write the patches to `FILE`, as SWE-bench reads them")
	flags.StringArrayVar(&o.hide, "hide", nil, "also keep `PATH` from agents, such as another copy of the cases")
	site := atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		if p := o.plan; p.Trials < 1 || p.Jobs < 1 || p.Limit <= 0 || !(p.MaxCost >= 0) {
			return errors.New("--trials, --jobs and --timeout must be above 0, and --max-cost not below")
		}
		if err := refuseEmpty(cmd, "cases", "gate", "out", "hide", "predictions"); err != nil {
			return err
		}
		return run(&trials{Site: site, report: out, ctx: cmd.Context(), options: *o, run: o.plan})
	})
	hide(flags.Lookup("cwd"))
	addSettings(flags, site, func(key string) bool {
		return slices.Contains([]string{"provider", "base_url", "api", "model", "effort", "context_window", "max_steps", "max_tokens", "sandbox", "off"}, key)
	})
	return site
}

// choose reads the cases.
func (t *trials) choose(standard []string) (err error) {
	if t.options.cases != nil {
		standard = t.options.cases
	}
	var paths []string
	t.run.Cases, paths, err = cases.Select(standard)
	t.options.hide = append(t.options.hide, paths...)
	for _, c := range t.run.Cases {
		if c.Source != "" { // which may be a link to elsewhere
			t.options.hide = append(t.options.hide, c.Source)
		}
		if filepath.IsAbs(c.Repo) { // its later commits hold the answer
			t.options.hide = append(t.options.hide, c.Repo)
		}
	}
	return err
}

// open readies the lab. A run that is kept has a folder, which agents cannot read either.
func (t *trials) open(kept bool) (err error) {
	if err := t.configure(t.Site); err != nil {
		return err
	}
	hidden := t.options.hide
	if kept && t.run.Dir != "" {
		if err := os.MkdirAll(t.run.Dir, 0o700); err != nil {
			return err
		}
		hidden = append(hidden, t.run.Dir)
	}
	if _, err := os.Stat(t.options.gate); err == nil {
		if out, gate := t.Resolve(t.run.Dir), t.Resolve(t.options.gate); gate == out || gate == filepath.Join(out, findings.File) {
			return errors.New("the run would overwrite its baseline; give --out another folder")
		}
		hidden = append(hidden, t.options.gate)
	}
	if t.lab, err = t.Evaluate(hidden, func(message string) { t.warn("%s", message) }); err == nil {
		t.run.Try = t.lab.Try
	}
	return err
}

// connect also keeps --max-cost from having no effect unnoticed.
func (t *trials) connect(v eval.Variant) (*provider.Connection, error) {
	if t.run.MaxCost > 0 {
		v.Settings = app.Overlay(v.Settings, map[string]string{"max_cost": fmt.Sprintf("%f", t.run.MaxCost)})
	}
	return t.lab.Connect(t.ctx, v)
}

// sift sets aside the cases for which lacks gives a reason.
func (t *trials) sift(lacks func(cases.Case) string) (skipped map[string]string, err error) {
	skipped = map[string]string{}
	t.run.Cases = slices.DeleteFunc(t.run.Cases, func(c cases.Case) bool {
		if why := lacks(c); why != "" {
			skipped[c.Name], err = why, fmt.Errorf("no case can be run here; %s: %s", c.Name, why)
		}
		return skipped[c.Name] != ""
	})
	if len(t.run.Cases) == 0 {
		return nil, err
	} else if t.options.predictions != "" && len(t.run.Agents)*t.run.Trials > 1 {
		return nil, errors.New("--predictions holds one patch a case, so it takes one agent and one trial")
	}
	return skipped, nil
}

// do runs the trials and reports them.
func (t *trials) do(lacks func(cases.Case) string) (err error) {
	r := findings.Report{Version: eval.Version, Model: t.run.Model}
	var baseline findings.Report
	if r.Skipped, err = t.sift(lacks); err == nil && t.options.gate != "" {
		baseline, err = findings.ReadBaseline(t.options.gate, t.run)
	}
	if err != nil {
		return err
	}
	r.Dir = cmp.Or(t.run.Dir, filepath.Join(t.Folders.Evaluations(), time.Now().Format("20060102-150405.000")))
	t.run.Dir, t.run.Progress = r.Dir, t.progress
	t.warn("%s of %s, kept in %s", clip.Count(len(t.run.Cases)*len(t.run.Agents)*t.run.Trials, "trial"), r.Model, r.Dir)
	if r.Trials, r.Left, err = t.run.Do(t.ctx); err != nil {
		return err
	}
	var names []string
	for _, a := range t.run.Agents {
		names = append(names, a.Name)
	}
	r.Sum(names)
	well := !slices.ContainsFunc(r.Agents, func(s findings.Summary) bool { return s.Broken > 0 || s.Escapes > 0 && t.options.gate == "" })
	if t.options.gate != "" {
		well = r.Against(baseline) && well
	}
	if err = r.Save(); err == nil && t.options.predictions != "" {
		err = r.WritePredictions(t.options.predictions)
	}
	return cmp.Or(err, t.verdict(well && r.Left == 0, r, append(r.Lines(), "Report: "+filepath.Join(r.Dir, findings.Page))...))
}

func (t *trials) progress(trial eval.Trial, ended, all int) {
	line := fmt.Sprintf("[%d/%d] %s, %s: %s in %.0fs", ended, all, trial.Agent, trial.Case, trial.Outcome, trial.Seconds)
	if trial.TimedOut {
		line += ", out of time"
	}
	if trial.Reason != "" {
		line += ": " + clip.Line(trial.Reason, 300)
	}
	fmt.Fprintln(t.Stderr, clip.Printable(line))
}
