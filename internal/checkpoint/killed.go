package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/textfile"
	"tenon/internal/workspace"
)

const maybeKilled = "a command that was killed may have changed it, or you did since; see git status and git log"

// A killed is the checkpoint of a command whose end was never recorded.
type killed struct {
	manifest string
	began    time.Time
}

// atStake stands in for the unknown changes of a command that was killed: it may
// have deleted any uncommitted file. Those that are gone are then brought back, and
// those that differ are reported, as the user may have changed them since.
func (s Store) atStake(k *killed) (changes []sighting) {
	if k == nil {
		return nil
	}
	for path, file := range s.manifest(k.manifest) {
		changes = append(changes, sighting{Change: event.Change{Path: path, Before: file}, edit: true})
	}
	return changes
}

// suspects returns the other files that a killed command may have changed, once undo has done
// what it can. Nothing tells its changes from the user's later ones, so they are only named.
func (s Store) suspects(ctx context.Context, w *workspace.Workspace, log *journal.Log, k *killed) (left []Left) {
	kept, undone := s.manifest(k.manifest), undoneStates(log.Events())
	paths, _ := w.WrittenSince(ctx, log.Dir, k.began) // the report says in any case that it may lack something
	state := filepath.Dir(string(s))                  // Tenon's own files may lie in the workspace
	for _, path := range paths {
		_, now, _ := present(path) // one that cannot be read is named
		switch was, known := kept[path]; {
		case workspace.Within(state, path) && !workspace.Within(state, log.Dir):
		case known && sameContent(now, was) && now.Perm != was.Perm:
			left = append(left, Left{Path: path, Why: fmt.Sprintf("its mode was %o before a command that was killed", was.Perm)})
		case known, now.ID != "" && now == undone[path] && w.Committed(ctx, path, now.ID):
		default:
			left = append(left, Left{Path: path, Why: maybeKilled})
		}
	}
	return left
}

// undoneStates returns, by path, the state that an undo has last given a file.
func undoneStates(events []event.Event) map[string]event.File {
	states := map[string]event.File{}
	for _, e := range events {
		rewind, _ := e.Body.(event.Rewind)
		for _, c := range rewind.Changes {
			states[c.Path] = c.After
		}
	}
	return states
}

// nameSuspects adds the suspects of the turns' killed commands to a report.
func (s Store) nameSuspects(ctx context.Context, w *workspace.Workspace, log *journal.Log, turns []*Turn, report *Report) {
	for _, turn := range turns {
		if turn.killed == nil || !slices.Contains(report.Files, turn.Number) {
			continue
		}
		named := map[string]bool{}
		for _, left := range report.Left {
			named[left.Path] = true
		}
		report.Left = append(report.Left, slices.DeleteFunc(s.suspects(ctx, w, log, turn.killed), func(l Left) bool { return named[l.Path] })...)
	}
}

// Sweep moves the temporary files of a save that was killed into the store, and says where they are.
// It looks only if the session's last turn was cut short.
func (s Store) Sweep(ctx context.Context, w *workspace.Workspace, log *journal.Log) (notes []string) {
	began, cut := cutShort(log.Events())
	if !cut {
		return nil
	}
	now := time.Now()
	paths, _ := w.WrittenSince(ctx, log.Dir, began) // what is not found stays, as it would have
	for _, path := range paths {
		if !textfile.IsTemp(path) || workspace.MadeAfter(path, now) { // a new one is another session's
			continue
		}
		if state, file, _ := present(path); state.Exists && s.Keep(file.ID, state.Data) == nil && os.Remove(path) == nil {
			notes = append(notes, fmt.Sprintf("removed %s, which a killed save left; its content is in %s", w.Name(path), s.Path(file.ID)))
		}
	}
	return notes
}

// cutShort returns when the last turn began, and whether it has no end.
func cutShort(events []event.Event) (began time.Time, cut bool) {
	for _, e := range slices.Backward(events) {
		switch e.Body.(type) {
		case event.Result, event.Error:
			return time.Time{}, false
		case event.Prompt:
			return e.Time, true
		}
	}
	return time.Time{}, false
}
