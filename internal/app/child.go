package app

import (
	"cmp"
	"context"
	"errors"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/config"
	"tenon/internal/policy"
	"tenon/internal/session"
	"tenon/internal/worker"
	"tenon/internal/workspace"
)

// reportBytes is how much of a child's reply its parent's journal has for front ends.
const reportBytes = 4_000

// spawn is the session's session.Spawn.
func (a *assembly) spawn(ctx context.Context, c session.Child) (event.Result, error) {
	child := &assembly{core: &core{parent: a.core, child: c}, family: a.family}
	s, err := child.openChild(ctx)
	if err != nil {
		child.abandon()
		return event.Result{}, err
	}
	closeChild := a.Share(s)
	var result event.Result
	if err = a.log.Append(event.Delegation{Session: s.ID(), Agent: c.Name, Task: c.Task.Text}); err == nil {
		result, err = s.Do(ctx, c.Task, 0, func(e event.Event) {
			if c.Watch != nil {
				c.Watch(e)
			}
		})
	}
	a.changing.Lock()
	delete(a.children, child.core)
	a.changing.Unlock()
	spent := child.loop.Spent()
	report := event.Report{
		Session: s.ID(), Agent: c.Name, Text: clip.Output([]byte(result.Text), reportBytes, false),
		Finished: result.Finished, Steps: spent.Steps, Tokens: spent.Tokens, Cost: spent.Cost, Usage: child.loop.Usage(),
	}
	return result, errors.Join(err, closeChild(), a.log.Append(report))
}

// Share lets other processes reach a session, if the options want that and the system
// allows it. It returns the function that closes the session.
func (o Options) Share(live *session.Session) (closeSession func() error) {
	if folders, err := config.FindFolders(o.Getenv); err == nil && !o.Unshared {
		if server, err := worker.Registry(folders.Live()).Serve(live); err == nil {
			return server.Close
		}
	}
	return live.Close
}

func (a *assembly) openChild(ctx context.Context) (*session.Session, error) {
	a.parent.changing.Lock()
	defer a.parent.changing.Unlock()
	parent := a.parent.now()
	dir, err := resolveFolder(cmp.Or(a.child.Dir, parent.Workspace.Dir))
	if err != nil {
		return nil, err
	}
	if err := a.derive(ctx, parent, workspace.Open(ctx, dir, parent.commandEnv())); err != nil {
		return nil, err
	}
	if a.log, err = a.Sessions().CreateChild(dir, a.parent.log.ID); err != nil {
		return nil, err
	}
	a.secrets.Refresh(a.Workspace.Root, dir)
	a.log.Fold(a.tellParent)
	s, err := a.assemble()
	if err == nil {
		a.parent.children[a.core] = true
	}
	return s, err
}

// derive takes all settings from the parent, whatever the child's folder holds.
func (a *assembly) derive(ctx context.Context, parent *assembly, w *workspace.Workspace) (err error) {
	a.Site, a.Connection, a.main, a.routes = parent.at(w), parent.Connection, parent.main, parent.routes
	a.Warnings, a.reviewer, a.approver = nil, parent.reviewer, parent.approver
	if a.Connection, err = a.reach(ctx, a.routeOf(a.child.Model)); err != nil {
		return err
	}
	if a.policy, err = a.Policy(); err != nil {
		return err
	}
	if a.policy.Mode = parent.policy.Mode; a.child.ReadOnly {
		a.policy.Mode, a.policy.Allow = policy.Plan, nil
	}
	return nil
}

// tellParent passes on what the user must know, and the changes to the parent's own files.
// If the parent's journal cannot be written, the report at the end fails too.
func (a *assembly) tellParent(body event.Body) {
	switch b := body.(type) {
	case event.Checkpoint, event.Changed:
		if a.child.Dir == "" {
			_ = a.parent.log.Append(body)
		}
	case event.Warning:
		_ = a.parent.log.Append(event.Warning{Message: a.child.Name + ": " + b.Message})
	}
}
