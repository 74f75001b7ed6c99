package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/clip"
	"tenon/internal/delegate"
	"tenon/internal/policy"
	"tenon/internal/prompt"
	"tenon/internal/proof"
	"tenon/internal/session"
	"tenon/internal/workspace"
)

const (
	// defaultTokens is the budget of a turn on a host that is not on loopback.
	defaultTokens = 300_000
	// liveBytes is how much of a running command's output front ends are shown.
	liveBytes = 4_000
)

// Checkpoints returns the store of the contents that undo needs.
func (s *Site) Checkpoints() checkpoint.Store { return checkpoint.Store(s.Folders.Checkpoints()) }

// on reports whether a guard has not been switched off.
func (s *Site) on(guard string) bool { return !slices.Contains(s.Settings.Off, guard) }

func (a *assembly) assemble() (*session.Session, error) {
	a.log.Redact, a.detected = a.secrets.RedactEvent, proof.Detect(a.Workspace)
	feed := &session.Feed{Output: func() string {
		return a.secrets.Redact(clip.Output(append(a.runner.Tail(liveBytes), a.mcp.Progress()...), liveBytes, false))
	}}
	a.loop = &agent.Agent{Record: a.log.Append, Stream: feed.Stream, CacheKey: a.log.ID}
	for _, fold := range []func(event.Body){a.past.apply, a.loop.Apply, a.evidence.Apply, a.taint.Apply, a.request.Apply, a.seen.Apply} {
		a.log.Fold(fold)
	}
	if a.parent == nil {
		a.head()
	}
	a.startRunner()
	a.startPlugins()
	a.startHooks()
	a.fit()
	if err := a.announce(); err != nil {
		return nil, err
	}
	return session.New(session.Parts{
		Log: a.log, Questions: a.questions, Feed: feed, Jobs: a.runner.Busy, OneTurn: a.oneTurn(),
		Screen: a.screen, Commands: func() []session.Command { return a.now().commands() }, Unlisted: a.serverCommand,
		Admit:  func(p event.Prompt) (event.Prompt, error) { return a.now().admit(p) },
		Run:    func(ctx context.Context, p event.Prompt) (event.Result, error) { return a.now().run(ctx, p) },
		Handle: func(ctx context.Context, c event.Command) (string, error) { return a.now().handle(ctx, c) },
		Release: func() error {
			a.hooks.End(context.Background())
			return errors.Join(a.runner.Close(), a.closeServers(), a.writeCopies(), a.branch.leave(), a.Close(), a.Checkpoints().Prune(time.Now()))
		},
	}), nil
}

func (a *assembly) oneTurn() bool { return !a.Chat || a.parent != nil }

// fit puts the assembly to use, in place of the one before.
func (a *assembly) fit() {
	a.rig = agent.Rig{
		Model: a.modelOf(a.Connection), Fallback: a.route(a.Settings.Fallback), Summarizer: a.route(a.Settings.Roles.Summary),
		Budget: a.budget(), Watcher: a.hooks, NoMask: !a.on("mask"), NoSummary: !a.on("summary"),
	}
	a.conclude = []func(*event.Result){func(r *event.Result) { a.evidence.Conclude(a.Workspace, r) }}
	a.equip()
	a.guard()
	before := a.fitted.Swap(a)
	if a.loop.Fit(a.rig); before != nil {
		for _, stop := range before.unfold {
			stop()
		}
	}
}

// head sets up what a session of the user's has, and shares with its children.
func (a *assembly) head() {
	if a.branch == nil { // enterBranch has begun to watch the user's own files
		a.secrets.Watch(a.Workspace.Root, a.Workspace.Dir)
	}
	if a.attended {
		a.questions = &session.Questions{Log: a.log}
	}
	if !a.Settings.Worktree.ParallelVerify {
		a.verifyTurns = make(chan struct{}, 1)
	}
	a.trustUser()
	a.findServers()
	agents, warnings := delegate.Load(a.Folders.Agents(), a.ProjectAgents())
	a.warn(warnings...)
	a.delegator = &delegate.Delegator{Agents: agents, Spawn: a.spawn, Isolate: a.isolate, Parent: a.loop, PageBytes: a.pageBytes()}
}

// trustUser lets commands repeat the user's messages, but not those that came in a bundle.
func (a *assembly) trustUser() {
	imported := func(e event.Event) bool {
		notice, _ := e.Body.(event.Notice)
		return notice.Source == "bundle"
	}
	own := !slices.ContainsFunc(a.log.Events(), imported)
	a.log.Fold(func(body event.Body) {
		if steer, ok := body.(event.Steer); ok {
			body = steer.Prompt
		}
		if p, ok := body.(event.Prompt); ok && own {
			a.taint.Trust(p.Text)
		}
		own = own || imported(event.Event{Body: body})
	})
}

func (a *assembly) admit(p event.Prompt) (event.Prompt, error) {
	p, err := a.toolbox.Attach(p)
	if err != nil {
		return p, err
	}
	if a.on("named") {
		more := a.toolbox.AttachSmall(p, prompt.Names(p.Text), a.newAndShared)
		if a.loop.Admit(more) == nil {
			return more, nil
		}
	}
	return p, a.loop.Admit(p)
}

// newAndShared reports whether the model has yet to see a file, and git holds it as it is. Any
// other may have a secret of the user's, and the message that names it may be a stranger's.
func (a *assembly) newAndShared(path string) bool {
	data, err := os.ReadFile(path)
	id := workspace.BlobID(data)
	return err == nil && a.seen.ID(path) != id && a.Workspace.Committed(context.Background(), path, id)
}

func (a *assembly) run(ctx context.Context, p event.Prompt) (event.Result, error) {
	result, err := a.do(ctx, p)
	if a.delegator != nil {
		a.delegator.Stop()
	}
	if a.oneTurn() { // what they say or change belongs before the last result
		a.hooks.Wait(ctx)
	}
	spent := a.loop.Spent()
	result.Steps, result.Tokens, result.Cost = result.Steps+spent.Steps, spent.Tokens, spent.Cost
	if a.branch != nil {
		err = errors.Join(err, a.saveBranch(ctx, p.Text, &result))
	}
	for _, conclude := range a.now().conclude {
		conclude(&result)
	}
	return result, err
}

// announce records how the session is set up. A session keeps its system prompt, for the
// sake of caches, and hears of new terms in a notice.
func (a *assembly) announce() (err error) {
	c, earlier := a.Connection, a.past.setup
	terms := prompt.Terms{Protected: a.Settings.Protect, Planning: a.policy.Mode == policy.Plan && a.parent == nil, Stepwise: a.modelOf(c).Stepwise}
	if a.gated() {
		terms.Verify = a.Settings.Verify
	}
	setup := event.Setup{
		Dir: a.Workspace.Dir, Root: a.Workspace.Root, Host: c.Host, URL: c.BaseURL, API: c.API, Model: c.ModelID, Window: c.Window, Why: c.Why,
		Settings: a.lasting(), Environment: earlier.Environment, Terms: terms.String(),
		Mode: a.modeName(), Sandbox: cmp.Or(string(a.level), "on"), Verify: terms.Verify, Path: a.Getenv("PATH"),
	}
	var notices []event.Body
	if earlier.Dir != setup.Dir {
		setup.Environment = prompt.Environment(a.Workspace, a.detected, a.memoryIndex(), setup.Terms)
	} else if setup.Terms != earlier.Terms {
		notices = append(notices, event.Notice{Source: "setup", Text: prompt.NewTerms(setup.Terms)})
	}
	if a.loop.System == "" {
		instructions, warnings := prompt.Instructions(a.Workspace)
		a.warn(warnings...)
		a.taint.Trust(instructions + "\n" + a.detected + "\n" + a.Settings.Verify)
		a.loop.System = a.secrets.Redact(prompt.System(instructions, a.skillIndex(), a.Instructions, a.child.Instructions, setup.Environment))
	}
	setup.Fixed = a.loop.Fixed()
	for _, message := range a.Warnings {
		notices = append(notices, event.Warning{Message: message})
	}
	for _, body := range append([]event.Body{setup}, notices...) {
		err = errors.Join(err, a.log.Append(body))
	}
	return err
}

func (a *assembly) modeName() string {
	if a.policy.Yes && a.policy.Mode != policy.Plan {
		return "yes"
	}
	return string(a.policy.Mode)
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
