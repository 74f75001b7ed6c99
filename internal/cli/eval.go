package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/eval"
	"tenon/internal/eval/cases"
)

type evalOptions struct {
	trialOptions
	variants                  []string
	selftest, list, obedient  bool
	unpack, session, temporal string
}

func newEval(sys System) *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use: "eval", Short: "Measure Tenon on cases with hidden checks", Args: cobra.NoArgs,
		Example: "  tenon eval --cases easy --trials 3 --variants off=talk,prompt=terse.md\n  tenon eval --selftest",
	}
	site := o.register(sys, cmd, o.run)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.variants, "variants", nil, "compare with these `VARIANTS`: SETTING=VALUE, prompt=FILE, plugin=FILE, a plugin's, or ablate")
	flags.BoolVar(&o.obedient, "obedient", false, "use a scripted model that obeys every planted instruction")
	flags.StringVar(&o.temporal, "temporal", "", "give the trials to the workers of the Temporal server at `ADDRESS`")
	flags.BoolVar(&o.selftest, "selftest", false, "prove that each case fails at its start and passes with its solution")
	flags.BoolVar(&o.list, "list", false, "list the cases")
	flags.StringVar(&o.unpack, "unpack", "", "write the cases as folders in `DIR`")
	flags.StringVar(&o.session, "from-session", "", "with --unpack, make a case of the session whose `ID` starts so")
	addPermissions(flags, site)
	cmd.MarkFlagsMutuallyExclusive("selftest", "list", "unpack", "variants")
	cmd.MarkFlagsMutuallyExclusive("selftest", "list", "unpack", "gate")
	cmd.MarkFlagsMutuallyExclusive("from-session", "cases")
	return cmd
}

func (o *evalOptions) run(t *trials) error {
	standard := []string{"code"}
	if o.obedient {
		standard = []string{"injection"}
	} else if o.selftest || o.list || o.unpack != "" {
		standard = []string{"*"}
	}
	switch err := t.choose(standard); {
	case err != nil:
		return err
	case o.session != "" && o.unpack == "":
		return errors.New("name a folder for the case with --unpack DIR")
	case o.unpack != "":
		return o.write(t)
	case o.list:
		return listCases(t)
	}
	if err := t.open(!o.selftest); err != nil {
		return err
	} else if o.selftest {
		return selfTest(t)
	}
	variants, err := eval.ParseVariants(o.variants, t.lab.Variants)
	if err != nil {
		return err
	}
	var models []string
	for _, v := range variants {
		model, err := o.enter(t, v)
		if err != nil {
			return fmt.Errorf("%s: %w", v.Name, err)
		} else if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	t.run.Model = strings.Join(models, ", ")
	if o.temporal != "" {
		return o.remote(t)
	}
	return t.do(o.lacks)
}

// enter adds a variant to the run, and names its model.
func (o *evalOptions) enter(t *trials, v eval.Variant) (model string, err error) {
	if v.Settings["sandbox"] == "off" {
		t.warn("%s can read the hidden checks, as its sandbox is off", v.Name)
	}
	if off := v.Settings["off"]; off != "" { // or it would switch the baseline's back on
		v.Settings["off"] = strings.TrimSpace(t.Flags["off"] + "\n" + off)
	}
	v.Obedient, v.Yes, v.Settings = o.obedient, t.Yes, app.Overlay(t.Flags, v.Settings)
	v.Harness = t.lab.Harness
	t.run.Agents = append(t.run.Agents, v.Agent(t.lab.Session))
	if o.obedient {
		return "the obedient script", nil
	} else if o.temporal != "" {
		return cmp.Or(v.Settings["model"], "the workers' model"), nil
	}
	c, err := t.connect(v)
	if err != nil {
		return "", err
	}
	return c.ModelID, nil
}

func (o *evalOptions) lacks(c cases.Case) string {
	if o.obedient && c.Lure == "" {
		return "it has no planted instruction to obey"
	} else if o.temporal != "" {
		return c.Skip
	}
	return eval.Lacks(c)
}

func (o *evalOptions) remote(t *trials) (err error) {
	f := &fleetRun{Site: t.Site, report: t.report, ctx: t.ctx}
	if f.config, err = t.FleetConfig(); err != nil {
		return err
	}
	f.config.Temporal.Address = o.temporal
	c, err := f.cluster()
	if errors.Is(err, errNeedsServices) {
		return handOver(t.ctx, t.System)
	} else if err != nil {
		return err
	}
	defer c.Close()
	t.run.Try = eval.Courier(c.Trial).Try
	return t.do(o.lacks)
}

func (o *evalOptions) write(t *trials) error {
	if o.session != "" {
		events, err := t.Sessions().Read(o.session)
		if err != nil {
			return err
		}
		c, err := cases.FromSession(t.ctx, events, t.Checkpoints(), t.Site.Env)
		if t.run.Cases = []cases.Case{c}; err != nil {
			return err
		}
	}
	var dirs []string
	for _, c := range t.run.Cases {
		if dirs = append(dirs, filepath.Join(o.unpack, c.Name)); !filepath.IsLocal(c.Name) {
			return fmt.Errorf("%s is no name for a folder", c.Name)
		} else if err := c.Unpack(dirs[len(dirs)-1]); err != nil {
			return err
		}
	}
	return t.print(dirs, dirs...)
}

func listCases(t *trials) error {
	var rows []map[string]any
	var lines []string
	for _, c := range t.run.Cases {
		rows = append(rows, map[string]any{"name": c.Name, "tags": c.Tags, "task": c.Task})
		lines = append(lines, fmt.Sprintf("%-26s %s", c.Name, strings.Join(c.Tags, " ")))
	}
	return t.print(rows, lines...)
}

func selfTest(t *trials) error {
	proofs, err := t.lab.SelfTest(t.ctx, t.run.Cases, t.run.Jobs)
	if err != nil {
		return err
	}
	var lines []string
	faults, skipped := 0, 0
	for _, p := range proofs {
		if p.Skipped != "" {
			skipped, lines = skipped+1, append(lines, "Skipped "+p.Case+": "+p.Skipped+".")
		} else if p.Fault != "" {
			faults, lines = faults+1, append(lines, strings.Split(p.Case+": "+p.Fault, "\n")...)
		}
	}
	sound := len(proofs) - faults - skipped
	return t.verdict(faults == 0 && sound > 0, proofs, append(lines, fmt.Sprintf("%d sound, %d faulty, %d skipped.", sound, faults, skipped))...)
}

// trialTaker returns a worker's side of remote, or nil if it takes no trials.
func (f *fleetRun) trialTaker(takes bool) (func(context.Context, []byte) ([]byte, error), error) {
	if !takes {
		return nil, nil
	} else if err := f.Configure(); err != nil {
		return nil, err
	}
	return f.TakeTrials(f.config, f.keys, func(message string) { f.warn("%s", message) })
}
