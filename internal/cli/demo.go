package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/demo"
	"tenon/internal/provider"
)

func newDemo(sys System) *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a scripted model be held to its word (needs no key)",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			temp, err := os.MkdirTemp("", "tenon-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(temp)
			project := filepath.Join(temp, "project")
			if err := demo.Write(project); err != nil {
				return err
			}
			fmt.Fprintf(sys.Stderr, "The model in this demo is scripted. The engine, the edits and the test runs are real.\n\n"+
				"$ tenon run --verify %q %q\n", demo.Verify, demo.Task)
			return runTask(cmd.Context(), app.Options{
				Dir: project, Unshared: true,
				Yes: true, // so that it also runs where there is no sandbox
				// None of the user's settings apply, and nothing is left behind.
				Env:        []string{"PATH=" + os.Getenv("PATH"), "TENON_HOME=" + filepath.Join(temp, "home")},
				Flags:      map[string]string{"verify": demo.Verify},
				Connection: provider.Own(demo.Script(), "a scripted model", 0),
			}, event.Prompt{Text: demo.Task}, newView(sys, json))
		},
	}
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON event a line")
	return cmd
}
