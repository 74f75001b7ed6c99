package checkpoint

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/clip"
)

// A Turn is what undo knows of one prompt and the work on it.
type Turn struct {
	Number             int    `json:"turn"`
	Prompt             string `json:"prompt"`
	FilesUndone        bool   `json:"files_undone"`
	ConversationUndone bool   `json:"conversation_undone"`

	sightings []sighting
	commands  []string
	partial   bool
	killed    *killed
}

// A Timeline is a session's turns, and which of them are taken back.
type Timeline struct {
	Turns []*Turn
	// undone holds the rewinds since the last prompt that can be redone, the latest last.
	undone []event.Rewind
}

// Fold builds the timeline of a session.
func Fold(events []event.Event) *Timeline {
	t := &Timeline{}
	turn := &Turn{}
	for _, e := range events {
		switch b := e.Body.(type) {
		case event.Prompt:
			turn = &Turn{Number: b.Turn, Prompt: b.Text}
			t.Turns, t.undone = append(t.Turns, turn), nil
		case event.Checkpoint:
			turn.killed = &killed{b.Manifest, e.Time}
		case event.Changed:
			turn.record(b, e.Time)
		case event.Rewind:
			t.rewind(b)
		}
	}
	return t
}

func (t *Turn) record(b event.Changed, at time.Time) {
	seen := sighting{from: at.Add(-recordDelay), to: at, edit: t.killed == nil}
	if !seen.edit {
		seen.from = t.killed.began
	}
	for _, seen.Change = range b.Files {
		t.sightings = append(t.sightings, seen)
	}
	if t.partial, t.killed = t.partial || b.Partial, nil; b.Command != "" && !slices.Contains(t.commands, b.Command) {
		t.commands = append(t.commands, b.Command)
	}
}

func (t *Turn) changes() (all []event.Change) {
	for _, s := range t.sightings {
		all = append(all, s.Change)
	}
	return all
}

func (t *Timeline) rewind(r event.Rewind) {
	for _, turn := range t.Turns {
		if slices.Contains(r.Files, turn.Number) {
			turn.FilesUndone = !r.Redo
		}
		if slices.Contains(r.Conversation, turn.Number) {
			turn.ConversationUndone = !r.Redo
		}
	}
	if !r.Redo {
		t.undone = append(t.undone, r)
	} else if len(t.undone) > 0 {
		t.undone = t.undone[:len(t.undone)-1]
	}
}

// Files returns how many files the turn changed.
func (t *Turn) Files() int { return len(byPath(t.changes())) }

// Partial reports whether some changes of the turns that stand were never recorded.
func (t *Timeline) Partial() bool {
	return slices.ContainsFunc(t.Turns, func(turn *Turn) bool { return !turn.FilesUndone && (turn.partial || turn.killed != nil) })
}

// Changes returns the net changes of the turns that stand, by path. A file that
// someone else changed in between has one change for each stretch.
func (t *Timeline) Changes() (net []event.Change) {
	var all []event.Change
	for _, turn := range t.Turns {
		if !turn.FilesUndone {
			all = append(all, turn.changes()...)
		}
	}
	chains := byPath(all)
	for _, path := range slices.Sorted(maps.Keys(chains)) {
		for i, c := range chains[path] {
			if last := len(net) - 1; i > 0 && net[last].After == c.Before {
				net[last].After = c.After
			} else {
				net = append(net, c)
			}
		}
	}
	return slices.DeleteFunc(net, func(c event.Change) bool { return c.Before == c.After })
}

func byPath(changes []event.Change) map[string][]event.Change {
	chains := map[string][]event.Change{}
	for _, c := range changes {
		chains[c.Path] = append(chains[c.Path], c)
	}
	return chains
}

// Lines lists the turns.
func (t *Timeline) Lines() (lines []string) {
	for _, turn := range t.Turns {
		state := clip.Count(turn.Files(), "file")
		if turn.FilesUndone {
			state += ", undone"
		}
		if turn.ConversationUndone {
			state += ", forgotten"
		}
		lines = append(lines, fmt.Sprintf("%3d  %s (%s)", turn.Number, clip.Line(turn.Prompt, 70), state))
	}
	return lines
}
