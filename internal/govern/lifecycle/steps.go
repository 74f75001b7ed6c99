package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/govern"
	"tenon/internal/govern/fault"
)

// tailBytes is the most output that a ledger keeps of a run.
const tailBytes = 2000

// Add lists a new feature. An active session that has none takes it as its own.
func (b *Book) Add(ctx context.Context, f govern.Feature) (govern.Feature, error) {
	f.ID, f.Title, f.Status = strings.TrimSpace(f.ID), strings.TrimSpace(f.Title), govern.NotStarted
	f.Evidence, f.Notes = []string{}, []string{}
	if err := checkNew(f); err != nil {
		return f, err
	}
	session, err := b.ActiveSession()
	if err != nil {
		return f, err
	}
	adopts := session != nil && session.Feature == ""
	if adopts && f.Route == "" && session.Route != f.RouteName() {
		f.Route = session.Route
	}
	if _, err := b.route(f.RouteName()); err != nil {
		return f, err
	} else if earlier, err := b.Ledger(AcceptedLedgers, f.ID); err != nil {
		return f, err
	} else if len(earlier.Records) > 0 {
		return f, fmt.Errorf("a feature %s was accepted before; choose another --id", f.ID)
	} else if err := b.AddFeature(f); err != nil {
		return f, err
	}
	if _, err = b.Record(ctx, FeatureLedgers, f.ID, kindAdded, map[string]string{"title": f.Title}); err == nil && adopts {
		session.Feature, session.Route = f.ID, f.RouteName()
		_, err = b.Record(ctx, sessionLedgers, session.ID, kindLink, session.Aim)
	}
	return f, err
}

func checkNew(f govern.Feature) error {
	const longestID = 64
	switch {
	case f.ID == "" || len(f.ID) > longestID || f.ID[0] == '-' || strings.ContainsFunc(f.ID, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		return fmt.Errorf("--id must be one word of up to %d bytes, such as F001", longestID)
	case f.Title == "":
		return errors.New("--title is missing")
	case len(f.Verification) == 0 || slices.ContainsFunc(f.Verification, func(c string) bool { return strings.TrimSpace(c) == "" }):
		return errors.New("--verify needs the command that shows the feature to work")
	}
	for _, path := range f.Paths {
		if !doublestar.ValidatePattern(path) || strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..") {
			return fmt.Errorf("--paths %q is no file, folder or glob from the repository's root", path)
		}
	}
	return nil
}

func (b *Book) route(name string) ([]string, error) {
	rules, err := b.Rules()
	if err != nil {
		return nil, err
	}
	gates, bad := rules.Route(name)
	if bad != nil {
		return nil, bad
	}
	return gates, nil
}

// SignOff records a person's confirmation of the plan, or approval of the tree, once the gates before that are met.
func (b *Book) SignOff(ctx context.Context, s *State, gate string, who govern.Person) error {
	switch why := s.Obstacle(gate); {
	case s.Status == govern.Accepted:
		return fmt.Errorf("%s is accepted already; add a feature for further work", s.ID)
	case s.unsound == nil && s.Gate(gate).Name == "":
		return fmt.Errorf("the route %s has no gate %s; see %s", s.Route, gate, command("next", s.ID))
	case why != nil:
		return why
	}
	basis, err := s.Basis, error(nil)
	terms := strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", s.ID, s.Title, s.Behavior)) + "\nCommand: " + s.Command()
	question := fmt.Sprintf("%s\n%s\n%s\nConfirm this plan for %s?", s.Plan.File, s.Plan.Text, terms, s.ID)
	again := confirmCommand(s.ID)
	if gate == govern.GateApprove {
		if basis.Tree, err = b.TreeID(); err != nil {
			return err
		}
		question, again = fmt.Sprintf("%s\nApprove the tree %.12s?", terms, basis.Tree), command("approve", s.ID)
	}
	signoff, err := b.Project.SignOff(ctx, who, basis.binding(gate, s.ID), question, again)
	if err == nil {
		_, err = b.Record(ctx, FeatureLedgers, s.ID, gate, signoff)
	}
	return err
}

// Runnable says why a feature's command cannot be run for a receipt, if that is so.
func (s *State) Runnable() error {
	if s.unsound != nil {
		return s.unsound
	} else if s.Command() == "" {
		return fault.NoCommand.New(govern.Edit(govern.ListFile), "%s has no command under verification", s.ID)
	}
	return nil
}

// Verify runs a feature's command, records the receipt, and returns the state after that.
func (b *Book) Verify(ctx context.Context, s *State) (*State, event.Receipt, error) {
	if _, err := b.TreeID(); err != nil { // the files are listed before the command can change them
		return nil, event.Receipt{}, err
	}
	receipt, err := b.Observe(ctx, s.Command())
	if err == nil {
		s, err = b.Keep(ctx, s, receipt)
	}
	return s, receipt, err
}

// Keep records a receipt that Tenon has just made, brings the list up to date, and returns the state after that.
func (b *Book) Keep(ctx context.Context, s *State, made event.Receipt) (*State, error) {
	r := Receipt{Receipt: made}
	r.Tail = clip.Output([]byte(r.Tail), tailBytes, !r.Passed())
	if len(s.Paths) == 0 {
		r.Scope = r.Tree
	} else if tree, err := b.TreeID(); err != nil {
		return nil, err
	} else if tree == r.Tree {
		r.Scope, _ = b.ScopeID(s.Paths) // it fails only where TreeID does
	}
	record, err := b.Record(ctx, FeatureLedgers, s.ID, kindReceipt, r)
	if err != nil {
		return nil, err
	}
	b.Refresh(ctx)
	if s, err = b.State(ctx, s.ID); err != nil || s.Status == govern.Accepted {
		return s, err
	}
	evidence := ""
	if s.Status == govern.Passing {
		evidence = fmt.Sprintf("passed on the tree %.12s, record %.12s", r.Tree, record.Hash)
	}
	s.Claimed = s.Status
	return s, b.Claim(s.ID, s.Status, evidence)
}

// Task returns what an agent is to do for a feature.
func (s *State) Task() (string, error) {
	if err := s.Runnable(); err != nil {
		return "", err
	} else if s.Status == govern.Accepted {
		return "", fmt.Errorf("%s is accepted already; add a feature for further work", s.ID)
	} else if why := s.Gate(govern.GatePlan).Fault; why != nil {
		return "", why
	} else if s.Plan.Digest == "" {
		return fmt.Sprintf("Do the feature %s: %s\n\n%s", s.ID, s.Title, s.Behavior), nil
	}
	return fmt.Sprintf("Carry out the plan %s, and leave that file as it is.\n\n%s", s.Plan.File, s.Plan.Text), nil
}

// A Step is the one command to run next, with the reason.
type Step struct {
	Command string `json:"nextStep"`
	Remedy  string `json:"remedy"`
}

// Next returns the step that brings a feature nearer to acceptance. It is zero for an accepted one.
func (s *State) Next() Step {
	switch why := cmp.Or(s.blocked(), s.Obstacle("")); {
	case s.Status == govern.Accepted:
		return Step{}
	case why != nil && why.Remedy == workCommand(s.ID):
		return Step{why.Remedy, why.Message + ". Do the work with any agent or by hand, and then ask again."}
	case why != nil:
		return Step{why.Remedy, why.Message + "."}
	case !s.checked():
		return Step{command("complete-check", s.ID), "Every gate of " + s.ID + " is met; look them over."}
	}
	return Step{command("accept", s.ID), s.ID + " is complete, and can be accepted."}
}
