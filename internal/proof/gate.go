package proof

import (
	"cmp"
	"context"
	"fmt"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/sandbox"
)

// maxStreak is how many failures with no change between them end a turn.
const maxStreak = 3

// Required is the gate for a command that the user gave: no finish without its pass.
type Required struct {
	*Prover
	Command string
	// Confine gives the command its sandbox.
	Confine func(context.Context) context.Context
}

// Judge implements agent.Gate.
func (g Required) Judge(ctx context.Context, _ string) (agent.Verdict, error) {
	receipt, err := g.Prove(g.Confine(ctx), g.Command)
	switch {
	case err != nil || receipt.Passed():
		return agent.Verdict{}, err
	case g.Evidence.streak >= maxStreak:
		return agent.Verdict{Stuck: fmt.Sprintf("`%s` failed %d times with no change between\n\n%s", g.Command, maxStreak, receipt.Tail)}, nil
	}
	advice := "Fix the cause, then finish again. If you cannot, call give_up."
	if !g.Evidence.MayHaveChanged() {
		advice = "No file has changed: code in a reply is not saved, so make the change with a tool call. " + advice
	}
	return g.reject(receipt, advice), nil
}

// Detected is the gate for the project's own test command. Nobody promised that
// it passed before the turn, so it sends the model back only once.
type Detected struct {
	*Prover
	// Command is what was detected at the start. If it is "", the gate looks again.
	Command string
	// Clear returns the context to run a command in, or says why it may not run.
	Clear func(ctx context.Context, command string) (context.Context, error)
}

// Judge implements agent.Gate.
func (g Detected) Judge(ctx context.Context, _ string) (agent.Verdict, error) {
	if !g.Evidence.MayHaveChanged() && g.Evidence.failures == 0 {
		return agent.Verdict{}, nil
	}
	command := cmp.Or(g.Command, Detect(g.Workspace))
	if command == "" {
		return agent.Verdict{}, g.Log.Append(event.Warning{Message: "not checked: no test command was found; name one with --verify"})
	}
	confined, refusal := g.Clear(ctx, command)
	if ctx.Err() != nil {
		return agent.Verdict{}, ctx.Err()
	} else if refusal != nil {
		return agent.Verdict{}, g.Log.Append(event.Warning{Message: fmt.Sprintf("not checked with `%s`: %v", command, refusal)})
	}
	receipt, err := g.Prove(confined, command)
	switch {
	case err != nil || receipt.Passed():
		return agent.Verdict{}, err
	case g.Evidence.failures > 1:
		return agent.Verdict{Unproven: true}, nil
	}
	return g.reject(receipt, "Fix what your changes broke and what the task asks for. "+
		"Unrelated failures may be left: name them in your final answer."), nil
}

func (p *Prover) reject(r event.Receipt, advice string) agent.Verdict {
	outcome := fmt.Sprintf("exited with %d", r.Exit)
	if meaning := sandbox.ExplainExit(r.Exit); meaning != "" {
		outcome += " (" + meaning + ")"
	}
	if r.TimedOut {
		outcome = fmt.Sprintf("did not end within %v", p.Limit)
	}
	if r.Reused {
		outcome += ", and you have changed nothing since"
	}
	text := fmt.Sprintf("Not done: `%s` %s. Its output:\n\n%s\n\n%s", r.Command, outcome, cmp.Or(r.Tail, "(none)"), advice)
	return agent.Verdict{Notice: event.Notice{Source: "verify", Text: text}}
}
