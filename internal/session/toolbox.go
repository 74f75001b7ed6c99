package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/journal"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
	"tenon/internal/workspace"
	"tenon/model"
	"tenon/tool"
)

// checkLimit is the time that the check command gets after one edit.
const checkLimit = 5 * time.Minute

// A Toolbox is the one path of every call: policy judges it, it runs, and what it
// changed is noted.
type Toolbox struct {
	Tools   []tool.Tool
	Policy  policy.Policy
	Log     *journal.Log
	Runner  *sandbox.Runner
	Watcher *workspace.Watcher
	// Check runs after each edit, if it is not "".
	Check string
	// PageBytes is the most output of Check that a result may hold.
	PageBytes int

	// blind is set once the workspace has proved too large to watch.
	blind bool
}

// Specs implements agent.Toolbox.
func (b *Toolbox) Specs() []model.ToolSpec {
	specs := make([]model.ToolSpec, len(b.Tools))
	for i, t := range b.Tools {
		specs[i] = t.Spec()
	}
	return specs
}

// Plan implements agent.Toolbox.
func (b *Toolbox) Plan(call model.Part) agent.Step {
	action, err := b.prepare(call)
	if err != nil {
		return refuse("", err.Error())
	}
	decision := b.Policy.Judge(action.Access)
	if decision.Refusal != "" {
		return refuse(action.Title, "Denied: "+decision.Refusal+". Do not try to get around this; do what you can without it.")
	}
	run := func(ctx context.Context) event.Output { return perform(ctx, action) }
	switch {
	case decision.ReadOnly:
	case len(action.Access.Writes) > 0:
		run = func(ctx context.Context) event.Output { return b.checked(ctx, perform(ctx, action)) }
	default:
		run = func(ctx context.Context) event.Output { return b.watched(ctx, action) }
	}
	return agent.Step{Title: action.Title, Parallel: decision.ReadOnly && !action.Access.Ordered, Run: run}
}

func (b *Toolbox) prepare(call model.Part) (tool.Action, error) {
	if call.Fault != "" {
		return tool.Action{}, errors.New(call.Fault)
	}
	var names []string
	for _, t := range b.Tools {
		if strings.EqualFold(t.Spec().Name, call.Name) {
			return t.Prepare(call.Args)
		}
		names = append(names, t.Spec().Name)
	}
	return tool.Action{}, fmt.Errorf("there is no tool %q; the tools are %s", call.Name, strings.Join(names, ", "))
}

func refuse(title, reason string) agent.Step {
	run := func(context.Context) event.Output { return event.Output{Text: reason, Failed: true} }
	return agent.Step{Title: title, Parallel: true, Run: run}
}

func perform(ctx context.Context, action tool.Action) event.Output {
	output, err := action.Run(ctx)
	if err != nil {
		output.Text, output.Failed = strings.TrimPrefix(output.Text+"\n"+err.Error(), "\n"), true
	}
	return output
}

// watched runs an action that cannot say what it writes, between two looks at the
// files. What changed before the first look was somebody else's doing.
func (b *Toolbox) watched(ctx context.Context, action tool.Action) event.Output {
	_, before := b.look(ctx)
	if ctx.Err() != nil {
		return event.Output{Text: "Not run: the user interrupted.", Failed: true}
	}
	output := perform(ctx, action)
	// An interrupted command has changed files too.
	changes, after := b.look(context.WithoutCancel(ctx))
	output.Changes, output.MayWrite, output.Unwatched = changes, true, !before || !after || b.Runner.Busy()
	return output
}

func (b *Toolbox) look(ctx context.Context) (_ []event.Change, ok bool) {
	if b.blind {
		return nil, false
	}
	changes, err := b.Watcher.Changes(ctx)
	if err != nil && ctx.Err() == nil {
		b.blind = workspace.TooLarge(err)
		// If this cannot be written, neither can the call's result, which ends the turn.
		_ = b.Log.Append(event.Warning{Message: "cannot tell which files a command changes: " + err.Error()})
	}
	return changes, err == nil
}

// checked runs the check command after an edit, and adds its failure to the edit's output.
func (b *Toolbox) checked(ctx context.Context, edit event.Output) event.Output {
	if b.Check == "" || len(edit.Changes) == 0 {
		return edit
	}
	check := b.watched(ctx, tool.Action{Run: func(ctx context.Context) (event.Output, error) {
		run, err := b.Runner.Run(ctx, b.Check, checkLimit)
		return event.Output{Text: clip.Output(run.Output, b.PageBytes/2, true), Failed: run.Exit != 0}, err
	}})
	edit.Changes = append(edit.Changes, check.Changes...)
	if check.Failed && ctx.Err() == nil {
		edit.Text += fmt.Sprintf("\nThe edit was made, but `%s` fails:\n%s", b.Check, check.Text)
	}
	return edit
}
