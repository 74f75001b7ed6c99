package session

import (
	"cmp"
	"context"
	"errors"

	"tenon/event"
	"tenon/internal/policy"
	"tenon/model"
	"tenon/tool"
)

// Hooks see calls before policy does, and their results before the model does.
type Hooks interface {
	Wants(tool string) bool
	Before(ctx context.Context, tool, args string) Ruling
	// After returns what to add to the result. writes says that the call may have changed files.
	After(ctx context.Context, tool, args string, output event.Output, writes bool) string
}

// A Ruling is what hooks say of a call. Block and Ask are reasons, and Args replaces the arguments.
type Ruling struct {
	Block, Ask, Args string
	Allow            bool
}

// A plan is a call that policy has judged.
type plan struct {
	name, args string
	action     tool.Action
	decision   policy.Decision
}

func (p plan) readOnly() bool { return p.decision.Class == policy.ReadOnly && !p.action.Access.Awaits }

// understood returns the arguments with their slips mended, so that no slip gets past a hook.
func (p plan) understood() string { return cmp.Or(p.action.Args, p.args) }

func (b *Toolbox) runHooked(ctx context.Context, p plan) event.Output {
	inHook := context.WithValue(ctx, inHookKey{}, true)
	ruling, note := b.Hooks.Before(inHook, p.name, p.understood()), ""
	if ruling.Block != "" {
		return failed(event.Output{Halted: true}, denied(ruling.Block))
	} else if ruling.Args != "" {
		var err error
		if p, err = b.plan(model.Part{Name: p.name, Args: ruling.Args}); err != nil {
			return failed(event.Output{}, errors.Join(errors.New("a hook has changed the arguments to "+ruling.Args), err))
		}
		note = "[A hook has changed the call to: " + p.action.Title + "]\n"
	}
	// A hook's yes does not reach what is too grave to be allowed as a whole kind, such as a match of an ask rule.
	switch d := &p.decision; {
	case ruling.Ask != "" && d.Verdict != policy.Deny:
		d.Verdict, d.Reason, d.Exact, d.Broad = policy.Ask, ruling.Ask, nil, nil
	case ruling.Allow && d.Verdict == policy.Ask && len(d.Broad) > 0 && !d.Tainted:
		d.Verdict, d.Cleared = policy.Allow, true
	}
	output := b.runPlan(ctx, p)
	if output.Text = note + output.Text; !output.Halted {
		redacted := output
		redacted.Text = b.Secrets.Redact(output.Text)
		if addition := b.Hooks.After(inHook, p.name, p.understood(), redacted, !p.readOnly()); addition != "" {
			output.Text += "\n[A hook says:] " + addition
		}
	}
	return output
}
