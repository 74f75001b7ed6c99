package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tenon/internal/govern/fault"
	"tenon/internal/govern/loop"
	"tenon/internal/policy/argv"
)

func (g *gov) loop() *cobra.Command {
	var file, id, reviewer string
	var execute bool
	withLoop := func(run func(context.Context, loop.Loop) error) func(context.Context) error {
		return func(ctx context.Context) error {
			if file == "" {
				return errors.New("--file must name a pack; tenon gov loop recommend lists them")
			}
			c, err := loop.Find(g.Project, g.place(file), id)
			if err != nil {
				return err
			}
			l, err := g.Loop(c)
			if err != nil {
				return err
			}
			return run(ctx, l)
		}
	}
	approve := g.signing(g.writes("approve", "Approve one run of a contract as it is now", withLoop(func(ctx context.Context, l loop.Loop) error {
		if err := l.Approve(ctx, g.person(ctx, reviewer)); err != nil {
			return err
		}
		return g.done(map[string]any{"contract": l.Contract}, "next: "+l.Contract.Command("run")+" --execute")
	})))
	approve.Flags().StringVar(&reviewer, "reviewer", "", "the `NAME` of who approves")
	run := g.writes("run", "Say what a contract would run and what is in its way, or run it", withLoop(func(ctx context.Context, l loop.Loop) error {
		if execute && !g.DryRun {
			return g.runLoop(ctx, l)
		}
		faults, err := l.Obstacles(ctx)
		if err != nil {
			return err
		}
		return g.print(map[string]any{"contract": l.Contract, "executed": false, "dryRun": true, "ready": len(faults) == 0, "faults": fault.Distinct(faults)},
			append(append(l.Contract.Lines(), faultLines(faults)...), "this was a dry run; --execute runs it")...)
	}))
	run.Flags().BoolVar(&execute, "execute", false, "spend an approval, and run the command in a sandboxed worktree of HEAD")
	addTrust(run.Flags(), &g.options)
	for _, cmd := range []*cobra.Command{approve, run} {
		cmd.Flags().StringVar(&file, "file", "", "the pack's `FILE`")
		cmd.Flags().StringVar(&id, "contract", "", "the contract's `ID`")
	}
	return withCommands(group("loop", "Run recurring work under a contract, once for each approval"),
		g.recommend(), approve, run, g.verifyLedgers("verify-ledger", loop.Ledgers))
}

func (g *gov) runLoop(ctx context.Context, l loop.Loop) error {
	outcome, faults, err := l.Run(ctx)
	if err != nil {
		return err
	}
	value := map[string]any{"contract": l.Contract, "executed": outcome != nil, "outcome": outcome}
	var lines []string
	if outcome != nil {
		if lines = append([]string{outcome.Receipt.Tail}, g.written(value)...); outcome.Patch != "" {
			lines = append(lines, "its changes are not merged; to take them: git apply "+argv.Quote(outcome.Patch))
		}
	}
	return g.judged(faults, value, lines...)
}

func (g *gov) recommend() *cobra.Command {
	var goal string
	cmd := g.reads("recommend", "Rank the contracts by the words that they share with a goal", func(context.Context) error {
		matches, unread := loop.Recommend(g.Project, goal)
		for _, err := range unread {
			g.warn("%v", err)
		}
		var lines []string
		for _, m := range matches {
			lines = append(lines, fmt.Sprintf("%3.0f%%  %s: %s", 100*m.Score, m.ID, m.Goal), "      "+m.Command("run"))
		}
		return g.print(map[string]any{"contracts": append([]loop.Match{}, matches...)}, lines...)
	})
	cmd.Flags().StringVar(&goal, "goal", "", "what you want done, as `TEXT`")
	return cmd
}
