package cli

import (
	"github.com/spf13/cobra"

	"tenon/internal/acp"
	"tenon/internal/app"
)

func newACP(sys System) *cobra.Command {
	o := app.Options{Env: sys.Env}
	cmd := &cobra.Command{
		Use: "acp", Short: "Work in an editor that speaks the Agent Client Protocol", Args: cobra.NoArgs,
		Long: "Serve the Agent Client Protocol on stdin and stdout. An editor such as Zed starts this command.\nThe settings and permissions given here are for the sessions that the editor opens.",
		Run: func(cmd *cobra.Command, _ []string) {
			if isTerminal(sys.Stdin) {
				report{System: sys}.warn("this command is for an editor to start; for a chat, run tenon alone")
			}
			acp.Serve(cmd.Context(), acp.Options{Options: o, Version: app.Version, In: sys.Stdin, Out: sys.Stdout, Log: sys.Stderr})
		},
	}
	addChatSettings(cmd.Flags(), &o)
	return cmd
}
