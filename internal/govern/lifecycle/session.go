package lifecycle

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
)

const (
	kindStart = "start"
	kindLink  = "link"
	kindEnd   = "end"
)

// An Aim is what a session is for.
type Aim struct {
	Goal    string `json:"goal"`
	Feature string `json:"feature,omitempty"`
	Route   string `json:"route"`
}

// A Session is a piece of work by any agent or person. It is over when it is
// ended, when its feature is accepted, or when another starts.
type Session struct {
	ID string `json:"id"`
	Aim
	Active bool `json:"active"`

	records []ledger.Record
}

// Start begins a session.
func (b *Book) Start(ctx context.Context, aim Aim) (*Session, error) {
	if aim.Goal = strings.TrimSpace(aim.Goal); aim.Goal == "" {
		return nil, errors.New("--goal must say what the work is for")
	}
	if aim.Feature != "" {
		f, err := govern.Find(b.Features, aim.Feature)
		if err != nil {
			return nil, err
		} else if aim.Route != "" && aim.Route != f.RouteName() {
			return nil, fmt.Errorf("%s takes the route %s; leave out --route", f.ID, f.RouteName())
		}
		aim.Feature, aim.Route = f.ID, f.RouteName()
	}
	aim.Route = cmp.Or(aim.Route, routeFor(aim.Goal))
	if _, err := b.route(aim.Route); err != nil {
		return nil, err
	}
	stamp := strings.Replace(time.Now().UTC().Format("20060102-150405.000"), ".", "", 1)
	s := &Session{ID: "S" + stamp + "-" + strings.ToLower(rand.Text()[:4]), Aim: aim, Active: true}
	r, err := b.Record(ctx, sessionLedgers, s.ID, kindStart, aim)
	s.records = append(s.records, r)
	return s, err
}

func routeFor(goal string) string {
	for _, word := range strings.FieldsFunc(strings.ToLower(goal), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch word {
		case "fix", "bug", "bugfix", "crash", "regression":
			return "bugfix"
		case "refactor", "refactoring":
			return "refactor"
		}
	}
	return "feature"
}

// End closes a session.
func (b *Book) End(ctx context.Context, s *Session) (err error) {
	if s.Active {
		_, err = b.Record(ctx, sessionLedgers, s.ID, kindEnd, struct{}{})
	}
	return err
}

// Sessions lists the ids of the sessions, the earliest first.
func (b *Book) Sessions() ([]string, error) {
	ids, err := b.Files.Names(ledger.Folder + "/" + sessionLedgers)
	return slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, "S") }), err
}

// ErrNoSession means that none was ever started.
var ErrNoSession = errors.New("there is no session; begin one with tenon gov session start --goal GOAL")

// Session returns the latest session whose id starts so.
func (b *Book) Session(id string) (*Session, error) {
	ids, err := b.Sessions()
	if err != nil {
		return nil, err
	}
	for i, name := range slices.Backward(ids) {
		if strings.HasPrefix(name, id) {
			return b.readSession(name, i == len(ids)-1)
		}
	}
	if len(ids) == 0 {
		return nil, ErrNoSession
	}
	return nil, fmt.Errorf("there is no session %q; the latest is %s", id, ids[len(ids)-1])
}

func (b *Book) readSession(id string, latest bool) (*Session, error) {
	l, err := b.Ledger(sessionLedgers, id)
	if err != nil {
		return nil, err
	} else if err := l.Intact(); err != nil {
		return nil, err
	}
	s := &Session{ID: id, records: l.Records}
	for _, aim := range slices.Concat(ledger.Entries[Aim](l.Records, kindStart), ledger.Entries[Aim](l.Records, kindLink)) {
		s.Aim = aim.Value
	}
	over := s.Feature != "" && (govern.Index(b.Features, s.Feature) < 0 || b.Has(ledger.Folder+"/"+ledger.Name(AcceptedLedgers, s.Feature)))
	s.Active = latest && s.Goal != "" && !over && len(ledger.Entries[struct{}](l.Records, kindEnd)) == 0
	return s, nil
}

// ActiveSession returns nil if no session is active.
func (b *Book) ActiveSession() (*Session, error) {
	s, err := b.Session("")
	if errors.Is(err, ErrNoSession) || err == nil && !s.Active {
		return nil, nil
	}
	return s, err
}

// A Status is a session with how far it has come.
type Status struct {
	*Session
	Stages   []string `json:"stages"`
	State    *State   `json:"state,omitempty"`
	Timeline []Moment `json:"timeline"`
}

// Status returns a session's route, and what has happened in it and to its feature.
func (b *Book) Status(ctx context.Context, s *Session) (status Status, err error) {
	status = Status{Session: s, Timeline: moments(s.records)}
	if govern.Index(b.Features, s.Feature) < 0 {
		status.Stages, err = b.route(s.Route)
		return status, err
	}
	if status.State, err = b.State(ctx, s.Feature); err == nil {
		status.Stages, status.Timeline = status.State.Basis.Terms.Gates, inOrder(status.Timeline, status.State.Timeline())
	}
	return status, err
}
