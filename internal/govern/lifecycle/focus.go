package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/govern/ledger"
)

// A Focus is the work that a command is about when none is named.
type Focus struct {
	// Kind is session, plan, feature or, if no feature is open, project.
	Kind    string `json:"kind"`
	Feature string `json:"feature,omitempty"`
	Session string `json:"session,omitempty"`
	Reason  string `json:"reason"`
	// Waiting counts the other features that are not accepted.
	Waiting int `json:"waiting"`

	Goal string `json:"-"`
}

// Focus chooses the feature or session that is named, else the active session, else the
// latest plan's feature, else the first unstarted one. While features are open, it reads no ledger of theirs.
func (b *Book) Focus(ctx context.Context, feature, session string) (Focus, error) {
	open, err := b.open()
	if len(open) == 0 && err == nil {
		open, err = b.falselyAccepted(ctx)
	}
	if err != nil {
		return Focus{}, err
	}
	f, err := b.choose(open, feature, session)
	if f.Waiting = len(open); govern.Index(open, f.Feature) >= 0 {
		f.Waiting--
	}
	return f, err
}

// open returns the features without an acceptance, by priority.
func (b *Book) open() ([]govern.Feature, error) {
	accepted, err := b.Files.Names(ledger.Folder + "/" + AcceptedLedgers)
	open := slices.DeleteFunc(slices.Clone(b.Features), func(f govern.Feature) bool {
		_, found := slices.BinarySearch(accepted, ledger.Escape(f.ID))
		return found
	})
	// Of no priority, 0, the unsigned difference is the greatest.
	slices.SortStableFunc(open, func(a, b govern.Feature) int { return cmp.Compare(uint(a.Priority-1), uint(b.Priority-1)) })
	return open, err
}

// falselyAccepted returns the features whose acceptance does not hold, of those that no commit guard has seen yet.
func (b *Book) falselyAccepted(ctx context.Context) (open []govern.Feature, err error) {
	folder, unseen := ledger.Folder+"/"+AcceptedLedgers, map[string]bool{}
	for _, file := range b.Workspace.Uncommitted(b.Path(folder)) {
		unseen[ledger.Of(file)] = true
	}
	for _, f := range b.Features {
		if b.Workspace.Repo && f.Status == govern.Accepted && !unseen[ledger.Name(AcceptedLedgers, f.ID)] {
			continue
		} else if s, err := b.derive(ctx, f); err != nil {
			return nil, err
		} else if s.Status != govern.Accepted {
			open = append(open, f)
		}
	}
	return open, nil
}

func (b *Book) choose(open []govern.Feature, feature, session string) (Focus, error) {
	if feature != "" {
		f, err := govern.Find(b.Features, feature)
		return Focus{Kind: "feature", Feature: f.ID, Reason: "as named"}, err
	}
	s, err := b.ActiveSession()
	reason := "the active session"
	if session != "" {
		s, err = b.Session(session)
		reason = "the session that was named"
	}
	if err != nil {
		return Focus{}, err
	} else if s != nil {
		return Focus{Kind: "session", Feature: s.Feature, Session: s.ID, Goal: s.Goal, Reason: reason}, nil
	}
	return b.chooseFeature(open), nil
}

func (b *Book) chooseFeature(open []govern.Feature) Focus {
	free := map[string]string{}
	for _, f := range open {
		if f.Status != govern.Blocked {
			free[strings.ToLower(f.ID)] = f.ID
		}
	}
	for _, plan := range slices.Backward(b.plans) {
		if id := free[strings.ToLower(plan.feature)]; id != "" {
			return Focus{Kind: "plan", Feature: id, Reason: "the latest plan's feature"}
		}
	}
	if i := slices.IndexFunc(open, func(f govern.Feature) bool { return f.Status == govern.NotStarted }); i >= 0 {
		return Focus{Kind: "feature", Feature: open[i].ID, Reason: "the first unstarted feature"}
	} else if len(open) > 0 {
		i = max(0, slices.IndexFunc(open, func(f govern.Feature) bool { return f.Status != govern.Blocked }))
		return Focus{Kind: "feature", Feature: open[i].ID, Reason: "the first feature that is not accepted"}
	}
	return Focus{Kind: "project", Reason: "no feature is open"}
}

// Focused returns the state of the feature that is named, or else of the one in focus.
func (b *Book) Focused(ctx context.Context, feature string) (*State, error) {
	if feature == "" {
		f, err := b.Focus(ctx, "", "")
		if err != nil {
			return nil, err
		} else if feature = f.Feature; feature == "" {
			return nil, errors.New("no feature is in focus; name one with --feature, or see tenon gov next")
		}
	}
	return b.State(ctx, feature)
}
