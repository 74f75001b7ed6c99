package checkpoint

import (
	"errors"
	"time"

	"tenon/event"
)

// Plan returns the steps that make changes which were recorded elsewhere, and the files
// that are in the way. It keeps what the steps would replace, and changes nothing else.
func (s Store) Plan(changes []event.Change) (steps []event.Change, left []Left) {
	for _, c := range changes {
		state, now, err := present(c.Path)
		switch {
		case err != nil:
		case relinked(c.Path):
			err = errRelinked
		case sameContent(now, c.After) && now.Perm&0o100 == c.After.Perm&0o100:
			continue
		case !sameContent(now, c.Before):
			err = errors.New("it differs here")
		case state.Exists:
			err = s.Keep(now.ID, state.Data)
		}
		if err != nil {
			left = append(left, Left{Path: c.Path, Why: err.Error()})
			continue
		}
		if now.Perm != 0 && c.After.Perm != 0 && c.Before.Perm == c.After.Perm {
			c.After.Perm = now.Perm
		}
		steps = append(steps, event.Change{Path: c.Path, Before: now, After: c.After})
	}
	return steps, left
}

// Apply takes the steps of a plan, and returns those that failed.
func (s Store) Apply(steps []event.Change) []Left { return s.apply(steps, time.Now()) }

// Force gives a path a state, whatever it holds. That is for scratch copies only.
func (s Store) Force(path string, f event.File) error {
	_, now, err := present(path)
	if err != nil || sameContent(now, f) && now.Perm&0o100 == f.Perm&0o100 {
		return err
	}
	return s.restore(event.Change{Path: path, Before: now, After: f})
}
