package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/clip"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
	"tenon/internal/secret"
	"tenon/model"
	"tenon/tool"
)

// checkLimit is the time that the check command gets after one edit.
const checkLimit = 5 * time.Minute

// A Toolbox is the one path of every call: hooks, policy, approval, checkpoint, sandbox.
// The journal then redacts what comes out.
type Toolbox struct {
	Hooks   Hooks
	Guard   *Guard
	Tracker *checkpoint.Tracker
	Secrets *secret.Redactor

	// Check, if it is not "", is run by Runner after each edit.
	Check  string
	Runner *sandbox.Runner
	// PageBytes is the most output of Check that a result may hold.
	PageBytes int

	// Shelf, if it is set before Offer, has more tools.
	Shelf Shelf

	// specs are those of the tools that are offered, and tools has the rare ones too.
	specs []model.ToolSpec
	tools []tool.Tool
}

// Offer sets the tools.
func (b *Toolbox) Offer(common []tool.Tool, rare []Rare) {
	if b.specs, b.tools = nil, slices.Clone(common); len(rare) > 0 || len(b.shelf().Hints()) > 0 {
		b.tools = append(b.tools, useTool(rare, b.shelf()))
	}
	for _, t := range b.tools {
		b.specs = append(b.specs, t.Spec())
	}
	b.specs = append(b.specs, b.shelf().Specs()...)
	for _, r := range rare {
		b.tools = append(b.tools, r.Tool)
	}
}

// Specs implements agent.Toolbox.
func (b *Toolbox) Specs() []model.ToolSpec { return b.specs }

// Plan implements agent.Toolbox.
func (b *Toolbox) Plan(call model.Part) agent.Step {
	p, err := b.plan(call)
	if pending, ok := errors.AsType[tool.Pending](err); ok {
		return b.later(p.name, call, pending)
	} else if err != nil {
		return agent.Step{Name: cmp.Or(p.name, call.Name), Parallel: true, Run: func(context.Context) event.Output { return failed(event.Output{}, err) }}
	}
	run, parallel := b.runPlan, p.readOnly() && p.decision.Verdict == policy.Allow && !p.action.Access.Ordered
	if b.Hooks.Wants(p.name) { // which may make anything of the call
		run, parallel = b.runHooked, false
	}
	return agent.Step{Name: p.name, Title: p.action.Title, Parallel: parallel, Run: func(ctx context.Context) event.Output { return run(ctx, p) }}
}

func (b *Toolbox) plan(call model.Part) (p plan, err error) {
	if p.name, p.action, err = b.prepare(call); err == nil {
		_, p.args = unwrap(call.Name, call.Args)
		p.decision = b.Guard.Policy.Judge(p.name, p.action.Access)
	}
	return p, err
}

func (b *Toolbox) runPlan(ctx context.Context, p plan) event.Output {
	defer b.Secrets.Refresh()
	b.Secrets.Notice(slices.Concat(p.action.Access.Reads, p.action.Access.Writes)...)
	if mark := b.Secrets.MarkIn(p.args); mark != "" && !p.readOnly() {
		return failed(event.Output{}, fmt.Errorf("%s stands for a secret that you cannot see, and must not be written anywhere; "+
			"edit around it, or use its variable", mark))
	}
	confined, err := b.Guard.Clear(ctx, p.name, p.action, p.decision)
	if err != nil {
		return failed(event.Output{Halted: true}, err)
	}
	output := failed(b.run(confined, p.action, p.readOnly()))
	output.Halted = ctx.Err() != nil
	return output
}

// Contained reports whether a call runs with no question, and reaches nothing that the
// strict sandbox would keep from a command.
func (b *Toolbox) Contained(call model.Part) bool {
	name, action, err := b.prepare(call)
	if err != nil || action.Access.Outside != "" {
		return false
	}
	d := b.Guard.Policy.Judge(name, action.Access)
	return d.Verdict == policy.Allow && d.Class != policy.Risky && len(d.Grants) == 0
}

func (b *Toolbox) prepare(call model.Part) (name string, action tool.Action, err error) {
	if call.Fault != "" {
		return "", action, errors.New(call.Fault)
	}
	call.Name, call.Args = unwrap(call.Name, call.Args)
	var names []string
	for _, t := range b.tools {
		if name = t.Spec().Name; strings.EqualFold(name, call.Name) {
			action, err = t.Prepare(call.Args)
			return name, action, err
		}
		names = append(names, name)
	}
	if name, action, err = b.shelf().Prepare(call.Name, call.Args); name != "" {
		return name, action, err
	}
	return "", action, fmt.Errorf("there is no tool %q; the tools are %s", call.Name, strings.Join(append(names, b.shelf().Hints()...), ", "))
}

func (b *Toolbox) run(ctx context.Context, action tool.Action, readOnly bool) (output event.Output, err error) {
	// A command cannot say what it writes, so the files are looked at around it.
	if !readOnly && (action.Access.Command != "" || action.Access.Awaits || action.Access.Outside != "") {
		changes, trackErr := b.Tracker.Around(ctx, event.ByModel, action.Access.Command, func() { output, err = action.Run(ctx) })
		for _, c := range changes {
			b.Secrets.Notice(c.Path)
		}
		if strings.Contains(action.Access.Command, ".env") { // which git usually ignores
			b.Secrets.Search()
		}
		return output, errors.Join(err, trackErr)
	}
	if output, err = action.Run(ctx); len(output.Changes) == 0 {
		return output, err
	}
	if err = errors.Join(err, b.Tracker.Edited(output.Changes)); err == nil && b.Check != "" {
		output.Text += b.check(ctx)
	}
	return output, err
}

// check returns what to add to an edit's result: nothing if the check command passes.
func (b *Toolbox) check(ctx context.Context) string {
	var run sandbox.Run
	var err error
	_, trackErr := b.Tracker.Around(ctx, event.ByCheck, b.Check, func() {
		run, err = b.Runner.Run(b.Guard.ForUser(ctx, b.Check), b.Check, checkLimit)
	})
	if err = errors.Join(err, trackErr); ctx.Err() != nil || err == nil && run.Exit == 0 {
		return ""
	}
	// If this cannot be written, neither can the call's result, which ends the turn.
	_ = b.Tracker.Log.Append(event.Warning{Message: fmt.Sprintf("`%s` fails after this edit", b.Check)})
	text := strings.Join(append([]string{clip.Output(run.Output, b.PageBytes, true)}, run.Notes...), "\n")
	return fmt.Sprintf("\nThe edit was made, but `%s` fails:\n%s", b.Check, failed(event.Output{Text: text}, err).Text)
}

// failed adds an error, if there is one, to an output.
func failed(output event.Output, err error) event.Output {
	if err == nil {
		return output
	}
	output.Text, output.Failed = strings.TrimPrefix(output.Text+"\n"+err.Error(), "\n"), true
	if _, ok := errors.AsType[Denial](err); ok {
		output.Text += "\nDo not try to get around this. Go on without it, or give up."
	}
	return output
}
