package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/journal"
	"tenon/internal/workspace"
)

// ErrNothing means that there is no turn to undo, or no undo to redo.
var ErrNothing = errors.New("nothing")

// LastTurn is the To of a Request for one turn back.
const LastTurn = -1

// A Request says how far to go back, and in what.
type Request struct {
	// To is the last turn that stays: 0 is the start of the session.
	To                  int
	Files, Conversation bool
}

// A Report says what an undo or a redo did, and what it could not.
type Report struct {
	// Rewind's changes are those that were made.
	event.Rewind
	Left []Left `json:"left,omitempty"`
	// Commands ran in the turns. What they did to ignored files, to git's history or
	// outside the workspace stays.
	Commands []string `json:"commands,omitempty"`
	// Partial says that some changes of the turns were never recorded.
	Partial bool `json:"partial,omitempty"`
}

// Unrecorded says what Partial means.
const Unrecorded = "Some changes were never recorded: a job ran in the background, a checkpoint failed or Tenon was killed. See git status."

// Details says what became of each file, with paths from dir, and what stays as it is.
func (r Report) Details(dir string) (lines []string) {
	for _, c := range r.Changes {
		action := map[bool]string{false: "restored", true: "removed "}[c.After.ID == ""]
		lines = append(lines, fmt.Sprintf("  %s %s", action, workspace.Display(dir, c.Path)))
	}
	for _, left := range r.Left {
		lines = append(lines, fmt.Sprintf("  left     %s: %s", workspace.Display(dir, left.Path), left.Why))
		if left.Copy != "" {
			lines = append(lines, "           the other content is in "+left.Copy)
		}
	}
	if r.Partial {
		lines = append(lines, Unrecorded)
	}
	if len(r.Commands) > 0 {
		lines = append(lines, "What these commands did to ignored files, to git's history or outside the workspace is not undone:")
	}
	for _, command := range r.Commands {
		lines = append(lines, "  "+clip.Line(command, 160))
	}
	return lines
}

// Left is a file that could not be put back.
type Left struct {
	Path string `json:"path"`
	Why  string `json:"why"`
	// Copy holds the content that it should have got, if that was kept.
	Copy string `json:"copy,omitempty"`
}

// Undo takes turns of an idle session back. It never overwrites what someone else changed.
// Git is run as it is in w, and sessions holds the others that may have worked meanwhile.
func (s Store) Undo(ctx context.Context, w *workspace.Workspace, sessions journal.Store, log *journal.Log, r Request) (Report, error) {
	for _, e := range log.Events() {
		if b, ok := e.Body.(event.Branch); ok {
			return Report{}, fmt.Errorf("each turn is a commit on the branch %s, so use git to take one back", b.Name)
		}
	}
	timeline := Fold(log.Events())
	standing := slices.DeleteFunc(slices.Clone(timeline.Turns), func(t *Turn) bool {
		return t.Number <= r.To || (!r.Files || t.FilesUndone) && (!r.Conversation || t.ConversationUndone)
	})
	if len(standing) == 0 {
		return Report{}, fmt.Errorf("%w to undo", ErrNothing)
	}
	if r.To == LastTurn {
		standing = standing[len(standing)-1:]
	}
	var report Report
	var sightings []sighting
	for _, turn := range standing {
		if r.Conversation && !turn.ConversationUndone {
			report.Conversation = append(report.Conversation, turn.Number)
		}
		if r.Files && !turn.FilesUndone {
			report.Files = append(report.Files, turn.Number)
			report.Commands = append(report.Commands, turn.commands...)
			report.Partial = report.Partial || turn.partial || turn.killed != nil
			sightings = slices.Concat(sightings, turn.sightings, s.atStake(turn.killed))
		}
	}
	changes, doubts := sortOut(sessions, log, sightings)
	report, err := s.takeBack(log, report, changes, doubts)
	s.nameSuspects(ctx, w, log, standing, &report)
	return report, err
}

// Redo takes the latest undo back, unless a turn has begun since.
func (s Store) Redo(log *journal.Log) (Report, error) {
	undone := Fold(log.Events()).undone
	if len(undone) == 0 {
		return Report{}, fmt.Errorf("%w to redo", ErrNothing)
	}
	last := undone[len(undone)-1]
	return s.takeBack(log, Report{Rewind: event.Rewind{Files: last.Files, Conversation: last.Conversation, Redo: true}}, last.Changes, nil)
}

// takeBack leaves the paths in doubts as they are.
func (s Store) takeBack(log *journal.Log, report Report, changes []event.Change, doubts map[string]error) (Report, error) {
	chains := byPath(changes)
	for _, path := range slices.Sorted(maps.Keys(chains)) {
		step, left := s.plan(path, chains[path])
		if step.Before != step.After && doubts[path] != nil {
			left = s.left(path, step.After, doubts[path])
		} else if step.Before != step.After {
			report.Changes = append(report.Changes, step)
		}
		report.Left = append(report.Left, left...)
	}
	if err := log.Append(report.Rewind); err != nil {
		return Report{}, err
	}
	failed := s.apply(report.Changes, log.Events()[0].Time)
	report.Left = append(report.Left, failed...)
	report.Changes = slices.DeleteFunc(slices.Clone(report.Changes), func(c event.Change) bool {
		return slices.ContainsFunc(failed, func(l Left) bool { return l.Path == c.Path })
	})
	return report, nil
}
