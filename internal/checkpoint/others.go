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
	copied := s.from.Equal(other.from) && s.to.Equal(other.to) // by a fork
	return !copied && s.from.Before(other.to) && other.from.Before(s.to)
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
	for _, entry := range entries {
		if entry.ID == log.ID || entry.ID == own.Parent || entry.Parent != "" || entry.Updated.Before(since.Add(-recordDelay)) {
			continue
		}
		events, _ := sessions.Read(entry.ID)
		r := rival{entry.ID, map[string][]sighting{}}
		for _, turn := range Fold(events).Turns {
			for _, s := range turn.sightings {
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
			if !s.overlaps(theirs) {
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
