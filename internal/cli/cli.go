// Package cli is the command line: it parses, calls a session and shows what happens.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tenon/internal/app"
)

// Exit codes.
const (
	exitDone    = 0
	exitNotDone = 1
	exitUsage   = 2
)

// A System is what the command line has of the world.
type System struct {
	Stdin          *os.File
	Stdout, Stderr io.Writer
	Env            []string
	// Services is nil but in tenon-fleet.
	Services *Services

	args []string
}

// An exit ends a command with a code, when all has been said. Any other error is
// one of usage or configuration.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// Main runs the command line and returns the exit code.
func Main(args []string, sys System) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that leaves, as head does, must not kill a run halfway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once

	sys.args = args
	root := newRoot(sys)
	root.SetArgs(withPort(withPicker(args)))
	err := root.ExecuteContext(ctx)
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	// The flags may be what failed to parse, so --json is looked for by hand.
	reportError(sys, slices.Contains(args, "--json"), err.Error())
	if ctx.Err() != nil {
		return exitNotDone
	}
	return exitUsage
}

func newRoot(sys System) *cobra.Command {
	var o runOptions
	var c chatOptions
	var headless bool
	root := &cobra.Command{
		Use:           "tenon [PROMPT]",
		Long:          "A coding agent that proves its work. With no command it opens a chat, which also takes\nthe settings that tenon run --help lists.",
		Version:       fullVersion(),
		Args:          cobra.ArbitraryArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if headless {
				return o.run(cmd, args, sys)
			}
			// One word that is nearly a command is a slip, and must not start a turn.
			if len(args) == 1 && !strings.Contains(args[0], " ") && len(cmd.SuggestionsFor(args[0])) > 0 && cmd.ArgsLenAtDash() < 0 {
				return fmt.Errorf("unknown command %q; did you mean %s? To send it as a message, use: tenon -- %[1]s", args[0], cmd.SuggestionsFor(args[0])[0])
			}
			return c.run(cmd, args, o, sys)
		},
		SuggestionsMinimumDistance: 1,
	}
	o.register(root, func(string) bool { return true })
	cobra.EnableCommandSorting = false
	root.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"provider", "model", "mode", "verify", "yes", "continue", "resume", "cwd", "theme"}, flag.Name)
	})
	c.register(root, &o)
	root.Flags().BoolVarP(&headless, "print", "p", false, "the same as tenon run")
	help, usage, complete := root.HelpFunc(), root.UsageFunc(), sync.OnceFunc(func() { completeHelp(root) })
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) { complete(); help(cmd, args) })
	root.SetUsageFunc(func(cmd *cobra.Command) error { complete(); return usage(cmd) })
	root.SetOut(sys.Stdout)
	root.SetErr(sys.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newRun(sys), newDemo(sys), newWeb(sys), newACP(sys), newDesktop(sys), newSessions(sys), newSend(sys), newNote(sys), newAnswer(sys), newWorker(sys),
		newUndo(sys), newDiff(sys), newMemory(sys), newFleet(sys), newEval(sys), newBench(sys), newSpans(sys), newMCP(sys), newBundle(sys), newReplay(sys), newPolicy(sys), newSettings(sys), newDoctor(sys),
		newGov(sys, slices.Contains(sys.args, "gov")))
	return root
}

// fullVersion adds the commit, if the build recorded one.
func fullVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", app.Version, s.Value)
			}
		}
	}
	return app.Version
}
