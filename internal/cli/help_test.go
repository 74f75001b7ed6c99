package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"
)

func visitCommands(cmd *cobra.Command, visit func(*cobra.Command)) {
	for _, child := range cmd.Commands() {
		if !child.Hidden {
			visit(child)
			visitCommands(child, visit)
		}
	}
}

func TestEveryCommandHasAGroupAndAnExampleThatParses(t *testing.T) {
	visitCommands(Manual(), func(cmd *cobra.Command) {
		if cmd.Parent() == cmd.Root() && cmd.GroupID == "" {
			t.Errorf("%s has no group", cmd.CommandPath())
		}
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example: %s", cmd.CommandPath(), cmd.UseLine())
		}
		for line := range strings.Lines(cmd.Example) {
			_, line, _ = strings.Cut(line, "tenon ")
			line, _, _ = strings.Cut(line, " > ")
			line, _, _ = strings.Cut(line, " | ")
			words, err := shell.Fields(line, func(string) string { return "x" })
			meant, args, _ := Manual().Find(withPort(words))
			if err == nil {
				err = meant.ParseFlags(args)
			}
			if err == nil {
				err = meant.ValidateArgs(meant.Flags().Args())
			}
			if err != nil {
				t.Errorf("tenon %s: %v", strings.TrimSpace(line), err)
			}
		}
	})
}
