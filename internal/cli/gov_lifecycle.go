package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/clip"
	"tenon/internal/govern"
	"tenon/internal/govern/guide"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/policy/argv"
)

func (g *gov) withBook(run func(context.Context, *lifecycle.Book) error) func(context.Context) error {
	return func(ctx context.Context) error {
		b, err := lifecycle.Open(g.Project)
		if err != nil {
			return err
		}
		return run(ctx, b)
	}
}

// inFocus runs on the feature of --feature, or else on the one in focus.
func (g *gov) inFocus(run func(context.Context, *lifecycle.Book, *lifecycle.State) error) func(context.Context) error {
	return g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		s, err := b.Focused(ctx, g.feature)
		if err != nil {
			return err
		}
		return run(ctx, b, s)
	})
}

func (g *gov) forFeature(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&g.feature, "feature", "", "the feature's `ID`")
	return cmd
}

// moved prints where a feature stands after a step, with what was written.
func (g *gov) moved(ctx context.Context, id string, lines ...string) error {
	value := map[string]any{"feature": id}
	if g.DryRun {
		return g.done(value)
	}
	return g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		s, err := b.State(ctx, id)
		if err != nil {
			return err
		}
		value["status"], value["gates"], value["plan"], value["nextStep"] = s.Status, s.Gates, s.Plan.File, s.Next().Command
		return g.done(value, append(lines, standing(s)...)...)
	})(ctx)
}

func standing(s *lifecycle.State) []string {
	lines := []string{s.ID + " is " + s.Status}
	for _, gate := range s.Gates {
		lines = append(lines, "  "+gate.Line())
	}
	if step := s.Next(); step.Command != "" {
		lines = append(lines, "next: "+step.Command)
	}
	return lines
}

func (g *gov) next() *cobra.Command {
	var session string
	cmd := g.forFeature(g.reads("next", "Print the one command to run next", func(ctx context.Context) error {
		a, err := guide.Next(ctx, g.Project, g.feature, session)
		if err != nil {
			return err
		}
		if g.options.Dir != "" && strings.HasPrefix(a.Command, "tenon gov ") {
			a.Command += " --target " + argv.Quote(g.options.Dir)
		} else if g.options.Dir != "" {
			a.Command = "(cd " + argv.Quote(g.Workspace.Root) + " && " + a.Command + ")"
		}
		focus := strings.Join(strings.Fields(a.Focus.Session+" "+a.Focus.Feature+" "+a.Status), ", ")
		if focus == "" {
			focus = "the project"
		}
		return g.print(a, fmt.Sprintf("focus: %s (%s); %s waiting", focus, a.Focus.Reason, clip.Count(a.Focus.Waiting, "other")), a.Remedy, "next: "+a.Command)
	}))
	cmd.Flags().StringVar(&session, "session", "", "the session whose `ID` starts so")
	cmd.MarkFlagsMutuallyExclusive("feature", "session")
	return cmd
}

func (g *gov) features() *cobra.Command {
	var f govern.Feature
	add := g.writes("add", "Add a feature, with the command that shows it to work", g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		added, err := b.Add(ctx, f)
		if err != nil {
			return err
		}
		return g.moved(ctx, added.ID)
	}))
	flags := add.Flags()
	flags.StringVar(&f.ID, "id", "", "its `ID`, such as F001")
	flags.StringVar(&f.Title, "title", "", "its `TITLE`")
	flags.StringArrayVar(&f.Verification, "verify", nil, "a `COMMAND` that must pass; repeatable")
	flags.StringVar(&f.Route, "route", "", "feature, bugfix, refactor, or a `ROUTE` of "+govern.RoutesFile)
	flags.StringArrayVar(&f.Paths, "paths", nil, "only edits at this `PATH` or glob, from the root, end a pass; repeatable")
	flags.StringVar(&f.Behavior, "behavior", "", "what a user will see, as `TEXT`")
	flags.StringVar(&f.Area, "area", "", "the `AREA` of the product")
	flags.IntVar(&f.Priority, "priority", 0, "its place in the order of work, from 1")
	return withCommands(group("feature", "Add and list features"), add, g.reads("list", "List the features with their derived status", g.withBook(g.listFeatures)))
}

func (g *gov) listFeatures(ctx context.Context, b *lifecycle.Book) error {
	states, err := b.All(ctx)
	if err != nil {
		return err
	}
	var lines []string
	for _, s := range states {
		line := fmt.Sprintf("%-6s  %-11s  %s", s.ID, s.Status, clip.Line(s.Title, lineWidth))
		if field, _ := s.Altered(); field != "" {
			line += " (with another " + field + ")"
		} else if s.FalseClaim() != nil {
			line += " (the list says " + s.Claimed + ")"
		} else if s.Unsigned() != nil {
			line += " (unsigned)"
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		lines = []string{"there are no features; see tenon gov next"}
	}
	return g.print(map[string]any{"features": states}, lines...)
}

func (g *gov) plan() *cobra.Command {
	var title string
	cmd := g.forFeature(g.writes("plan", "Write a feature's plan to "+lifecycle.PlansFolder+", unless it has one", g.inFocus(
		func(ctx context.Context, b *lifecycle.Book, s *lifecycle.State) error {
			file, err := b.Plan(s, title)
			if err != nil {
				return err
			}
			return g.moved(ctx, s.ID, "the plan is "+file+"; fill it in before it is confirmed")
		})))
	cmd.Flags().StringVar(&title, "title", "", "the plan's `TITLE`")
	return cmd
}

func (g *gov) signOff(ctx context.Context, b *lifecycle.Book, s *lifecycle.State, gate string) error {
	if err := b.SignOff(ctx, s, gate, g.person(ctx, "")); err != nil {
		return err
	}
	return g.moved(ctx, s.ID)
}

func (g *gov) gate() *cobra.Command {
	var confirm bool
	cmd := g.signing(g.forFeature(g.writes("gate", "Show a feature's gates, or confirm its plan", g.inFocus(
		func(ctx context.Context, b *lifecycle.Book, s *lifecycle.State) error {
			if confirm {
				return g.signOff(ctx, b, s, govern.GateConfirm)
			}
			return g.moved(ctx, s.ID)
		}))))
	cmd.Flags().BoolVar(&confirm, "confirm", false, "confirm the plan, the title, the behaviour, the command, the paths and the route as they are now")
	return cmd
}

func (g *gov) approve() *cobra.Command {
	return g.signing(g.forFeature(g.writes("approve", "Approve the files as they are now", g.inFocus(
		func(ctx context.Context, b *lifecycle.Book, s *lifecycle.State) error {
			return g.signOff(ctx, b, s, govern.GateApprove)
		}))))
}

func (g *gov) verify() *cobra.Command {
	var execute bool
	cmd := g.forFeature(g.writes("verify", "Run a feature's command in the sandbox, and record the receipt", g.inFocus(
		func(ctx context.Context, b *lifecycle.Book, s *lifecycle.State) error {
			value := map[string]any{"feature": s.ID, "command": s.Command(), "status": s.Status, "executed": false}
			if err := s.Runnable(); err != nil {
				return err
			} else if !execute || g.DryRun {
				return g.done(value, "with --execute this would run: "+s.Command())
			}
			s, receipt, err := b.Verify(ctx, s)
			if err != nil {
				return err
			}
			value["executed"], value["receipt"], value["status"], value["nextStep"] = true, receipt, s.Status, s.Next().Command
			lines := []string{strings.TrimSpace(receipt.Tail + "\n" + s.Command() + " " + lifecycle.Receipt{Receipt: receipt}.Outcome())}
			counts := receipt.Passed() && s.Unproven() == nil
			if receipt.Passed() && !counts && s.Basis.Scope != "" {
				lines = append(lines, "files changed while it ran; have git ignore what the command writes, or verify again")
			}
			return g.verdict(counts, value, append(append(lines, g.written(value)...), standing(s)...)...)
		})))
	cmd.Flags().BoolVar(&execute, "execute", false, "run the command; without this it is only shown")
	addTrust(cmd.Flags(), &g.options)
	return cmd
}

func (g *gov) completeCheck() *cobra.Command {
	return g.forFeature(g.writes("complete-check", "Fail unless every gate of a feature is met", g.inFocus(
		func(ctx context.Context, b *lifecycle.Book, s *lifecycle.State) error {
			if s.Obstacle("") != nil {
				return g.judged(s.Review(), map[string]any{"feature": s.ID, "status": s.Status, "gates": s.Gates})
			} else if err := b.Check(ctx, s); err != nil {
				return err
			}
			return g.moved(ctx, s.ID, faultLines(s.Review())...)
		})))
}

func (g *gov) accept() *cobra.Command {
	return g.forFeature(g.writes("accept", "Record the present tree as accepted, if every gate is met", g.inFocus(
		func(ctx context.Context, b *lifecycle.Book, s *lifecycle.State) error {
			if err := b.Accept(ctx, s); err != nil {
				return err
			}
			return g.moved(ctx, s.ID)
		})))
}

func (g *gov) review() *cobra.Command {
	return g.forFeature(g.reads("review", "List what is wrong with a feature's plan or evidence", g.inFocus(
		func(_ context.Context, _ *lifecycle.Book, s *lifecycle.State) error {
			faults := s.Review()
			return g.judged(faults, map[string]any{"feature": s.ID, "status": s.Status}, unlessFaults(faults, "nothing is wrong with "+s.ID)...)
		})))
}
