package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/policy"
	"tenon/internal/prompt"
	"tenon/internal/session"
	"tenon/internal/worktree"
)

type runOptions struct {
	app.Options
	json, stdin, ask bool
	images           []string
	feature          string
	// live is the port of the page that watches the run, or -1 for none.
	live int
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
	o.register(cmd, func(key string) bool { return !slices.Contains(chatKeys, key) })
	return cmd
}

func (o *runOptions) register(cmd *cobra.Command, settings func(key string) bool) {
	flags := cmd.Flags()
	flags.SortFlags = false
	addSettings(flags, &o.Options, settings)
	addPermissions(flags, &o.Options)
	flags.BoolVar(&o.ask, "ask", false, "put questions to the terminal, where they would be denied")
	flags.BoolVarP(&o.Continue, "continue", "c", false, "take up this folder's latest session")
	flags.StringVar(&o.Resume, "resume", "", "take up the session whose `ID` starts so")
	flags.StringVar(&o.Dir, "cwd", "", "work in `DIR`")
	flags.StringVar(&o.feature, "feature", "", "do the plan of the feature `ID` of tenon gov, and record its receipt")
	flags.StringArrayVar(&o.images, "image", nil, "attach a picture from `FILE`; up to four")
	flags.BoolVar(&o.stdin, "stdin", false, stdinHelp)
	flags.BoolVar(&o.json, "json", false, "print one JSON event a line")
	addLive(flags, &o.live)
	flags.StringVar(&o.Copies.Trace, "trace", "", "at the end, write the session's events to `FILE`")
	flags.StringVar(&o.Copies.Bundle, "export", "", "at the end, write the session and its changes to `FILE`, as a bundle")
	flags.StringVar(&o.Bundle, "bundle", "", "go on from the bundle in `FILE`")
	addParallel(cmd, &o.Parallel)
	cmd.MarkFlagsMutuallyExclusive("continue", "resume", "bundle")
}

// checkSessionFlags refuses the empty flags that would make for a new session or an unchecked one.
func checkSessionFlags(cmd *cobra.Command) error {
	return refuseEmpty(cmd, "resume", "attach", "verify", "cwd", "protect", "bundle", "export", "trace", "parts", "feature")
}

func (o *runOptions) run(cmd *cobra.Command, args []string, sys System) (err error) {
	if err := checkSessionFlags(cmd); err != nil {
		return err
	} else if o.Resume == pickSession || cmd.Flags().Changed("attach") {
		return errors.New("name the session with --resume ID; tenon sessions list shows them")
	}
	if err := checkParallel(cmd, o.Parallel); err != nil {
		return err
	}
	task, err := o.task(cmd.Context(), args, sys)
	if err != nil {
		return err
	}
	v := newView(sys, o.json)
	o.Env, o.Notify = sys.Env, func(message string) { v.note("tenon: %s", message) }
	if o.feature != "" {
		feature, refused := o.takeFeature(cmd.Context(), &task, v)
		if refused != nil {
			return refused
		}
		defer func() { err = feature.finish(cmd.Context(), v, err) }()
	}
	switch {
	case task.Text != "":
	case o.Parallel.Parts != "":
		task.Text = worktree.NoContext
	case o.Bundle != "":
		task.Text = "Go on with the task."
	case o.Copies != app.Copies{} && (o.Continue || o.Resume != ""):
		return o.copyOnly(cmd.Context())
	default:
		fmt.Fprint(sys.Stderr, cmd.UsageString(), "\n")
		return errors.New("no task was given")
	}
	v.terminal = findTerminal(sys, o.ask)
	defer v.terminal.close()
	if o.ask && v.terminal == nil {
		return errors.New("--ask needs a terminal; allow calls with rules or --yes instead")
	}
	// A run that was left alone must not wait on a question that its user did not expect.
	o.Attended = func(mode string) bool { return v.terminal != nil && (o.ask || mode == string(policy.Default)) }
	if o.live >= 0 {
		stop, err := watchLive(cmd.Context(), o.Options, o.live, v)
		if err != nil {
			return err
		}
		defer stop()
	}
	return runTask(cmd.Context(), o.Options, task, v)
}

func (o *runOptions) copyOnly(ctx context.Context) error {
	site, err := app.Locate(ctx, o.Options)
	if err != nil {
		return err
	}
	defer site.Close()
	_, id, err := findSession(site, o.Resume)
	if err = errors.Join(err, site.Configure()); err != nil {
		return err
	}
	return site.Copy(id, o.Copies)
}

func (o *runOptions) task(ctx context.Context, args []string, sys System) (event.Prompt, error) {
	piped, err := readStdin(ctx, sys, o.stdin)
	if err != nil {
		return event.Prompt{}, err
	}
	// What is piped in is data, so an @ in it names no file.
	typed := strings.Join(args, " ")
	task := event.Prompt{Text: strings.TrimSpace(typed + "\n\n" + piped), Files: prompt.Mentions(typed)}
	for _, path := range o.images {
		if path, err = filepath.Abs(path); err != nil {
			return task, err
		}
		task.Files = append(task.Files, event.Attachment{Path: path, Image: true})
	}
	return task, nil
}

// runTask shows one turn. When ctx is done it interrupts the turn, and still shows its end.
func runTask(ctx context.Context, o app.Options, task event.Prompt, v *view) error {
	spans, err := startExporter(o, v.stderr)
	if err != nil {
		return err
	}
	defer spans.close()
	s, after, err := app.Open(ctx, o)
	if err != nil {
		return err
	}
	closeSession := o.Share(s)
	spans.send(event.Event{Body: event.Session{ID: s.ID()}})
	if v.opened != nil {
		v.opened(s.ID())
	}
	withdraw := func() {}
	if task, err = s.Expand(ctx, task); err != nil {
		return errors.Join(err, closeSession())
	}
	result, err := s.Do(ctx, task, after, func(e event.Event) {
		if _, answered := e.Body.(event.Answer); answered { // perhaps by another client
			withdraw()
		}
		v.show(e)
		spans.send(e)
		if q, ok := e.Body.(event.Question); ok {
			withdraw = v.terminal.put(ctx, q, func(answer event.Answer) {
				_, _ = s.Send(ctx, answer) // refused only if it comes too late
			})
		}
	})
	withdraw()
	closeErr := closeSession()
	if _, refused := errors.AsType[session.Refusal](err); refused {
		return err
	}
	if _, shown := errors.AsType[event.Error](err); shown {
		err = nil
	}
	if err = errors.Join(err, closeErr); err != nil {
		v.show(event.Event{Time: time.Now(), Body: event.Error{Message: err.Error()}})
	} else if result.Finished {
		return exit(exitDone)
	}
	return exit(exitNotDone)
}
