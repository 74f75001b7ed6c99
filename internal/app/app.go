// Package app assembles a session from settings. It is the only package that
// knows all the parts.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/journal"
	"tenon/internal/provider"
	"tenon/internal/session"
	"tenon/internal/workspace"
	"tenon/model"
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

	Yes          bool
	TrustProject bool

	// Connection, if set, replaces the model that the settings choose.
	Connection *provider.Connection
}

func (o Options) getenv(name string) (value string) {
	for _, entry := range o.Env {
		if key, v, _ := strings.Cut(entry, "="); key == name {
			value = v
		}
	}
	return value
}

// An assembly is a session in the making.
type assembly struct {
	Options
	folders   config.Folders
	settings  config.Settings
	workspace *workspace.Workspace
	log       *journal.Log
	past      past
	warnings  []string
}

// Open starts or resumes a session. The events numbered above after are those of
// this opening. Every error is one of usage or configuration.
func Open(ctx context.Context, o Options) (s *session.Session, after int, err error) {
	a := &assembly{Options: o}
	defer func() {
		if err != nil {
			a.abandon()
		}
	}()
	if a.folders, err = config.FindFolders(o.getenv); err != nil {
		return nil, 0, err
	}
	if err := a.locate(ctx); err != nil {
		return nil, 0, err
	}
	if err := a.configure(ctx); err != nil {
		return nil, 0, err
	}
	// Only now, so that a mistake in the settings leaves no empty session behind.
	if a.log != nil {
		after = a.log.Last()
	} else if a.log, err = journal.Store(a.folders.Sessions()).Create(a.workspace.Dir); err != nil {
		return nil, 0, err
	}
	s, err = a.assemble()
	return s, after, err
}

// locate finds the workspace, and opens the journal of a session that is resumed.
func (a *assembly) locate(ctx context.Context) error {
	dir, err := resolveFolder(a.Dir)
	if err != nil {
		return err
	}
	if err := a.reopen(dir); err != nil {
		return err
	}
	if last := a.past.setup.Dir; a.Resume != "" && a.Dir == "" && last != "" && last != dir {
		if dir, err = resolveFolder(last); err != nil {
			return fmt.Errorf("the session's folder is gone: %w", err)
		}
		a.warn("working in the session's own folder, " + dir)
	}
	// Until the settings are read, only the usual names of keys are known.
	a.workspace = workspace.Open(ctx, dir, a.commandEnv())
	return nil
}

func (a *assembly) reopen(dir string) (err error) {
	store, id := journal.Store(a.folders.Sessions()), a.Resume
	if a.Continue {
		if id, err = store.Latest(dir); err != nil {
			return err
		}
	}
	if id == "" {
		return nil
	}
	var warning string
	if a.log, warning, err = store.Open(id); err != nil {
		return err
	}
	a.warn(warning)
	a.log.Fold(a.past.apply)
	return nil
}

// configure reads the settings and connects to the model.
func (a *assembly) configure(ctx context.Context) (err error) {
	sources := config.Sources{
		Flags: a.Flags, Getenv: a.getenv, UserFile: a.folders.UserFile(),
		ProjectFile: config.ProjectFile(a.workspace.Root), TrustProject: a.TrustProject,
	}
	sources.Flags = a.past.inherit(sources)
	var warning string
	if a.settings, warning, err = config.Load(sources); err != nil {
		return err
	}
	a.warn(warning)
	if a.Connection == nil {
		if a.Connection, err = provider.Connect(ctx, a.settings, a.getenv); err != nil {
			return err
		}
	}
	a.warn(a.Connection.Warnings...)
	a.Flags = lasting(sources, a.settings, a.Connection)
	return a.checkCostLimit()
}

// checkCostLimit keeps a cost limit from having no effect unnoticed.
func (a *assembly) checkCostLimit() error {
	if a.settings.MaxCost == 0 {
		return nil
	}
	remedy := fmt.Sprintf("set its input_price and output_price under models in %s", a.folders.UserFile())
	price, known := a.Connection.Price()
	if !known {
		return fmt.Errorf("--max-cost needs the price of %s: %s", a.Connection.ModelID, remedy)
	}
	if price == (model.Price{}) {
		a.warn(fmt.Sprintf("--max-cost has no effect, as %s counts as free; if it is not, %s", a.Connection.ModelID, remedy))
	}
	return nil
}

func (a *assembly) warn(messages ...string) {
	for _, message := range messages {
		if message != "" {
			a.warnings = append(a.warnings, message)
		}
	}
}

// announce records how the session is set up, and what the user should know of that.
func (a *assembly) announce(environment string) error {
	c := a.Connection
	err := a.log.Append(event.Setup{
		Dir: a.workspace.Dir, Host: c.Host, URL: c.BaseURL, API: c.API, Model: c.ModelID, Window: c.Window, Why: c.Why,
		Settings: a.Flags, Environment: environment,
	})
	for _, message := range a.warnings {
		err = errors.Join(err, a.log.Append(event.Warning{Message: message}))
	}
	return err
}

func (a *assembly) abandon() {
	if a.log != nil {
		_ = a.log.Close()
	}
	if a.workspace != nil {
		_ = a.workspace.Close()
	}
}

func resolveFolder(dir string) (string, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return "", fmt.Errorf("%q is not a folder; name one with --cwd", dir)
	}
	return resolved, nil
}
