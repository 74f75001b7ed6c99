// Package chat is one front end's hold on a session. It follows the session wherever that
// lives, wakes it when there is work, and carries out what the user types.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tenon/event"
	"tenon/internal/app"
	"tenon/internal/config"
	"tenon/internal/prompt"
	"tenon/internal/session"
	"tenon/internal/worker"
)

// Options say which session a chat is about. With no Continue or Resume it is a new one.
type Options struct {
	app.Options
	// Elsewhere has the session keep its own PATH, mode and settings, not take this process's.
	Elsewhere bool
	// NewID, from journal.NewID, is for a front end that must name a new session before that exists.
	NewID string
}

// A Chat is safe for concurrent use.
type Chat struct {
	options Options
	site    *app.Site
	// waking is held while the session is started or replaced.
	waking sync.Mutex
	// reading is held from a read of the journal until its events are taken in.
	reading sync.Mutex

	mu sync.Mutex
	// id is "" until there is a session, and own is that session if this process runs it.
	id  string
	own ownSession
	// wanted are the settings that the session does not have yet, and settings what all comes to.
	wanted   map[string]string
	settings config.Settings
	view
	temp string
	// commands are those of extensions, as they were at commandsAt.
	commands   []session.Command
	commandsAt time.Time
}

// Open finds the session and reads the settings. It starts no worker.
func Open(ctx context.Context, o Options) (c *Chat, err error) {
	o.Chat = true
	c = &Chat{options: o, view: newView()}
	if c.site, err = app.Locate(ctx, o.Options); err != nil {
		return nil, err
	}
	id := o.Resume
	if o.Continue {
		if id, err = c.site.Sessions().Latest(c.site.Workspace.Dir); err != nil {
			return nil, fmt.Errorf("%w; leave out --continue, or use --resume", err)
		}
	}
	if id != "" {
		if err := c.join(ctx, id); err != nil {
			return nil, err
		}
	}
	wanted := o.Flags
	if !o.Elsewhere {
		wanted = app.Given(config.Sources{Flags: o.Flags, Getenv: o.Getenv})
	}
	maps.DeleteFunc(wanted, func(key, value string) bool {
		held, ok := c.setup.Settings[key]
		return ok && held == value
	})
	if err := c.want(wanted); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// join takes up a session, in its own folder.
func (c *Chat) join(ctx context.Context, prefix string) error {
	if err := c.watch(prefix, true); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if dir := c.dir; c.options.Dir == "" && dir != "" && dir != c.site.Workspace.Dir {
		o := c.options.Options
		o.Dir = dir
		site, err := app.Locate(ctx, o)
		if err != nil {
			return fmt.Errorf("the session's folder is gone: %w", err)
		}
		c.site = site
	}
	return nil
}

// flags returns the settings that the session has or is to have. The caller holds c.mu.
func (c *Chat) flags() map[string]string {
	earlier := maps.Clone(c.setup.Settings)
	if mode := c.setup.Mode; c.options.Elsewhere && earlier["mode"] == "" && mode != "" {
		earlier = app.Overlay(earlier, map[string]string{"mode": strings.Replace(mode, "yes", "accept-edits", 1)})
	}
	return app.Overlay(earlier, c.wanted)
}

// configured returns the site with the session's settings, and more on top.
func (c *Chat) configured(more map[string]string) (*app.Site, error) {
	c.mu.Lock()
	site := *c.site
	site.Flags, site.Yes = app.Overlay(c.flags(), more), c.options.Yes
	c.mu.Unlock()
	if err := site.Configure(); err != nil {
		return nil, err
	}
	_, err := site.Policy()
	return &site, err
}

// want checks settings, and keeps them for when the session is next given work.
func (c *Chat) want(settings map[string]string) error {
	site, err := c.configured(settings)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.wanted, c.settings = app.Overlay(c.wanted, settings), site.Settings
	}
	return err
}

// Draft returns the options of a chat like this one, which has no session yet.
func (c *Chat) Draft() Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.options
	o.Dir, o.Flags, o.Resume, o.Continue = c.site.Workspace.Dir, c.flags(), "", false
	return o
}

// ID returns "" until there is a session.
func (c *Chat) ID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.id
}

// Settings returns the settings as the chat last read them.
func (c *Chat) Settings() config.Settings {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.settings
}

// A Status is what a header says. Model is "" while Tenon has yet to choose one.
type Status struct{ Dir, Model, Mode string }

// Status is known before there is a session, too.
func (c *Chat) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := Status{Dir: c.site.Workspace.Dir, Model: cmp.Or(c.wanted["model"], c.setup.Model, c.settings.Model), Mode: cmp.Or(c.flags()["mode"], c.settings.Mode, "default")}
	if _, changing := c.wanted["mode"]; c.connected && !changing {
		s.Mode = cmp.Or(c.setup.Mode, s.Mode)
	} else if c.options.Yes && s.Mode != "plan" {
		s.Mode = "yes"
	}
	return s
}

// An Outcome is what a front end does after a line.
type Outcome struct {
	// Text is preformatted, and a unified diff if Diff is set.
	Text string
	Diff bool
	// Copy goes to the clipboard. Theme is auto, light or dark.
	Copy, Theme string
	Leave       bool
}

// IsMessage reports whether a line is for the model. One that starts with a path is, and
// so are several lines that start with a heading.
func IsMessage(line string) bool {
	if isNote(line) {
		return false
	}
	first, _, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
	return !strings.HasPrefix(first, "!") && (!strings.HasPrefix(first, "/") || strings.ContainsAny(first[1:], "/."))
}

// Submit carries out a line: a message, # note, !command or /command. Images are paths. If there is
// an error, nothing was sent.
func (c *Chat) Submit(ctx context.Context, line string, images []string) (Outcome, error) {
	line = strings.TrimSpace(line)
	if command, ok := strings.CutPrefix(line, "!"); ok {
		_, err := c.Send(ctx, event.Shell{Command: strings.TrimSpace(command)})
		return Outcome{}, err
	}
	if isNote(line) {
		return c.remember(ctx, line[1:])
	} else if !IsMessage(line) {
		return c.slash(ctx, line)
	}
	p := event.Prompt{Text: line, Files: prompt.Mentions(line)}
	for _, path := range images {
		p.Files = append(p.Files, event.Attachment{Path: path, Image: true})
	}
	_, err := c.Send(ctx, p)
	return Outcome{}, err
}

// Answer settles the open question, unless another client has.
func (c *Chat) Answer(ctx context.Context, a event.Answer) error { return c.tell(ctx, a) }

// Interrupt ends the running turn, if there is one.
func (c *Chat) Interrupt(ctx context.Context) error { return c.tell(ctx, event.Interrupt{}) }

// CycleMode changes to the next mode.
func (c *Chat) CycleMode(ctx context.Context) error {
	next := map[string]string{"default": "accept-edits", "accept-edits": "plan"}[c.Status().Mode]
	return c.set(ctx, map[string]string{"mode": cmp.Or(next, "default")})
}

// Files lists the files below the working folder that git does not ignore.
func (c *Chat) Files(ctx context.Context) []string {
	names, _ := c.site.Workspace.Files(ctx, c.site.Workspace.Dir) // without them there is only no completion
	return names
}

// TempFile writes a file that lasts until the chat is closed.
func (c *Chat) TempFile(ext string, data []byte) (path string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.temp == "" {
		if c.temp, err = os.MkdirTemp("", "tenon-chat-"); err != nil {
			return "", err
		}
	}
	file, err := os.CreateTemp(c.temp, "pasted-*."+strings.TrimPrefix(filepath.Base(ext), "."))
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Close())
}

// Farewell says how to come back.
func (c *Chat) Farewell() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.used:
		return ""
	case (c.inTurn || c.live.Command != "") && c.own == nil:
		return "The turn goes on. Come back with: tenon --attach " + c.id
	}
	return "Go on with: tenon --resume " + c.id
}

// Close leaves a worker as it is, and ends a session that this process runs.
func (c *Chat) Close() error {
	c.waking.Lock()
	defer c.waking.Unlock()
	return errors.Join(c.leave(), os.RemoveAll(c.temp), c.site.Close())
}

// stop reports whether nothing runs the session any more.
func (c *Chat) stop(ctx context.Context, when worker.When) bool {
	client := c.site.Registry().Find(c.ID())
	return client == nil || client.Stop(ctx, when)
}
