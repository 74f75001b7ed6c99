package cli

import (
	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/mcpserver"
)

func newMCP(sys System) *cobra.Command {
	cmd := group("mcp", "Use MCP servers, and give Tenon's memory to other agents")
	cmd.AddCommand(serverCommands(sys)...)
	cmd.AddCommand(newMCPServe(sys))
	cmd.AddCommand(wiringCommands(sys)...)
	return cmd
}

func newMCPServe(sys System) *cobra.Command {
	o := mcpserver.Options{Env: sys.Env, Version: app.Version}
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve a repository's memory over MCP, on stdin and stdout", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return mcpserver.Serve(cmd.Context(), o, sys.Stdin, sys.Stdout)
		},
	}
	cmd.Flags().StringVar(&o.Dir, "dir", "", "serve the repository of `DIR`, whichever the client works in")
	return cmd
}
