package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/policy"
	"tenon/internal/prompt"
	"tenon/internal/proof"
	"tenon/internal/review"
)

// gated reports whether the session's finish must be proved. A subagent's work is
// proved with its parent's.
func (a *assembly) gated() bool { return a.parent == nil || a.child.Gated }

// guard gives the loop its guards and gates. The gates that cost least are asked first.
func (a *assembly) guard() {
	working := a.policy.Mode != policy.Plan
	if a.delegator != nil {
		a.add(true, a.delegator)
	}
	a.add(a.on("repeat"), &agent.Repeats{})
	a.add(a.on("progress"), &agent.Progress{})
	a.add(a.on("talk") && (working || a.child.ReadOnly), &agent.Talk{})
	a.add(true, &prompt.Nested{Workspace: a.Workspace, Hides: a.policy.Hides})
	if !a.gated() {
		return
	}
	a.rig.Gates = append(a.rig.Gates, a.hooks) // before the verify command, as they may change files
	if a.parent == nil {
		a.rig.Guards, a.rig.Gates = append(a.rig.Guards, a.Guards...), append(a.rig.Gates, a.Gates...)
	}
	prover, guard, command := a.prover(), a.toolbox.Guard, a.Settings.Verify
	claims := &proof.Claims{Prover: prover, Command: a.detected}
	switch {
	case a.Settings.NoVerify:
	case command != "":
		a.add(true, proof.Required{Prover: prover, Command: command, Confine: func(ctx context.Context) context.Context { return guard.ForUser(ctx, command) }})
	default:
		a.add(true, proof.Detected{Prover: prover, Command: a.detected, Clear: a.clearDetected})
		claims.Clear = a.clearDetected
	}
	a.add(a.on("tests"), &proof.Tests{Evidence: &a.evidence, Workspace: a.Workspace, Store: a.Checkpoints(), Command: command})
	a.add(a.on("claims") && working, claims)
	a.add(a.Settings.Review, &review.Gate{Model: a.reviewer, Record: a.log.Append, Request: &a.request, Work: a.work})
}

// add gives a part of the loop each of the roles that it can play.
func (a *assembly) add(on bool, part any) {
	if !on {
		return
	}
	if fold, ok := part.(interface{ Apply(event.Body) }); ok {
		a.unfold = append(a.unfold, a.log.Fold(fold.Apply))
	}
	if guard, ok := part.(agent.Guard); ok {
		a.rig.Guards = append(a.rig.Guards, guard)
	}
	if gate, ok := part.(agent.Gate); ok {
		a.rig.Gates = append(a.rig.Gates, gate)
	}
	if c, ok := part.(interface{ Conclude(*event.Result) }); ok {
		a.conclude = append(a.conclude, c.Conclude)
	}
}

func (a *assembly) prover() *proof.Prover {
	return &proof.Prover{
		Log: a.log, Evidence: &a.evidence, Workspace: a.Workspace, Runner: a.runner, Tracker: a.tracker,
		Limit: cmp.Or(a.Settings.VerifyTimeout, proof.DefaultLimit), TailBytes: a.pageBytes() / 2, Turns: a.verifyTurns,
	}
}

// clearDetected has a chat ask once for each repository, as a suite can take long. Any other
// command, and all in a headless run, are judged as the model's own are.
func (a *assembly) clearDetected(ctx context.Context, command string) (context.Context, error) {
	if a.Chat && command == proof.Detect(a.Workspace) {
		return a.toolbox.Guard.Adopt(ctx, command)
	}
	return a.toolbox.Guard.ClearCommand(ctx, command)
}

// work describes the turn's work to a reviewer.
func (a *assembly) work() (diff, evidence string) {
	var patch strings.Builder
	for _, c := range a.evidence.Changes() {
		patch.WriteString(a.Checkpoints().Diff(a.Workspace.Name(c.Path), c))
	}
	evidence = "No test command was run."
	if r, ok := a.evidence.Receipt(); ok {
		evidence = fmt.Sprintf("`%s` exited with %d.", r.Command, r.Exit)
	}
	return a.secrets.Redact(cmp.Or(patch.String(), "No file was changed.")), evidence
}
