package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/event"
	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// Settle puts back the protected files that changed since the last command, if something
// of the model's has run in the background meanwhile.
func (t *Tracker) Settle(ctx context.Context) error {
	if t.Protects == nil || !t.lingering {
		return nil
	}
	changes, _ := t.Watcher.Changes(ctx) // the next checkpoint meets the same failure
	_, err := t.undoProtected(changes)
	t.lingering = t.Busy() && t.Watcher.Marked()
	return err
}

// undoProtected takes back the changes to protected files, and returns all others.
func (t *Tracker) undoProtected(changes []event.Change) ([]event.Change, error) {
	var steps []event.Change
	for _, c := range changes {
		if t.Protects != nil && t.Protects(c.Path) {
			steps = append(steps, event.Change{Path: c.Path, Before: c.After, After: c.Before})
		}
	}
	if len(steps) == 0 {
		return changes, nil
	}
	left := t.Store.apply(steps, time.Now())
	var restored []string
	var displaced []event.Change
	for _, step := range steps {
		if i := slices.IndexFunc(left, func(l Left) bool { return l.Path == step.Path }); i < 0 {
			restored, displaced = append(restored, step.Path), append(displaced, step)
		} else if err := t.warn("a protected file was changed, and cannot be put back: %s", step.Path+": "+left[i].Why); err != nil {
			return changes, err
		}
	}
	changes = slices.DeleteFunc(changes, func(c event.Change) bool { return slices.Contains(restored, c.Path) })
	if len(restored) == 0 {
		return changes, nil
	}
	text := "The user has protected these files with --protect, so they were put back as they were: " + strings.Join(restored[:min(len(restored), 10)], ", ")
	return changes, errors.Join(t.Log.Append(event.Notice{Source: "protect", Text: text}), t.offerBack(displaced))
}

// offerBack tells the user how to reverse some steps, as nothing tells an edit of theirs from the command's.
func (t *Tracker) offerBack(steps []event.Change) error {
	const shown = 5
	commands := make([]string, len(steps))
	for i, step := range steps {
		commands[i] = t.Store.reversal(step)
	}
	if len(commands) > shown {
		script := []byte(strings.Join(commands, "\n") + "\n")
		id := workspace.BlobID(script)
		if t.Store.Keep(id, script) == nil {
			return t.warn("--protect took back many changes; if some were yours, make them again after the run with the commands in %s", t.Store.Path(id))
		}
	}
	for _, command := range commands {
		if err := t.warn("--protect took back a change; if it was yours, make it again after the run with: %s", command); err != nil {
			return err
		}
	}
	return nil
}

// reversal returns a shell command that gives a path what it had before a step.
func (s Store) reversal(step event.Change) string {
	was, now := step.Before, step.After
	remove, chmod := argv.Quote("rm", step.Path), argv.Quote("chmod", fmt.Sprintf("%o", was.Perm), step.Path)
	var commands []string
	switch {
	case was.ID == "":
		return remove
	case sameContent(was, now):
		return chmod
	case now.ID == "":
		commands = append(commands, argv.Quote("mkdir", "-p", filepath.Dir(step.Path)))
	case now.Link || was.Link:
		commands = append(commands, remove)
	}
	if was.Link {
		target, _ := s.Get(was.ID) // the scan that found it has kept it
		commands = append(commands, argv.Quote("ln", "-s", "--", string(target), step.Path))
	} else if commands = append(commands, argv.Quote("cp", s.Path(was.ID), step.Path)); was.Perm != now.Perm {
		commands = append(commands, chmod)
	}
	return strings.Join(commands, " && ")
}
