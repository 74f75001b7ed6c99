package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/checkpoint"
	"tenon/internal/workspace"
)

func newDiff(sys System) *cobra.Command {
	var session string
	cmd := &cobra.Command{Use: "diff", Short: "Show what a session changed", Example: "  tenon diff | git apply --stat", Args: cobra.NoArgs}
	atSite(sys, cmd, func(site *app.Site, out report, _ []string) error {
		store, id, err := findSession(site, session)
		if err != nil {
			return err
		}
		events, err := store.Read(id)
		if err != nil {
			return err
		}
		type fileDiff struct {
			Path string `json:"path"`
			Diff string `json:"diff"`
		}
		diffs := []fileDiff{}
		var patch strings.Builder
		timeline := checkpoint.Fold(events)
		if timeline.Partial() {
			out.warn("%s", checkpoint.Unrecorded)
		}
		for _, c := range timeline.Changes() {
			name := workspace.Display(site.Workspace.Root, c.Path)
			diffs = append(diffs, fileDiff{name, site.Checkpoints().Diff(name, c)})
			patch.WriteString(diffs[len(diffs)-1].Diff)
		}
		if out.json || isTerminal(out.Stdout) {
			return out.print(diffs, cmp.Or(strings.TrimSuffix(patch.String(), "\n"), "No changes."))
		}
		_, err = fmt.Fprint(out.Stdout, patch.String()) // the exact bytes, so that it applies
		return err
	})
	cmd.Flags().StringVar(&session, "session", "", "the session whose `ID` starts so (default: this folder's latest)")
	return cmd
}
