// Package app assembles a session from settings. It is the only package that
// knows all the parts.
package app

import (
	"context"
	"fmt"

	"tenon/agent"
	"tenon/internal/config"
	"tenon/internal/environ"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/extend/plugin"
	"tenon/internal/fleet"
	"tenon/internal/policy"
	"tenon/internal/provider"
	"tenon/internal/sandbox"
	"tenon/internal/session"
	"tenon/tool"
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
	// Chat gives a session a chat's defaults, and has it record all of its flags.
	Chat bool
	// Unshared keeps other processes from reaching it.
	Unshared bool

	// Only, if set, names the tools that the model has, each of them in every request.
	Only []string
	// Instructions, Tools, Guards and Gates are added to the stock ones.
	Instructions string
	Tools        []tool.Tool
	Guards       []agent.Guard
	Gates        []agent.Gate
	// Servers are MCP servers besides those of the user and the project, by name.
	Servers map[string]mcpclient.Config
	// Connection, if set, replaces the model that the settings choose.
	Connection *provider.Connection

	// profile is nil but for a job of the fleet. hidden are more paths that no call may read.
	profile *fleet.Profile
	hidden  []string
	// plugins and allow are what a trial adds to the user's.
	plugins []plugin.Source
	allow   []config.Rule
}

// Getenv reads Env.
func (o Options) Getenv(name string) string { return environ.Get(o.Env, name) }

// Open starts or resumes a session. The events numbered above after are those of
// this opening. Every error is one of usage or configuration.
func Open(ctx context.Context, o Options) (s *session.Session, after int, err error) {
	a := newAssembly()
	a.Connection = o.Connection
	defer func() {
		if err != nil {
			a.abandon()
		}
	}()
	if err := a.locate(ctx, o); err != nil {
		return nil, 0, err
	}
	a.Flags = a.past.inherit(a.sources())
	for _, step := range []func() error{o.Copies.check, a.Configure, a.limit, a.extend, a.planSplit, func() error { return a.connect(ctx) }} {
		if err := step(); err != nil {
			return nil, 0, err
		}
	}
	// Only now, so that a mistake in the settings leaves no empty session behind.
	if a.log != nil {
		after = a.log.Last()
	} else if a.log, err = a.Sessions().Create(a.Workspace.Dir); err != nil {
		return nil, 0, err
	}
	a.log.DropIfUnused = o.Resume == "" && !o.Continue
	if o.Bundle != "" {
		if err := a.unbundle(); err != nil {
			return nil, 0, err
		}
		after = a.log.Last()
	}
	a.warn(a.Checkpoints().Sweep(ctx, a.Workspace, a.log)...)
	a.warn(a.worktrees().Recover(ctx, a.Workspace)...)
	if err := a.enterBranch(ctx); err != nil {
		return nil, 0, err
	}
	if s, err = a.assemble(); err == nil {
		a.mcp.Start()
	}
	return s, after, err
}

// locate finds the site, and opens the journal of a session that is resumed.
func (a *assembly) locate(ctx context.Context, o Options) (err error) {
	if a.Site, err = Locate(ctx, o); err != nil {
		return err
	}
	store, id := a.Sessions(), o.Resume
	if o.Continue {
		if id, err = store.Latest(a.Workspace.Dir); err != nil {
			return fmt.Errorf("%w; leave out --continue, or use --resume ID", err)
		}
	}
	if id == "" {
		return nil
	}
	if reader, err := store.Reader(id); err == nil && !o.Chat {
		a.Registry().Release(ctx, reader.ID)
	}
	var damage string
	if a.log, damage, err = store.Open(id); err != nil {
		return err
	}
	for _, e := range a.log.Events() {
		a.past.apply(e.Body)
	}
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
	a.attended = a.Chat || a.Attended != nil && a.Attended(string(a.policy.Mode))
	if a.level = sandbox.Level(a.Settings.Sandbox); a.level == sandbox.Off {
		return nil
	}
	missing := sandbox.Available(a.Getenv)
	switch {
	case missing == nil:
		return nil
	case a.level != "" || !a.Yes && !a.attended:
		return fmt.Errorf("there is no sandbox here: %w; pass --sandbox off to run commands without one", missing)
	}
	a.level = sandbox.Off
	a.askWithoutSandbox()
	a.warn(fmt.Sprintf("commands run without a sandbox: %v", missing))
	return nil
}

// askWithoutSandbox lets no command run unasked where there is no sandbox, unless the user chose that.
func (a *assembly) askWithoutSandbox() {
	if a.level == sandbox.Off && a.Settings.Sandbox == "" && !a.Yes && a.policy.Mode == policy.AcceptEdits {
		a.policy.Mode = policy.Default
	}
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
