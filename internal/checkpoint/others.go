package checkpoint

import (
	"fmt"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/journal"
)

// recordDelay is how long after an edit its record may be written.
const recordDelay = time.Second

// A sighting is a change, with the time within which it was made. A session sees around
// a command all that changed meanwhile, whoever did it.
type sighting struct {
	event.Change
	from, to time.Time
	// edit says that no other session can claim it, as when a file tool made it.
	edit bool
}

func (s sighting) overlaps(other sighting) bool {
	return s.from.Before(other.to) && other.from.Before(s.to)
}

// follows reports whether s is an edit of what an earlier sighting left.
func (s sighting) follows(earlier sighting) bool {
	return s.edit && !s.to.Before(earlier.to) && sameContent(s.Before, earlier.After)
}

// A stamp is the same for a sighting and for a fork's copy of it.
type stamp struct {
	event.Change
	from, to int64
}

func (s sighting) stamp() stamp { return stamp{s.Change, s.from.UnixMilli(), s.to.UnixMilli()} }

func sightingsOf(events []event.Event) (all []sighting) {
	for _, turn := range Fold(events).Turns {
		all = append(all, turn.sightings...)
	}
	return all
}

// A rival is another session, with what it saw change, by path.
type rival struct {
	id  string
	saw map[string][]sighting
}

// rivals returns the sessions that have worked since a time. Subagents' changes are in their parents' journals.
func rivals(sessions journal.Store, log *journal.Log, since time.Time) (all []rival) {
	entries, _ := sessions.List() // what cannot be read lays claim to nothing
	own, _ := log.Events()[0].Body.(event.Session)
	ours := map[stamp]bool{}
	for _, s := range sightingsOf(log.Events()) {
		ours[s.stamp()] = true
	}
	for _, entry := range entries {
		if entry.ID == log.ID || entry.ID == own.Parent || entry.Parent != "" || entry.Updated.Before(since.Add(-recordDelay)) {
			continue
		}
		events, _ := sessions.Read(entry.ID)
		r := rival{entry.ID, map[string][]sighting{}}
		for _, s := range sightingsOf(events) {
			if !ours[s.stamp()] {
				r.saw[s.Path] = append(r.saw[s.Path], s)
			}
		}
		all = append(all, r)
	}
	return all
}

// sortOut leaves out the changes that were another session's edits. By path, it says why
// some of the rest may not be the session's own.
func sortOut(sessions journal.Store, log *journal.Log, sightings []sighting) (own []event.Change, doubts map[string]error) {
	var others []rival
	if i := slices.IndexFunc(sightings, func(s sighting) bool { return !s.edit }); i >= 0 {
		others = rivals(sessions, log, sightings[i].from)
	}
	doubts = map[string]error{}
	for _, s := range sightings {
		by, wholly := s.claimant(others)
		if wholly {
			continue
		} else if by != "" {
			doubts[s.Path] = fmt.Errorf("session %s may have changed it while a command of this one ran", by)
		}
		own = append(own, s.Change)
	}
	return own, doubts
}

// claimant returns a session that changed the path at the same time, and whether its edits explain all of the change.
func (s sighting) claimant(others []rival) (id string, wholly bool) {
	if s.edit {
		return "", false
	}
	for _, other := range others {
		state := s.Before
		for _, theirs := range other.saw[s.Path] {
			if theirs.follows(s) {
				break
			} else if !s.overlaps(theirs) {
				continue
			}
			if id = other.id; theirs.edit && sameContent(theirs.Before, state) {
				state = theirs.After
			}
		}
		if state != s.Before && sameContent(state, s.After) {
			return id, true
		}
	}
	return id, false
}
