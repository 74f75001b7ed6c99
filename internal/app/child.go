package app

import (
	"cmp"
	"context"
	"errors"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/policy"
	"tenon/internal/session"
)

// spawn is the session's session.Spawn.
func (a *assembly) spawn(ctx context.Context, c session.Child) (event.Result, error) {
	child := &assembly{family: a.family, parent: a, child: c}
	s, err := child.openChild(ctx)
	if err != nil {
		child.abandon()
		return event.Result{}, err
	}
	var result event.Result
	if err = a.log.Append(event.Delegation{Session: s.ID(), Agent: c.Name, Task: c.Task.Text}); err == nil {
		result, err = s.Do(ctx, c.Task, 0, func(e event.Event) {
			if c.Watch != nil {
				c.Watch(e)
			}
		})
	}
	spent := child.loop.Spent()
	report := event.Report{Session: s.ID(), Agent: c.Name, Finished: result.Finished, Steps: spent.Steps, Tokens: spent.Tokens, Cost: spent.Cost}
	return result, errors.Join(err, s.Close(), a.log.Append(report))
}

// openChild takes all settings from the parent, whatever the child's folder holds.
func (a *assembly) openChild(ctx context.Context) (_ *session.Session, err error) {
	dir, err := resolveFolder(cmp.Or(a.child.Dir, a.parent.Workspace.Dir))
	if err != nil {
		return nil, err
	}
	a.Site, a.Connection = a.parent.in(ctx, dir), a.parent.Connection
	a.Warnings = nil
	if a.Connection, err = a.reach(ctx, a.routeOf(a.child.Model)); err != nil {
		return nil, err
	}
	if a.policy, err = a.Policy(); err != nil {
		return nil, err
	}
	if a.policy.Mode = a.parent.policy.Mode; a.child.ReadOnly {
		a.policy.Mode, a.policy.Allow = policy.Plan, nil
	}
	if a.log, err = journal.Store(a.Folders.Sessions()).CreateChild(dir, a.parent.log.ID); err != nil {
		return nil, err
	}
	a.secrets.Refresh(a.Workspace.Root, dir)
	a.log.Fold(a.tellParent)
	return a.assemble()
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
