package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/workspace"
)

// A Tracker attributes changes to the calls of one session. It serves one call at a time.
type Tracker struct {
	Log     *journal.Log
	Store   Store
	Watcher *workspace.Watcher
	// Busy reports whether a command goes on in the background.
	Busy func() bool
	// Protects, if set, names the files whose changes are taken back at once.
	Protects func(path string) bool

	// blind is set once the workspace has proved too large to watch.
	blind bool
	// lingering is set if a command went on after the last look at the files.
	lingering bool
	// named holds the files that the user knows to be left out.
	named map[string]bool
}

// Edited records the changes that a file tool reports of itself.
func (t *Tracker) Edited(files []event.Change) error {
	return t.Log.Append(event.Changed{By: event.ByModel, Files: files})
}

// Around calls run between two looks at the files, and records and returns what
// changed. Whatever changed before the first look was somebody else's doing.
func (t *Tracker) Around(ctx context.Context, by event.Actor, command string, run func()) ([]event.Change, error) {
	if err := t.Settle(ctx); err != nil {
		return nil, err
	}
	manifest, err := t.checkpoint(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		t.blind = workspace.TooLarge(err) && t.Protects == nil
		if err := t.warn("the checkpoint failed, so what commands change cannot be listed or undone: %v", err); err != nil {
			return nil, err
		}
	}
	if manifest == "" && t.Protects != nil {
		return nil, errors.New("not run: without a checkpoint, --protect cannot hold")
	}
	if err := t.Log.Append(event.Checkpoint{Manifest: manifest}); err != nil {
		return nil, err
	}
	run()

	changed := event.Changed{By: by, Command: command, Partial: true}
	if manifest != "" {
		// An interrupted command has changed files too.
		changed.Files, err = t.Watcher.Changes(context.WithoutCancel(ctx))
		if changed.Partial = err != nil || t.Busy(); err != nil {
			if err := t.warn("the checkpoint after a command failed, so not all of it can be undone: %v", err); err != nil {
				return nil, err
			}
		}
	}
	t.lingering = changed.Partial && t.Watcher.Marked()
	changed.Files, err = t.undoProtected(changed.Files)
	return changed.Files, errors.Join(err, t.Log.Append(changed))
}

// checkpoint returns "" if there is none.
func (t *Tracker) checkpoint(ctx context.Context) (manifest string, err error) {
	if t.blind {
		return "", nil
	}
	if err := t.Watcher.Mark(ctx); err != nil {
		return "", err
	}
	kept, leftOut := t.Watcher.Loose()
	if err := t.name(leftOut); err != nil {
		return "", err
	}
	if manifest, err = t.Store.putManifest(kept); err != nil {
		return "", err
	}
	return manifest, nil
}

func (t *Tracker) name(leftOut []string) error {
	leftOut = slices.DeleteFunc(leftOut, func(path string) bool { return t.named[path] })
	if len(leftOut) == 0 {
		return nil
	}
	if t.named == nil {
		t.named = map[string]bool{}
	}
	for _, path := range leftOut {
		t.named[path] = true
	}
	const shown = 5
	names := strings.Join(leftOut[:min(shown, len(leftOut))], ", ")
	if len(leftOut) > shown {
		names += fmt.Sprintf(" and %d more", len(leftOut)-shown)
	}
	return t.warn("checkpoints leave out what is unreadable or past their limits, so undo cannot restore %s", names)
}

func (t *Tracker) warn(format string, arg any) error {
	return t.Log.Append(event.Warning{Message: fmt.Sprintf(format, arg)})
}
