package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/clip"
)

func newReplay(sys System) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay ID|FILE",
		Short: "Rerun a session's calls in a scratch copy, with no model",
		Long: "Rerun the calls of a session, a trace or a bundle in a scratch copy of the workspace, with no model.\n" +
			"The exit code is 1 at the first outcome that is not as recorded.",
		Args: cobra.ExactArgs(1),
	}
	o := atSite(sys, cmd, func(site *app.Site, out report, args []string) error {
		r, err := app.Replay(cmd.Context(), site, args[0])
		if err != nil {
			return err
		}
		count := fmt.Sprintf("%s run again, %d taken from the record", clip.Count(r.Ran, "call"), r.Taken)
		d := r.Divergence
		if d == nil {
			return out.print(r, "No divergence: "+count+".")
		}
		indent := func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
		if err := out.print(r, fmt.Sprintf("Diverged at event %d, %s (%s).", d.Seq, clip.Line(d.What, lineWidth), count),
			"Recorded:", indent(d.Recorded), "Replayed:", indent(d.Replayed)); err != nil {
			return err
		}
		return exit(exitNotDone)
	})
	addSettings(cmd.Flags(), o, func(key string) bool { return key == "sandbox" })
	return cmd
}
