package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/config"
)

type runOptions struct {
	app.Options
	json, stdin bool
}

func newRun(sys System) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:     "run TASK",
		Short:   "Do one task without a chat",
		Version: fullVersion(),
		Long: "Do one task without a chat. The final text goes to stdout and progress to stderr.\n" +
			"The exit code is 0 if the task is finished, 1 if not, and 2 for wrong usage or settings.",
		Example: `  tenon run --verify "go test ./..." "fix the failing test"` + "\n" +
			`  git diff | tenon run "review this change"`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args, sys) },
	}
	o.register(cmd)
	return cmd
}

func (o *runOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	o.Flags = map[string]string{}
	for _, key := range config.Keys() {
		set := func(value string) error { o.Flags[key.Name] = value; return nil }
		if key.Value == "" {
			flags.BoolFunc(key.Flag(), key.Help, set)
		} else {
			flags.Var(setting{key.Value, set}, key.Flag(), key.Help)
		}
	}
	flags.BoolVarP(&o.Yes, "yes", "y", false, "allow commands that are not read-only")
	flags.BoolVar(&o.TrustProject, "trust-project", false, "take hosts and commands from the project's settings")
	flags.BoolVarP(&o.Continue, "continue", "c", false, "take up this folder's latest session")
	flags.StringVar(&o.Resume, "resume", "", "take up the session whose `ID` starts so")
	flags.StringVar(&o.Dir, "cwd", "", "work in `DIR`")
	flags.BoolVar(&o.stdin, "stdin", false, "wait for the end of stdin, however long it is silent")
	flags.BoolVar(&o.json, "json", false, "print one JSON event a line")
	cmd.MarkFlagsMutuallyExclusive("continue", "resume")
}

// A setting is a flag whose text package config parses.
type setting struct {
	takes string
	set   func(string) error
}

func (s setting) Set(value string) error { return s.set(value) }
func (s setting) Type() string           { return s.takes }
func (s setting) String() string         { return "" }

func hide(flag *pflag.Flag) { flag.Hidden = true }

func (o *runOptions) run(cmd *cobra.Command, args []string, sys System) error {
	// An unset shell variable must not turn into a new session or an unchecked one.
	for _, name := range []string{"resume", "verify", "cwd"} {
		if cmd.Flags().Changed(name) && strings.TrimSpace(cmd.Flag(name).Value.String()+o.Flags[name]) == "" {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	piped, err := readStdin(cmd.Context(), sys, o.stdin)
	if err != nil {
		return err
	}
	task := strings.TrimSpace(strings.Join(args, " ") + "\n\n" + piped)
	if task == "" {
		fmt.Fprint(sys.Stderr, cmd.UsageString(), "\n")
		return errors.New("no task was given")
	}
	o.Env = sys.Env
	return runTask(cmd.Context(), o.Options, task, newView(sys, o.json))
}

// runTask shows one turn. When ctx is done it interrupts the turn, and still shows its end.
func runTask(ctx context.Context, o app.Options, task string, v *view) error {
	s, after, err := app.Open(ctx, o)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.Send(event.Prompt{Text: task}); err != nil {
		v.show(event.Event{Body: event.Error{Message: err.Error()}})
		return exit(exitNotDone)
	}
	defer context.AfterFunc(ctx, func() { _ = s.Send(event.Interrupt{}) })()
	for e := range s.Events(context.WithoutCancel(ctx), after) {
		v.show(e)
		switch b := e.Body.(type) {
		case event.Result:
			if b.Finished {
				return exit(exitDone)
			}
			return exit(exitNotDone)
		case event.Error:
			return exit(exitNotDone)
		}
	}
	return exit(exitNotDone)
}
