package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/delegate"
	"tenon/internal/policy"
	"tenon/internal/prompt"
	"tenon/internal/proof"
	"tenon/internal/session"
)

// defaultTokens is the budget of a turn on a host that is not on loopback.
const defaultTokens = 300_000

// Checkpoints returns the store of the contents that undo needs.
func (s *Site) Checkpoints() checkpoint.Store { return checkpoint.Store(s.Folders.Checkpoints()) }

// on reports whether a guard has not been switched off.
func (s *Site) on(guard string) bool { return !slices.Contains(s.Settings.Off, guard) }

func (a *assembly) assemble() (*session.Session, error) {
	a.log.Redact = a.secrets.RedactEvent
	a.detected = proof.Detect(a.Workspace)
	a.loop = &agent.Agent{
		Model: modelOf(a.Connection), Fallback: a.route(a.Settings.Fallback), Summarizer: a.route(a.Settings.Roles.Summary),
		Budget: a.budget(), NoMask: !a.on("mask"), NoSummary: !a.on("summary"), Record: a.log.Append, CacheKey: a.log.ID,
	}
	a.log.Fold(a.loop.Apply)
	a.log.Fold(a.evidence.Apply)
	a.log.Fold(a.taint.Apply)
	a.conclude = append(a.conclude, func(r *event.Result) { a.evidence.Conclude(a.Workspace, r) })
	if a.parent == nil {
		a.head()
	}
	a.equip()
	a.policy.Readable = append(a.policy.Readable, a.worktrees().PatchesOf(a.log.ID))
	a.guard()
	var err error
	if a.loop.System, err = a.announce(); err != nil {
		return nil, err
	}
	return session.New(session.Parts{
		Log: a.log, Admit: a.admit, Run: a.run, Conclude: a.conclude, Questions: a.questions,
		Release: func() error {
			return errors.Join(a.toolbox.Runner.Close(), a.writeCopies(), a.branch.leave(), a.Close(), a.Checkpoints().Prune(time.Now()))
		},
	}), nil
}

// head sets up what a session of the user's has, and shares with its children.
func (a *assembly) head() {
	if a.branch == nil { // enterBranch has begun to watch the user's own files
		a.secrets.Watch(a.Workspace.Root, a.Workspace.Dir)
	}
	a.id = a.log.ID
	if a.attended {
		a.questions = &session.Questions{Log: a.log}
	}
	if !a.Settings.Worktree.ParallelVerify {
		a.verifyTurns = make(chan struct{}, 1)
	}
	a.log.Fold(a.request.Apply)
	a.log.Fold(func(body event.Body) {
		if p, ok := body.(event.Prompt); ok {
			a.taint.Trust(p.Text)
		}
	})
	agents, warnings := delegate.Load(a.Folders.Agents(), a.ProjectAgents())
	a.warn(warnings...)
	a.delegator = &delegate.Delegator{Agents: agents, Spawn: a.spawn, Isolate: a.isolate, Parent: a.loop, PageBytes: a.pageBytes()}
}

func (a *assembly) admit(p event.Prompt) (event.Prompt, error) {
	p, err := a.toolbox.Attach(p)
	if err != nil {
		return p, err
	}
	return p, a.loop.Admit(p)
}

func (a *assembly) run(ctx context.Context, p event.Prompt) (event.Result, error) {
	result, err := a.do(ctx, p)
	if a.delegator != nil {
		a.delegator.Stop()
	}
	spent := a.loop.Spent()
	result.Steps, result.Tokens, result.Cost = result.Steps+spent.Steps, spent.Tokens, spent.Cost
	if a.branch != nil {
		err = errors.Join(err, a.saveBranch(ctx, p.Text, &result))
	}
	return result, err
}

// announce records how the session is set up, and returns the system prompt. A
// resumed session keeps its prompt, for the sake of caches, and hears of new terms in a notice.
func (a *assembly) announce() (system string, err error) {
	c, earlier := a.Connection, a.past.setup
	terms := prompt.Terms{Protected: a.Settings.Protect, Planning: a.policy.Mode == policy.Plan && a.parent == nil}
	if a.gated() {
		terms.Verify = a.Settings.Verify
	}
	setup := event.Setup{
		Dir: a.Workspace.Dir, Root: a.Workspace.Root, Host: c.Host, URL: c.BaseURL, API: c.API, Model: c.ModelID, Window: c.Window, Why: c.Why,
		Settings: lasting(a.sources(), a.Settings, c), Environment: earlier.Environment, Terms: terms.String(),
		Mode: string(a.policy.Mode), Sandbox: cmp.Or(string(a.level), "on"),
	}
	if a.policy.Yes && a.policy.Mode != policy.Plan {
		setup.Mode = "yes"
	}
	var notices []event.Body
	if earlier.Dir != setup.Dir {
		setup.Environment = prompt.Environment(a.Workspace, a.detected, setup.Terms)
	} else if setup.Terms != earlier.Terms {
		notices = append(notices, event.Notice{Source: "setup", Text: prompt.NewTerms(setup.Terms)})
	}
	instructions, warnings := prompt.Instructions(a.Workspace)
	a.warn(warnings...)
	a.taint.Trust(instructions + "\n" + a.detected + "\n" + a.Settings.Verify)
	for _, message := range a.Warnings {
		notices = append(notices, event.Warning{Message: message})
	}
	for _, body := range append([]event.Body{setup}, notices...) {
		err = errors.Join(err, a.log.Append(body))
	}
	return a.secrets.Redact(prompt.System(instructions, a.child.Instructions, setup.Environment)), err
}

func (a *assembly) budget() agent.Budget {
	if a.parent != nil {
		return a.child.Budget
	}
	b := agent.Budget{Steps: int(a.Settings.MaxSteps), Cost: a.Settings.MaxCost}
	if a.Settings.MaxTokens != nil {
		b.Tokens = int(*a.Settings.MaxTokens)
	} else if !a.Connection.Loopback {
		b.Tokens = defaultTokens
	}
	return b
}
