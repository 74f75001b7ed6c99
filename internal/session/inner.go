package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tenon/event"
	"tenon/internal/policy"
	"tenon/model"
	"tenon/tool"
)

// maxDepth ends a plugin that calls itself.
const maxDepth = 4

type (
	depthKey   struct{}
	readingKey struct{}
	inHookKey  struct{}
)

// OnlyReading returns a context in which CallFor runs nothing that could get in the way of a running turn.
func OnlyReading(ctx context.Context) context.Context {
	return context.WithValue(ctx, readingKey{}, true)
}

// CallFor takes a plugin's call along the path of the model's, and records that it was made. The
// tools given come before the usual ones. A call that a hook makes meets no hooks.
func (b *Toolbox) CallFor(ctx context.Context, by string, call model.Part, tools ...tool.Tool) (output event.Output) {
	own := *b
	own.tools = slices.Concat(tools, b.tools)
	depth, _ := ctx.Value(depthKey{}).(int)
	ctx = context.WithValue(ctx, depthKey{}, depth+1)
	p, err := own.plan(call)
	if p.name == "text" { // to rules and hooks, it is a read
		p.name, p.decision = "read", b.Guard.Policy.Judge("read", p.action.Access)
	}
	switch {
	case err != nil:
		output = failed(output, err)
	case depth >= maxDepth:
		output = failed(output, errors.New("plugins call each other too deeply"))
	case ctx.Value(readingKey{}) != nil && (!p.readOnly() || p.decision.Verdict == policy.Ask):
		output = failed(output, errors.New("a command that can run during a turn may only read"))
	case ctx.Value(inHookKey{}) == nil && b.Hooks.Wants(p.name):
		output = own.runHooked(ctx, p)
	default:
		output = own.runPlan(ctx, p)
	}
	output.Text = b.Secrets.Redact(output.Text)
	act := event.Act{Source: by, Name: cmp.Or(p.name, call.Name), Title: p.action.Title, Failed: output.Failed}
	if output.Fetched {
		act.Fetched = output.Text
	}
	return failed(output, b.Tracker.Log.Append(act))
}
