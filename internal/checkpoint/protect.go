package checkpoint

import (
	"context"
	"slices"
	"strings"
	"time"

	"tenon/event"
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
	for _, step := range steps {
		if i := slices.IndexFunc(left, func(l Left) bool { return l.Path == step.Path }); i < 0 {
			restored = append(restored, step.Path)
		} else if err := t.warn("a protected file was changed, and cannot be put back: %s", step.Path+": "+left[i].Why); err != nil {
			return changes, err
		}
	}
	changes = slices.DeleteFunc(changes, func(c event.Change) bool { return slices.Contains(restored, c.Path) })
	if len(restored) == 0 {
		return changes, nil
	}
	text := "The user has protected these files with --protect, so they were put back as they were: " + strings.Join(restored[:min(len(restored), 10)], ", ")
	return changes, t.Log.Append(event.Notice{Source: "protect", Text: text})
}
