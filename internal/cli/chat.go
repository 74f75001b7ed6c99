package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tenon/internal/app"
	"tenon/internal/chat"
	"tenon/internal/plain"
	"tenon/internal/tui"
	"tenon/internal/worker"
)

// chatKeys are the settings that only a chat has flags for.
var chatKeys = []string{"theme", "worker_idle"}

// pickSession is the value of a --resume that names no session.
const pickSession = "\x00"

type chatOptions struct {
	attach string
	plain  bool
}

func (c *chatOptions) register(cmd *cobra.Command, o *runOptions) {
	flags := cmd.Flags()
	flags.StringVar(&c.attach, "attach", "", "join the session whose `ID` starts so, as it is")
	flags.BoolVar(&c.plain, "plain", false, "chat line by line, for screen readers and dumb terminals")
	flags.BoolVar(&o.Unshared, "no-shared", false, "keep the session in this process, with no worker")
	cmd.MarkFlagsMutuallyExclusive("attach", "continue", "resume")
}

// withPicker gives a --resume that stands alone its value.
func withPicker(args []string) []string {
	for i, arg := range args {
		if arg == "--resume" && (i+1 == len(args) || strings.HasPrefix(args[i+1], "-")) && !slices.Contains(args[:i], "--") {
			return slices.Insert(slices.Clone(args), i+1, pickSession)
		}
	}
	return args
}

func (c chatOptions) run(cmd *cobra.Command, args []string, o runOptions, sys System) error {
	for _, name := range []string{"json", "stdin", "ask", "live", "trace", "export", "bundle", "best-of", "parts", "jobs", "worktree", "pr", "feature"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for tenon run, not for the chat", name)
		}
	}
	if err := checkSessionFlags(cmd); err != nil {
		return err
	}
	if !c.plain && (!isTerminal(sys.Stdin) || !isTerminal(sys.Stdout)) {
		if len(args) == 0 && cmd.Flags().NFlag() == 0 {
			fmt.Fprint(sys.Stderr, cmd.UsageString(), "\n")
		}
		return errors.New("the chat needs a terminal; give a task with tenon run, or pass --plain")
	}
	o.Env, c.plain = sys.Env, c.plain || (app.Options{Env: sys.Env}).Getenv("TERM") == "dumb"
	options := chat.Options{Options: o.Options, Elsewhere: c.attach != ""}
	if err := c.prepare(cmd.Context(), &options, sys); cmd.Context().Err() != nil {
		return exit(exitNotDone)
	} else if err != nil {
		return err
	}
	// From here on, Ctrl-C is the chat's own key.
	signal.Reset(os.Interrupt)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	session, err := chat.Open(ctx, options)
	if err != nil {
		return err
	}
	defer session.Close()
	for i, path := range o.images {
		o.images[i], _ = filepath.Abs(path) // if this fails, attaching says why
	}
	if !c.plain {
		return tui.Run(ctx, session, tui.Options{Env: sys.Env, Theme: session.Settings().Theme, Prompt: strings.Join(args, " "), Images: o.images})
	}
	lines := plain.Options{In: sys.Stdin, Out: sys.Stdout, Interrupts: interrupts(), Prompt: strings.Join(args, " "), Images: o.images}
	if isTerminal(sys.Stdin) {
		lines.DiscardTyped = func() { discardTyped(sys.Stdin) }
	}
	if err = plain.Run(ctx, session, lines); errors.Is(err, plain.ErrFailed) {
		return exit(exitNotDone)
	}
	return err
}

func interrupts() <-chan struct{} {
	signals, presses := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt)
	go func() {
		for range signals {
			presses <- struct{}{}
		}
	}()
	return presses
}

// prepare settles which session is meant, or which model a first one is to have.
func (c chatOptions) prepare(ctx context.Context, o *chat.Options, sys System) error {
	if c.attach != "" {
		o.Resume = c.attach
	}
	if o.Continue || o.Resume != "" && o.Resume != pickSession {
		return nil
	}
	site, err := app.Locate(ctx, o.Options)
	if err != nil {
		return err
	}
	defer site.Close()
	if o.Resume == "" {
		return welcome(ctx, site, sys)
	}
	listed, err := site.List(false)
	if listed = slices.DeleteFunc(listed, func(l app.Listed) bool { return l.Parent != "" }); err != nil || len(listed) == 0 {
		return errors.Join(err, errors.New("this project has no session to resume"))
	}
	items := make([]string, len(listed))
	for i, l := range listed {
		items[i] = strings.Replace(l.Describe(false), "\t", "  ", 1)
	}
	const title = "Resume which session?"
	var chosen int
	if c.plain {
		chosen, err = choose(ctx, sys, title, items[:min(len(items), 20)])
	} else {
		_ = site.Configure() // only for the theme; opening the session reports a mistake
		chosen, err = tui.Pick(ctx, title, items, tui.Options{Env: sys.Env, Theme: site.Settings.Theme})
	}
	if err != nil || chosen < 0 {
		return cmp.Or(err, error(exit(exitDone)))
	}
	o.Resume = listed[chosen].ID
	return nil
}

// newWorker returns the command that a chat starts to own its session.
func newWorker(sys System) *cobra.Command {
	return &cobra.Command{Use: "worker", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		if err := work(cmd.Context(), sys); err != nil {
			worker.Fail(sys.Stdout, err)
			return exit(exitNotDone)
		}
		return nil
	}}
}

func work(ctx context.Context, sys System) error {
	var launch chat.Launch
	if err := json.NewDecoder(sys.Stdin).Decode(&launch); err != nil {
		return err
	}
	o := launch.Options(sys.Env)
	site, err := app.Locate(ctx, o)
	if err != nil {
		return err
	}
	defer site.Close()
	if err := site.Configure(); err != nil {
		return err
	}
	s, _, err := app.Open(ctx, o)
	if err != nil {
		return err
	}
	server, err := site.Registry().Serve(s)
	if err != nil {
		return errors.Join(err, s.Close())
	}
	server.Wait(ctx, sys.Stdout, cmp.Or(site.Settings.WorkerIdle, worker.DefaultIdle))
	if err = server.Close(); site.Settings.Retention > 0 {
		_, _ = site.Prune(site.Settings.Retention, false) // what is left is tried again next time
	}
	return err
}
