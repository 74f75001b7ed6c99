package cases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/policy/argv"
	"tenon/internal/proof"
	"tenon/internal/workspace"
)

// FromSession makes a case of a session. The start is the workspace as it is now, with the files that
// the session changed as they were before it. The hidden check is its tests as it left them.
func FromSession(ctx context.Context, events []event.Event, store checkpoint.Store, env []string) (Case, error) {
	c, setup := outline(events)
	changes := checkpoint.Fold(events).Changes()
	if c.Verify == "" || len(changes) == 0 {
		return c, errors.New("a case needs a session that changed files and ran a verify command")
	}
	w := workspace.Open(ctx, setup.Root, env)
	defer w.Close()
	names, err := w.Files(ctx, setup.Root)
	for _, name := range names {
		if addErr := c.Files.add(setup.Root, name); !errors.Is(addErr, fs.ErrNotExist) {
			err = cmp.Or(err, addErr)
		}
	}
	end := c.Files.With(nil)
	put := func(files Files, path string, f event.File) {
		name, _ := filepath.Rel(setup.Root, path)
		if name = filepath.ToSlash(name); f.ID == "" || !filepath.IsLocal(name) {
			delete(files, name)
		} else if data, getErr := store.Get(f.ID); getErr != nil {
			err = cmp.Or(err, fmt.Errorf("the session's version of %s is no longer kept: %w", name, getErr))
		} else {
			files[name] = File{Data: data, Exec: f.Perm&0o100 != 0, Link: f.Link}
		}
	}
	for i, change := range slices.Backward(changes) {
		put(c.Files, change.Path, change.Before)
		put(end, changes[len(changes)-1-i].Path, changes[len(changes)-1-i].After)
	}
	c.solveAs(end)
	if inner, _ := filepath.Rel(setup.Root, setup.Dir); inner != "." {
		c.Verify = "cd " + argv.Quote(inner) + " && " + c.Verify
	}
	return c, err
}

func outline(events []event.Event) (c Case, setup event.Setup) {
	c = Case{Files: Files{}, Hidden: Files{}, Solution: Files{}}
	for _, e := range events {
		switch b := e.Body.(type) {
		case event.Session:
			c.Name = b.ID
		case event.Setup:
			setup = b
		case event.Prompt:
			c.Task = strings.TrimSpace(c.Task + "\n\n" + b.Text)
		case event.Verify:
			c.Verify = b.Command
		}
	}
	c.Verify = cmp.Or(setup.Verify, c.Verify)
	return c, setup
}

func (c *Case) solveAs(end Files) {
	for name, file := range end {
		if proof.IsTest(name) {
			c.Hidden[name] = file
		} else if Digest(c.Files[name]) != Digest(file) {
			c.Solution[name] = file
		}
	}
	var gone []string
	for name := range c.Files {
		if _, stays := end[name]; !stays {
			gone = append(gone, argv.Quote(name))
		}
	}
	if slices.Sort(gone); len(gone) > 0 {
		c.Solve = "rm -f -- " + strings.Join(gone, " ")
	}
}
