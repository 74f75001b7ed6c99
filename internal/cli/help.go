package cli

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// examples has a command line on each line, for the commands that bring no example of their own.
//
//go:embed examples.txt
var examples string

var groups = [][2]string{
	{"Work:", "run demo web acp desktop"},
	{"Sessions:", "sessions send note answer undo diff replay"},
	{"Memory and extensions:", "memory mcp bundle"},
	{"Teams and measuring:", "gov fleet eval bench"},
	{"Set-up:", "settings policy doctor help completion"},
}

// Manual returns the commands with all of their help, which a run that shows none does without.
func Manual() *cobra.Command {
	root := newRoot(System{args: []string{"gov"}})
	completeHelp(root)
	return root
}

func completeHelp(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group[0], Title: group[0]})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group[1]), cmd.Name()) {
				cmd.GroupID = group[0]
			}
		}
	}
	for line := range strings.Lines(examples) {
		_, rest, _ := strings.Cut(line, "tenon")
		cmd, _, _ := root.Find(strings.Fields(rest))
		cmd.Example = strings.TrimPrefix(cmd.Example+"\n  "+strings.TrimSpace(line), "\n")
	}
	borrowExamples(root)
}

// borrowExamples gives a command that has none the first example of its first subcommand.
func borrowExamples(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		if borrowExamples(child); cmd.Example == "" {
			cmd.Example, _, _ = strings.Cut(child.Example, "\n")
		}
	}
}
