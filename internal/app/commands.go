package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/clip"
	"tenon/internal/config"
)

// shellLimit is the time that a command of the user's gets.
const shellLimit = 30 * time.Minute

// handle carries out the commands that are not about turns.
func (a *assembly) handle(ctx context.Context, command event.Command) (string, error) {
	switch c := command.(type) {
	case event.Set:
		return "", a.set(ctx, c.Settings)
	case event.Btw:
		answer, err := a.loop.Btw(ctx, a.secrets.Redact(c.Text))
		return a.secrets.Redact(answer), err
	case event.Compact:
		return "", a.loop.Compact(ctx)
	case event.Undo:
		return a.undo(ctx, c)
	case event.Shell:
		return "", a.runForUser(ctx, c)
	}
	return "", fmt.Errorf("a session takes no command %q", command.Kind())
}

func (a *assembly) undo(ctx context.Context, u event.Undo) (text string, err error) {
	var done checkpoint.Report
	if u.Redo {
		done, err = a.Checkpoints().Redo(a.log)
	} else {
		both := !u.Files && !u.Conversation
		done, err = a.Checkpoints().Undo(ctx, a.Workspace, a.Sessions(), a.log, checkpoint.Request{To: u.To, Files: u.Files || both, Conversation: u.Conversation || both})
	}
	return strings.Join(done.Details(a.Workspace.Dir), "\n"), err
}

// runForUser records no changes, since they are the user's own.
func (a *assembly) runForUser(ctx context.Context, c event.Shell) error {
	if strings.TrimSpace(c.Command) == "" {
		return errors.New("the command is empty")
	}
	run, err := a.runner.Run(a.toolbox.Guard.ForUser(ctx, c.Command), c.Command, shellLimit)
	if err != nil && ctx.Err() == nil {
		return err
	}
	c.Exit, c.Output = run.Exit, strings.Join(append([]string{clip.Output(run.Output, a.pageBytes()/2, run.Exit != 0)}, run.Notes...), "\n")
	return a.log.Append(c)
}

// fixedKeys are the settings that a live session cannot change.
var fixedKeys = []string{"sandbox", "protect"}

// set fits the session, and its running children, with new settings, or leaves all as it is.
func (a *assembly) set(ctx context.Context, settings map[string]string) error {
	if a.parent != nil {
		return errors.New("a subagent has its parent's settings; change them there")
	}
	a.changing.Lock()
	defer a.changing.Unlock()
	next := a.now().next()
	if err := next.reconfigure(ctx, settings); err != nil {
		return err
	}
	next.fit()
	err := next.announce()
	for child := range a.children {
		derived := child.now().next()
		if err = errors.Join(err, derived.derive(ctx, next, derived.Workspace)); err == nil {
			derived.fit()
		}
	}
	return err
}

func (a *assembly) reconfigure(ctx context.Context, settings map[string]string) (err error) {
	keys := slices.Collect(maps.Keys(settings))
	for _, key := range keys {
		if !config.Settable(key) || slices.Contains(fixedKeys, key) {
			return fmt.Errorf("%s cannot be set while a session is live; stop it with /exit, and pass that as a flag", key)
		}
	}
	here := a.Workspace
	if a.branch != nil {
		a.Workspace = a.branch.origin.Workspace // the settings are those of the user's own files
	}
	a.Flags, a.Yes = Overlay(a.Flags, settings), a.Yes && settings["mode"] == ""
	if err := a.Configure(); err != nil {
		return err
	}
	if a.Warnings = nil; a.branch != nil {
		a.Site = a.at(here)
	}
	if a.policy, err = a.Policy(); err != nil {
		return err
	}
	a.askWithoutSandbox()
	if slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(modelKeys, key) }) {
		if a.Connection, err = a.dial(ctx, a.Settings); err != nil {
			return err
		}
		a.main, a.routes = a.Connection, &routes{}
		a.warn(a.Connection.Warnings...)
	}
	return errors.Join(a.checkCostLimit(), a.reachReviewers(ctx))
}
