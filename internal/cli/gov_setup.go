package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tenon/internal/clip"
	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/guard"
	"tenon/internal/govern/handoff"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/setup"
)

func (g *gov) audit() *cobra.Command {
	var summary bool
	cmd := g.reads("audit", "Say what the repository has, and what it lacks", func(ctx context.Context) error {
		a, err := setup.Inspect(ctx, g.Project)
		if err != nil {
			return err
		} else if summary {
			return g.print(map[string]any{"summary": a.Summary(), "missing": a.Missing}, a.Summary())
		}
		return g.print(a, append(append([]string{a.Summary()}, a.Details()...), "next: tenon gov next")...)
	})
	cmd.Flags().BoolVar(&summary, "summary", false, "print one line")
	return cmd
}

func (g *gov) create(name, short string) *cobra.Command {
	return g.writes(name, short, func(ctx context.Context) error {
		if err := setup.Create(ctx, g.Project, name); err != nil {
			return err
		} else if len(g.Wrote) == 0 {
			return g.done(map[string]any{}, "nothing is missing")
		}
		return g.done(map[string]any{})
	})
}

func (g *gov) doctor() *cobra.Command {
	return g.reads("doctor", "Check the files and the records, and say how to mend them", func(ctx context.Context) error {
		faults, err := setup.Doctor(ctx, g.Project)
		if err != nil {
			return err
		}
		return g.judged(faults, map[string]any{}, unlessFaults(faults, "all is in order")...)
	})
}

func (g *gov) handoff() *cobra.Command {
	var dir string
	cmd := group("handoff", "Write down what the next person or agent needs")
	cmd.PersistentFlags().StringVar(&dir, "output-dir", "", "the bundle's folder, if `DIR` is not "+handoff.Folder)
	return withCommands(cmd,
		g.writes("bundle", "Write the hand-off and its manifest", func(ctx context.Context) error {
			if err := handoff.Bundle(ctx, g.Project, g.placeOr(dir, handoff.Folder)); err != nil {
				return err
			}
			return g.done(map[string]any{"dir": g.placeOr(dir, handoff.Folder)})
		}),
		g.reads("validate", "Fail if a part is missing, empty, altered or outdated", func(context.Context) error {
			faults, err := handoff.Validate(g.Project, g.placeOr(dir, handoff.Folder))
			if err != nil {
				return err
			}
			return g.judged(faults, map[string]any{}, unlessFaults(faults, "the hand-off is whole and up to date")...)
		}))
}

func (g *gov) ledger() *cobra.Command {
	return withCommands(group("ledger", "Check the records"), g.verifyLedgers("verify", ""))
}

func (g *gov) verifyLedgers(use, only string) *cobra.Command {
	return g.reads(use, "Fail if a record was edited, removed, moved or cut off", func(ctx context.Context) error {
		v, err := ledger.Verify(ctx, g.Workspace, only)
		if err != nil {
			return err
		}
		return g.judged(v.Faults, map[string]any{"ledgers": v.Ledgers, "records": v.Records},
			unlessFaults(v.Faults, fmt.Sprintf("intact: %s in %s", clip.Count(v.Records, "record"), clip.Count(v.Ledgers, "ledger")))...)
	})
}

func (g *gov) hooks() *cobra.Command {
	var warnOnly bool
	changed := func(err error) error {
		if err != nil {
			return err
		}
		return g.done(map[string]any{})
	}
	install := g.writes("install", "Put the guard into git's pre-commit hook, beside what is there", func(context.Context) error {
		program, _ := os.Executable() // only a fallback for the PATH
		return changed(guard.Install(g.Project, program, warnOnly))
	})
	check := g.reads("check", "Judge what the staged change, or all since --base, newly claims", func(ctx context.Context) error {
		return g.checkChange(ctx, warnOnly)
	})
	for _, cmd := range []*cobra.Command{install, check} {
		cmd.Flags().BoolVar(&warnOnly, "warn-only", false, "say what is wrong, and let the commit through")
	}
	return withCommands(group("hooks", "Stop commits that claim more than the records bear out"),
		install, g.reads("status", "Say whether the guard is installed", g.hookStatus), check,
		g.writes("uninstall", "Take the guard out again", func(context.Context) error { return changed(guard.Uninstall(g.Project)) }))
}

func (g *gov) hookStatus(context.Context) error {
	h, err := guard.Find(g.Project)
	switch {
	case err != nil:
		return err
	case !h.Installed:
		return g.print(h, "not installed; run tenon gov hooks install")
	case h.WarnOnly:
		return g.print(h, "installed in "+h.File+", and only warns")
	}
	return g.print(h, "installed in "+h.File)
}

func (g *gov) checkChange(ctx context.Context, warnOnly bool) error {
	if g.options.Getenv("TENON_SKIP_HOOKS") == "1" && g.Base == "" {
		return g.print(map[string]any{"ok": true, "skipped": true}, "skipped, as TENON_SKIP_HOOKS is 1")
	}
	v, err := guard.Check(ctx, g.Project, g.options.Getenv("GIT_INDEX_FILE"))
	if err != nil {
		return err
	}
	err = g.judged(v.Faults, map[string]any{"judged": v.Judged}, unlessFaults(v.Faults, "tenon gov: "+clip.Count(len(v.Judged), "new claim")+", none false")...)
	if warnOnly {
		return nil
	}
	return err
}

func (g *gov) explain() *cobra.Command {
	var file string
	cmd := g.writes("explain [CODE]", "Give the cause and the fix of a code, or of all", func(context.Context) error {
		all := fault.Explanations()
		if len(g.args) > 0 {
			one, err := fault.Explain(g.args[0])
			if err != nil {
				return err
			}
			all = []fault.Explanation{one}
		}
		value := map[string]any{"codes": all}
		if file != "" {
			if err := g.Export(g.place(file), govern.Generated(fault.Markdown(all))); err != nil {
				return err
			}
			return g.done(value)
		}
		var lines []string
		for _, e := range all {
			lines = append(lines, string(e.Code), "  cause: "+e.Cause, "  fix: "+e.Fix)
		}
		return g.print(value, lines...)
	})
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().StringVar(&file, "markdown", "", "write it to `FILE`")
	return cmd
}
