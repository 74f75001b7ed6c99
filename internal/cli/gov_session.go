package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/govern"
	"tenon/internal/govern/lifecycle"
)

func (g *gov) sessions() *cobra.Command {
	var aim lifecycle.Aim
	var id string
	start := g.writes("start", "Begin a piece of work", g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		s, err := b.Start(ctx, aim)
		if err != nil {
			return err
		}
		return g.done(map[string]any{"id": s.ID, "goal": s.Goal, "feature": s.Feature, "route": s.Route}, "the session "+s.ID+" takes the route "+s.Route)
	}))
	start.Flags().StringVar(&aim.Goal, "goal", "", "what it is for, as `TEXT`")
	start.Flags().StringVar(&aim.Feature, "feature", "", "its feature's `ID`; without one it takes the next that is added")
	start.Flags().StringVar(&aim.Route, "route", "", "the `ROUTE`, if the goal's words are not to choose it")
	status := g.reads("status", "Show the latest session's route and timeline", g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		return g.sessionStatus(ctx, b, id)
	}))
	status.Flags().StringVar(&id, "session", "", "the session whose `ID` starts so")
	end := g.writes("end", "Close the latest session", g.withBook(func(ctx context.Context, b *lifecycle.Book) error {
		s, err := b.Session("")
		if err == nil {
			err = b.End(ctx, s)
		}
		if err != nil {
			return err
		}
		return g.done(map[string]any{"id": s.ID}, "the session "+s.ID+" is over")
	}))
	return withCommands(group("session", "Track a piece of work by any agent"), start, status, end)
}

func (g *gov) sessionStatus(ctx context.Context, b *lifecycle.Book, id string) error {
	s, err := b.Session(id)
	if errors.Is(err, lifecycle.ErrNoSession) && id == "" {
		return g.print(map[string]any{"active": false}, err.Error())
	} else if err != nil {
		return err
	}
	status, err := b.Status(ctx, s)
	if err != nil {
		return err
	}
	word := "over"
	if s.Active {
		word = "active"
	}
	lines := []string{fmt.Sprintf("%s (%s): %s", s.ID, word, s.Goal), "route " + s.Route + ": " + strings.Join(status.Stages, ", ")}
	for _, m := range status.Timeline {
		lines = append(lines, "  "+m.Line())
	}
	if status.State != nil {
		lines = append(lines, standing(status.State)...)
	}
	return g.print(status, lines...)
}

// A featureRun is a run of the agent on a feature's plan.
type featureRun struct {
	site     *app.Site
	state    *lifecycle.State
	receipts []event.Receipt
}

// takeFeature makes a feature's plan the start of the task, and its command the gate. The caller must finish the run.
func (o *runOptions) takeFeature(ctx context.Context, task *event.Prompt, v *view) (r *featureRun, err error) {
	if _, given := o.Flags["verify"]; given {
		return nil, errors.New("--feature brings its own command; leave out --verify")
	} else if o.Parallel.Branch || o.Parallel.PullRequest {
		return nil, errors.New("--feature records a receipt for your own files; leave out --worktree and --pr")
	}
	r = &featureRun{}
	if r.site, err = app.Locate(ctx, o.Options); err != nil {
		return nil, err
	}
	text, err := r.task(ctx, o.feature)
	if err != nil {
		return nil, errors.Join(err, r.site.Close())
	}
	if why := r.state.Gate(govern.GateConfirm).Fault; why != nil {
		v.note("tenon: %s; before it can be accepted, a person must run %s", why.Message, why.Remedy)
	}
	o.Dir, o.Flags["verify"], task.Text = r.site.Workspace.Root, r.state.Command(), strings.TrimSpace(text+"\n\n"+task.Text)
	v.watch = func(body event.Body) {
		receipt, ok := body.(event.Receipt)
		if ok && receipt.Command == r.state.Command() && receipt.Dir == "." && !receipt.Imported && (!receipt.Reused || len(r.receipts) == 0) {
			r.receipts = append(r.receipts, receipt)
		}
	}
	return r, nil
}

func (r *featureRun) book(ctx context.Context) (*lifecycle.Book, error) {
	return lifecycle.Open(r.site.Govern(ctx, govern.Options{}, nil).Project)
}

func (r *featureRun) task(ctx context.Context, id string) (string, error) {
	b, err := r.book(ctx)
	if err == nil {
		r.state, err = b.State(ctx, id)
	}
	if err != nil {
		return "", err
	}
	return r.state.Task()
}

// finish records the run's receipts however it ended, and returns how the command is to end.
func (r *featureRun) finish(ctx context.Context, v *view, ended error) error {
	defer r.site.Close()
	ctx = context.WithoutCancel(ctx)
	b, err := r.book(ctx)
	for _, receipt := range r.receipts {
		if err == nil {
			r.state, err = b.Keep(ctx, r.state, receipt)
		}
	}
	if err != nil {
		v.note("tenon: the receipt was not recorded: %v", err)
		return exit(exitNotDone)
	} else if len(r.receipts) > 0 {
		v.note("tenon: %s is %s; see tenon gov next", r.state.ID, r.state.Status)
	}
	return ended
}
