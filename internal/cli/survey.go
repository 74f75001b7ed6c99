package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/memory"
	"tenon/internal/workspace"
)

// surveyCommand makes a command in which a model works on the memory. The model changes
// nothing else, so there is nothing to verify.
func surveyCommand(sys System, use, short string, args cobra.PositionalArgs, run func(context.Context, memory.Surveyor, report, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	o := atSite(sys, cmd, func(site *app.Site, out report, args []string) error {
		if err := site.Configure(); err != nil {
			return err
		} else if site.Settings.NoMemory {
			return errors.New("memory is switched off; unset no_memory")
		}
		m, err := site.Memory()
		if err != nil {
			return err
		}
		o := site.Options
		o.Dir, o.Only = site.Workspace.Root, []string{"read", "grep", "glob", "remember", "recall"}
		o.Flags = app.Overlay(o.Flags, map[string]string{"no_verify": "true", "mode": "accept-edits"})
		return run(cmd.Context(), memory.Surveyor{Memory: m, Step: surveyStep(o, sys)}, out, args)
	})
	addSettings(cmd.Flags(), o, func(key string) bool {
		return slices.Contains([]string{"provider", "model", "base_url", "effort", "max_steps", "max_tokens", "max_cost", "sandbox"}, key)
	})
	return cmd
}

func surveyStep(o app.Options, sys System) func(context.Context, string, string) (bool, []string, error) {
	return func(ctx context.Context, title, task string) (finished bool, read []string, err error) {
		v := &view{stdout: sys.Stderr, stderr: sys.Stderr}
		v.note("\n== %s", title)
		o.Notify = func(message string) { v.note("tenon: %s", message) }
		ended := false
		v.watch = func(body event.Body) {
			switch b := body.(type) {
			case event.CallResult:
				for path, id := range b.Seen {
					if workspace.IsID(id) { // and so not a part of the file
						read = append(read, workspace.Display(o.Dir, path))
					}
				}
			case event.Result:
				ended, finished = true, b.Finished
			}
		}
		if err = runTask(ctx, o, event.Prompt{Text: task}, v); ended && ctx.Err() == nil {
			err = nil
		}
		return finished, read, err
	}
}

func newSurvey(sys System) *cobra.Command {
	cmd := surveyCommand(sys, "survey [SUBSYSTEM...]", "Have the model map and read the code; run it again to go on", cobra.ArbitraryArgs,
		func(ctx context.Context, s memory.Surveyor, out report, only []string) error {
			coverage, left, err := s.Survey(ctx, append([]string(nil), only...))
			if err != nil {
				return stopped(out, err)
			}
			var lines []string
			for _, area := range coverage.Areas {
				lines = append(lines, area.Name+": "+area.Progress())
			}
			for _, what := range left {
				out.warn("%s; run it again to go on", what)
			}
			return out.verdict(len(left) == 0, coverage, append(lines, coverage.Summary()+".")...)
		})
	cmd.Long = "Have the model map the code into subsystems, read each, and try to disprove what it finds.\n" +
		"Each step is a session of its own, with its own budget. What is done is kept, so run it again to go on."
	return cmd
}

func newRefresh(sys System) *cobra.Command {
	return surveyCommand(sys, "refresh", "Have the model revisit the stale records", cobra.NoArgs,
		func(ctx context.Context, s memory.Surveyor, out report, _ []string) error {
			were, stale, err := s.Refresh(ctx)
			if err != nil {
				return stopped(out, err)
			}
			return out.verdict(len(stale) == 0, stale, append(recordLines(stale), fmt.Sprintf("Revisited %s; %d still stale.", clip.Count(were, "record"), len(stale)))...)
		})
}

// stopped tells a step that could not go on, whose session has said why, from wrong usage.
func stopped(out report, err error) error {
	if _, said := errors.AsType[exit](err); said {
		out.warn("what was done is kept; run it again to go on")
		return exit(exitNotDone)
	}
	return err
}
