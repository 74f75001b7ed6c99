// Command tenon-fleet holds the commands whose libraries would slow down every start of
// tenon, which runs it when one is wanted.
package main

import (
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"tenon/internal/otlp"
)

func main() {
	var content bool
	export := &cobra.Command{
		Use:   "otlp URL",
		Short: "Send the events on stdin to an OpenTelemetry collector, as spans",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			signal.Ignore(os.Interrupt) // an interrupted run has a last span too
			return otlp.Export(cmd.Context(), os.Stdin, args[0], content)
		},
	}
	export.Flags().BoolVar(&content, "content", false, "include messages, arguments and results")
	root := &cobra.Command{Use: "tenon-fleet", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(export)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "tenon-fleet:", err)
		os.Exit(1)
	}
}
