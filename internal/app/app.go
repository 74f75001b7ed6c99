// Package app assembles a session from settings. It is the only package that
// knows all the parts.
package app

import (
	"context"
	"fmt"
	"strings"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/delegate"
	"tenon/internal/journal"
	"tenon/internal/policy"
	"tenon/internal/proof"
	"tenon/internal/provider"
	"tenon/internal/review"
	"tenon/internal/sandbox"
	"tenon/internal/secret"
	"tenon/internal/session"
	"tenon/internal/tools/web"
	"tenon/internal/worktree"
)

// Options say which session to open, and how.
type Options struct {
	// Dir is the working folder. If it is "", a resumed session stays in its own,
	// and any other works in the current one.
	Dir string
	// Env is the user's environment, as KEY=value.
	Env []string
	// Flags holds the settings that were given as flags, by key.
	Flags map[string]string
	// Continue takes up the folder's latest session, and Resume the one whose id starts so.
	Continue bool
	Resume   string
	// Bundle names a file whose session a new one goes on from.
	Bundle   string
	Copies   Copies
	Parallel Parallel
	// Notify is told what the user must know while the session is closed.
	Notify func(message string)

	Yes          bool
	TrustProject bool
	// Attended says, for a mode, whether somebody will answer questions. It may be nil.
	Attended func(mode string) bool

	// Connection, if set, replaces the model that the settings choose.
	Connection *provider.Connection
}

// Getenv reads Env.
func (o Options) Getenv(name string) (value string) {
	for _, entry := range o.Env {
		if key, v, _ := strings.Cut(entry, "="); key == name {
			value = v
		}
	}
	return value
}

// An assembly is a session in the making.
type assembly struct {
	*Site
	*family
	// parent is nil for a session of the user's, and child is then empty.
	parent *assembly
	child  session.Child

	Connection *provider.Connection
	log        *journal.Log
	past       past
	policy     *policy.Policy
	// detected is the project's test command, or "".
	detected string

	loop      *agent.Agent
	toolbox   *session.Toolbox
	evidence  proof.Evidence
	delegator *delegate.Delegator
	conclude  []func(*event.Result)

	parts []worktree.Part
	// branch is nil unless the session has one of its own.
	branch *branch
}

// A family is what a session of the user's shares with its children.
type family struct {
	id       string
	level    sandbox.Level
	attended bool
	// questions is nil if there is nobody to ask.
	questions *session.Questions

	// main is the model of the user's session.
	main               *provider.Connection
	routes             routes
	reviewer, approver agent.Model
	// keyenv reads a variable, or the stored key that stands in for it.
	keyenv    func(string) (string, error)
	searchKey string

	secrets secret.Redactor
	taint   web.Taint
	request review.Request
	// verifyTurns is nil if verify commands may run at the same time.
	verifyTurns chan struct{}
}

// Open starts or resumes a session. The events numbered above after are those of
// this opening. Every error is one of usage or configuration.
func Open(ctx context.Context, o Options) (s *session.Session, after int, err error) {
	a := &assembly{family: &family{}, Connection: o.Connection}
	defer func() {
		if err != nil {
			a.abandon()
		}
	}()
	if err := a.locate(ctx, o); err != nil {
		return nil, 0, err
	}
	a.Flags = a.past.inherit(a.sources())
	for _, step := range []func() error{o.Copies.check, a.Configure, a.limit, a.planSplit, func() error { return a.connect(ctx) }} {
		if err := step(); err != nil {
			return nil, 0, err
		}
	}
	// Only now, so that a mistake in the settings leaves no empty session behind.
	if a.log != nil {
		after = a.log.Last()
	} else if a.log, err = journal.Store(a.Folders.Sessions()).Create(a.Workspace.Dir); err != nil {
		return nil, 0, err
	}
	a.log.DropIfUnused = o.Resume == "" && !o.Continue
	if o.Bundle != "" {
		if err := a.unbundle(); err != nil {
			return nil, 0, err
		}
		after = a.log.Last()
	}
	a.warn(a.worktrees().Recover(ctx, a.Workspace)...)
	if err := a.enterBranch(ctx); err != nil {
		return nil, 0, err
	}
	s, err = a.assemble()
	return s, after, err
}

// locate finds the site, and opens the journal of a session that is resumed.
func (a *assembly) locate(ctx context.Context, o Options) (err error) {
	if a.Site, err = Locate(ctx, o); err != nil {
		return err
	}
	store, id := journal.Store(a.Folders.Sessions()), o.Resume
	if o.Continue {
		if id, err = store.Latest(a.Workspace.Dir); err != nil {
			return fmt.Errorf("%w; leave out --continue, or use --resume ID", err)
		}
	}
	if id == "" {
		return nil
	}
	var damage string
	if a.log, damage, err = store.Open(id); err != nil {
		return err
	}
	a.log.Fold(a.past.apply)
	own := a.past.setup.Dir
	if a.past.branch.Name != "" {
		own = a.log.Dir // and not the worktree, which is made anew
	}
	if o.Resume != "" && o.Dir == "" && own != "" && own != a.Workspace.Dir {
		_ = a.Close()
		o.Dir = own
		if a.Site, err = Locate(ctx, o); err != nil {
			return fmt.Errorf("the session's folder is gone: %w", err)
		}
		a.warn("working in the session's own folder, " + own)
	}
	a.warn(damage)
	return nil
}

// limit settles the policy and the sandbox, which is never left out unnoticed.
func (a *assembly) limit() (err error) {
	if a.policy, err = a.Policy(); err != nil {
		return err
	}
	a.attended = a.Attended != nil && a.Attended(string(a.policy.Mode))
	if a.level = sandbox.Level(a.Settings.Sandbox); a.level == sandbox.Off {
		return nil
	}
	missing := sandbox.Available(a.Getenv)
	switch {
	case missing == nil:
		return nil
	case a.level != "" || !a.Yes && !a.attended:
		return fmt.Errorf("there is no sandbox here: %w; pass --sandbox off to run commands without one", missing)
	case !a.Yes && a.policy.Mode == policy.AcceptEdits:
		a.policy.Mode = policy.Default
	}
	a.level = sandbox.Off
	a.warn(fmt.Sprintf("commands run without a sandbox: %v", missing))
	return nil
}

func (a *assembly) abandon() {
	_ = a.branch.leave()
	if a.log != nil {
		_ = a.log.Close()
	}
	if a.Site != nil {
		_ = a.Close()
	}
}
