package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/consent"
	"tenon/internal/places"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
	"tenon/tool"
)

// A Guard stands between a call and its running. Policy judges it, the user is
// asked if need be, and what may run is given its confinement.
type Guard struct {
	Policy  *policy.Policy
	Consent consent.Store
	// Questions is nil if there is nobody to ask.
	Questions *Questions
	// Reviewer, if set, may say yes in the user's place.
	Reviewer func(context.Context, event.Question) (bool, error)
	// Level, if set, applies to all commands.
	Level sandbox.Level
}

// Clear acts on a decision. It returns the context to run the action in, or an
// error that tells the model why it may not run.
func (g *Guard) Clear(ctx context.Context, name string, action tool.Action, d policy.Decision) (context.Context, error) {
	switch d.Verdict {
	case policy.Allow:
		return g.confine(ctx, d), nil
	case policy.Deny:
		return nil, denied(d.Reason)
	}
	question := event.Question{Tool: name, Title: action.Title, Reason: d.Reason, Exact: d.Exact, Broad: d.Broad}
	for _, grant := range d.Grants {
		if grant.Kind == places.Path && !strings.Contains(d.Reason, grant.Value+" ") {
			question.Reason += " A yes lets the whole command write in " + grant.Value + "."
		}
	}
	if action.Preview != nil && (g.Questions != nil || g.Reviewer != nil) {
		var err error
		if question.Diff, err = action.Preview(ctx); err != nil {
			return nil, err // it would fail anyway, so the user is spared the question
		}
	}
	// What is too grave for the user to allow as a whole kind is not for a model to allow at all.
	if g.Reviewer != nil && d.Class == policy.Risky && !d.Tainted && len(d.Broad) > 0 {
		if ok, err := g.Reviewer(ctx, question); ok || err != nil {
			d.Cleared = true
			return g.confine(ctx, d), err
		}
	}
	return g.ask(ctx, question, d)
}

func (g *Guard) ask(ctx context.Context, question event.Question, d policy.Decision) (context.Context, error) {
	if g.Questions == nil {
		return nil, denied(d.Reason + " That needs the user's approval, and there is nobody to ask.")
	}
	answer, err := g.Questions.Ask(ctx, question)
	if err != nil {
		return nil, err
	}
	if answer.Allow == "" && answer.Instruction != "" {
		return nil, errors.New("the user said no, and: " + answer.Instruction)
	} else if answer.Allow == "" {
		return nil, denied("the user said no.")
	}
	d.Cleared, d.HostNamed = true, true
	return g.confine(ctx, d), g.remember(answer.Allow, d)
}

// ClearCommand is Clear for a command that Tenon found in the project.
func (g *Guard) ClearCommand(ctx context.Context, command string) (context.Context, error) {
	action := tool.Action{Title: command, Access: tool.Access{Command: command}}
	return g.Clear(ctx, "sh", action, g.Policy.Judge("sh", action.Access))
}

// Adopt makes a test command that Tenon found in the project one of the user's, if they
// agree. Their answer holds for the repository.
func (g *Guard) Adopt(ctx context.Context, command string) (context.Context, error) {
	if d := g.Policy.Judge("sh", tool.Access{Command: command}); d.Verdict == policy.Deny {
		return nil, denied(d.Reason)
	}
	given, err := g.Consent.Read()
	adopted, asked := given.Adopted[command]
	if err == nil && !asked {
		var answer event.Answer
		answer, err = g.Questions.Ask(ctx, event.Question{
			Tool: "verify", Title: command,
			Reason: "Run this after each turn that changes files? Your answer holds for this repository, and /verify changes it.",
		})
		if adopted = answer.Allow != ""; err == nil {
			answers := map[string]bool{command: adopted}
			maps.Copy(answers, given.Adopted)
			err = g.Consent.Adopt(answers)
		}
	}
	if err == nil && !adopted {
		err = errors.New("you turned it down for this repository; /verify auto asks again")
	}
	return g.ForUser(ctx, command), err
}

// ClearHost is Clear for a host that a fetch was redirected to.
func (g *Guard) ClearHost(ctx context.Context, url, host string) (context.Context, error) {
	action := tool.Action{Title: url, Access: tool.Access{Host: host}}
	return g.Clear(ctx, "fetch", action, g.Policy.Judge("fetch", action.Access))
}

// ForUser returns the context for a command that the user gave, which needs no leave.
func (g *Guard) ForUser(ctx context.Context, command string) context.Context {
	d := g.Policy.Judge("sh", tool.Access{Command: command})
	d.Cleared = true
	return g.confine(ctx, d)
}

func (g *Guard) confine(ctx context.Context, d policy.Decision) context.Context {
	c := sandbox.Confinement{Level: g.Level, Grants: slices.Clone(d.Grants)}
	if c.Level == "" {
		if c.Level = sandbox.Strict; d.Cleared {
			c.Level = sandbox.Workspace
		}
	}
	return tool.WithHostNamed(sandbox.With(ctx, c), d.HostNamed)
}

func (g *Guard) remember(scope event.Scope, d policy.Decision) error {
	var err error
	switch scope {
	case event.ForSession:
		err = g.Consent.Approve(g.Questions.Log.ID, d.Exact)
	case event.ForRepository:
		err = g.Consent.Approve("", d.Exact)
	case event.ForRule:
		err = g.Consent.Approve("", d.Broad)
	}
	if err != nil {
		return g.Questions.Log.Append(event.Warning{Message: fmt.Sprintf("the approval holds only this once: %v", err)})
	}
	return nil
}

// A Denial is the error of a call that policy or the user did not allow.
type Denial struct{ Reason string }

func denied(reason string) error { return Denial{reason} }

func (d Denial) Error() string { return "denied: " + d.Reason }
