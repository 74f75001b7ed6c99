package chat

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/journal"
	"tenon/internal/session"
	"tenon/internal/worker"
)

// A conn is a live session, in this process or another.
type conn interface {
	Send(ctx context.Context, command event.Command) (string, error)
	Follow(ctx context.Context, after int) iter.Seq[event.Event]
}

// attempts is how often a session is looked for, as a worker may start or end just then.
const attempts = 3

type ownSession = *session.Session

// A Launch tells a worker which session to open.
type Launch struct {
	Dir, Resume       string
	Flags             map[string]string
	Yes, TrustProject bool
	Servers           map[string]mcpclient.Config
}

// Options returns the launch as the options of a process with an environment.
func (l Launch) Options(env []string) app.Options {
	return app.Options{Dir: l.Dir, Resume: l.Resume, Flags: l.Flags, Yes: l.Yes, TrustProject: l.TrustProject, Servers: l.Servers, Env: env, Chat: true}
}

// find returns nil if the session is not live.
func (c *Chat) find() conn {
	c.mu.Lock()
	id, own, registry := c.id, c.own, c.site.Registry()
	c.mu.Unlock()
	if own != nil {
		return own
	} else if id == "" {
		return nil
	} else if client := registry.Find(id); client != nil {
		return client
	}
	return nil
}

// tell sends a command that means nothing to a session that is not live.
func (c *Chat) tell(ctx context.Context, command event.Command) (err error) {
	if live := c.find(); live != nil {
		_, err = live.Send(ctx, command)
	}
	return err
}

// set changes settings on the spot, in the live session or else in its journal. Before there is
// a session, the chat holds them.
func (c *Chat) set(ctx context.Context, settings map[string]string) error {
	return c.change(ctx, settings, c.record)
}

// change is set, with asleep to take the settings if the session is not live.
func (c *Chat) change(ctx context.Context, settings map[string]string, asleep func(*app.Site, map[string]string) error) error {
	site, err := c.configured(settings)
	if err != nil {
		return err
	}
	for range attempts {
		err = session.ErrClosed
		if live := c.find(); live != nil {
			_, err = live.Send(ctx, event.Set{Settings: settings})
		}
		if errors.Is(err, session.ErrClosed) {
			err = asleep(site, settings)
		}
		if !errors.Is(err, journal.ErrInUse) {
			break
		}
	}
	if c.CatchUp(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settings, c.options.Yes = site.Settings, c.options.Yes && settings["mode"] == ""
	// What the session has is wanted no more: it would undo a later change, also another client's.
	c.wanted = app.Overlay(c.wanted, settings)
	for key, value := range settings {
		delete(c.wanted, key)
		if held, ok := c.flags()[key]; !ok || held != value {
			c.wanted[key] = value
		}
	}
	return nil
}

// record leaves settings in the journal, for whoever wakes the session.
func (c *Chat) record(site *app.Site, settings map[string]string) error {
	c.mu.Lock()
	id, used := c.id, c.used
	c.mu.Unlock()
	if !used {
		return nil
	}
	return site.Record(id, settings)
}

// Send wakes the session if need be, and gives it a command.
func (c *Chat) Send(ctx context.Context, command event.Command) (text string, err error) {
	for range attempts {
		var live conn
		if live, err = c.wake(ctx); err == nil {
			text, err = live.Send(ctx, command)
		}
		if !errors.Is(err, session.ErrClosed) {
			break
		}
		<-time.After(poll)
	}
	c.CatchUp()
	return text, err
}

// wake returns the live session, with the settings that are wanted.
func (c *Chat) wake(ctx context.Context) (conn, error) {
	c.waking.Lock()
	defer c.waking.Unlock()
	live := c.find()
	if client, ok := live.(*worker.Client); ok && (client.Outdated() || c.options.Unshared) && client.Stop(ctx, worker.Idle) {
		live = nil
	}
	c.mu.Lock()
	wanted := maps.Clone(c.wanted)
	c.mu.Unlock()
	var err error
	if live == nil {
		live, err = c.start(ctx)
	} else if len(wanted) > 0 {
		_, err = live.Send(ctx, event.Set{Settings: wanted})
	}
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.wanted, func(key, value string) bool { return wanted[key] == value })
	c.hurry()
	return live, nil
}

func (c *Chat) start(ctx context.Context) (conn, error) {
	c.CatchUp() // another client may just have changed a setting
	c.mu.Lock()
	launch, env := Launch{Dir: c.site.Workspace.Dir, Resume: c.id, Flags: c.flags(), Yes: c.options.Yes, TrustProject: c.options.TrustProject}, c.options.Env
	launch.Servers = c.options.Servers
	if c.options.Elsewhere && c.setup.Path != "" {
		env = append(slices.Clip(env), "PATH="+c.setup.Path)
	}
	if !c.used && !c.options.Elsewhere && c.id != c.options.NewID {
		launch.Resume = "" // it was dropped with its worker
	}
	begin := c.launch
	if c.id == "" && c.options.NewID != "" {
		begin = c.launchNamed
	}
	c.mu.Unlock()

	id, own, err := begin(ctx, launch, env)
	if live := c.find(); err != nil && live != nil {
		return live, nil // another client was quicker
	} else if err != nil {
		return nil, err
	}
	if id != launch.Resume {
		err = c.watch(id, false)
	}
	c.mu.Lock()
	c.own = own
	c.mu.Unlock()
	if live := c.find(); live != nil || err != nil {
		return live, err
	}
	return nil, session.ErrClosed
}

func (c *Chat) launch(ctx context.Context, l Launch, env []string) (id string, own ownSession, err error) {
	if !c.options.Unshared {
		id, err = c.site.Registry().Start(ctx, env, l)
		return id, nil, err
	}
	o := l.Options(env)
	o.Unshared = true
	if own, _, err = app.Open(ctx, o); err != nil {
		return "", nil, err
	}
	return own.ID(), own, nil
}

// launchNamed starts a new session under the id that was promised, or leaves none behind.
func (c *Chat) launchNamed(ctx context.Context, l Launch, env []string) (id string, own ownSession, err error) {
	l.Resume = c.options.NewID
	if err := c.site.Sessions().Reserve(l.Resume, l.Dir); err != nil {
		return "", nil, err
	}
	if id, own, err = c.launch(ctx, l, env); err != nil {
		_ = c.site.Sessions().Delete(l.Resume) // the first error says more
	}
	return id, own, err
}

// leave stops following the session, and ends it if this process runs it.
func (c *Chat) leave() error {
	c.mu.Lock()
	own, unwatch := c.own, c.unwatch
	c.own = nil
	c.mu.Unlock()
	if unwatch(); own != nil {
		return own.Close()
	}
	return nil
}

// turnTo changes to another session, or with "" to a new one. The settings come along.
func (c *Chat) turnTo(ctx context.Context, id string) error {
	c.waking.Lock()
	defer c.waking.Unlock()
	c.stop(ctx, worker.Unneeded)
	err := c.leave()
	c.mu.Lock()
	c.wanted, c.options.NewID = c.flags(), ""
	c.mu.Unlock()
	var unread error
	if id != "" {
		unread = c.watch(id, false)
	}
	if id == "" || unread != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.reset("")
	}
	return errors.Join(err, unread)
}
