package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/journal"
	"tenon/internal/secret"
	"tenon/internal/worker"
	"tenon/internal/workspace"
)

// Sessions returns the store of the journals.
func (s *Site) Sessions() journal.Store { return journal.Store(s.Folders.Sessions()) }

// Registry returns the addresses of the live sessions.
func (s *Site) Registry() worker.Registry { return worker.Registry(s.Folders.Live()) }

// A Listed session has its state too, which is "" unless it is live.
type Listed struct {
	journal.Entry
	State string `json:"state,omitempty"`
}

// List returns the sessions of this workspace, or of all, the newest first.
func (s *Site) List(all bool) ([]Listed, error) {
	entries, err := s.Sessions().List()
	here := map[string]bool{}
	within := map[string]bool{} // by folder, of which there are few
	for _, e := range entries {
		if _, known := within[e.Dir]; !known {
			within[e.Dir] = all || workspace.Within(s.Workspace.Root, e.Dir)
		}
		here[e.ID] = within[e.Dir]
	}
	live, listed := s.Registry().Live(), make([]Listed, 0, len(entries))
	for _, e := range entries {
		if l := (Listed{Entry: e}); here[e.ID] || here[e.Parent] {
			if status, ok := live[e.ID]; ok {
				l.State = status.String()
			}
			listed = append(listed, l)
		}
	}
	return listed, err
}

// Prune deletes the sessions that have not been used for a time, and returns them. A
// subagent's goes with its parent's.
func (s *Site) Prune(age time.Duration, dryRun bool) (pruned []Listed, err error) {
	listed, err := s.List(true)
	pruned = slices.DeleteFunc(listed, func(l Listed) bool { return l.State != "" || l.Parent != "" || time.Since(l.Updated) < age })
	return slices.DeleteFunc(pruned, func(l Listed) bool {
		if dryRun {
			return false
		}
		failure := s.Sessions().Delete(l.ID)
		if !errors.Is(failure, journal.ErrInUse) {
			err = errors.Join(err, failure)
		}
		return failure != nil
	}), err
}

// Note adds a note to a session.
func (s *Site) Note(ctx context.Context, id string, note event.Note) error {
	return s.Registry().Note(ctx, s.Sessions(), id, note, s.Redactor().RedactEvent)
}

// Redactor knows the secrets of the environment and the workspace, but not the stored keys.
func (s *Site) Redactor() *secret.Redactor {
	a := newAssembly()
	a.Site = s
	a.learnKeys()
	a.secrets.Watch(s.Workspace.Root, s.Workspace.Dir)
	a.secrets.Refresh()
	return &a.secrets
}

// peers lets a model see and write to the other sessions of its workspace, and no others.
type peers struct{ *assembly }

func (p peers) Others() (lines []string, err error) {
	listed, err := p.List(false)
	for _, l := range listed {
		if l.ID != p.log.ID {
			lines = append(lines, l.Describe(false))
		}
	}
	return lines, err
}

func (p peers) Send(ctx context.Context, id, text string) (found bool, err error) {
	listed, err := p.List(false)
	if err != nil || id == p.log.ID || !slices.ContainsFunc(listed, func(l Listed) bool { return l.ID == id }) {
		return false, err
	}
	return true, p.Registry().Note(ctx, p.Sessions(), id, event.Note{Source: "session " + p.log.ID, Text: text}, p.secrets.RedactEvent)
}
