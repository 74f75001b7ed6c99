// Package guard judges what a change newly claims, from the records alone, and puts that check in git's hooks.
package guard

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
	"tenon/internal/policy/argv"
	"tenon/internal/workspace"
)

// A Verdict is the judgement of a change.
type Verdict struct {
	// Judged are the ids of the features of which it claims something new.
	Judged []string       `json:"judged"`
	Faults []*fault.Fault `json:"faults"`
}

// A change is what an index holds beyond a commit.
type change struct {
	*lifecycle.Book
	Verdict
	// from is "" before the first commit.
	index, from string
}

// Check judges the staged files against HEAD or, if the project has a base, against where
// HEAD left that. The index is the one that git names to a hook, or "".
func Check(ctx context.Context, p *govern.Project, index string) (Verdict, error) {
	c := change{index: index, Verdict: Verdict{Judged: []string{}}}
	err := c.check(ctx, p)
	if bad, ok := errors.AsType[*fault.Fault](err); ok {
		c.Faults, err = append(c.Faults, bad), nil
	}
	c.Faults = fault.Distinct(c.Faults)
	return c.Verdict, err
}

func (c *change) check(ctx context.Context, p *govern.Project) (err error) {
	if !p.Workspace.Repo {
		return errNoRepo
	}
	// The calls of git that do not depend on each other run side by side.
	book := govern.Meanwhile(func() (*lifecycle.Book, error) {
		staged, err := p.Staged(ctx, c.index)
		if err != nil {
			return nil, err
		}
		return lifecycle.Open(staged)
	})
	if c.from, err = startOf(ctx, p); err != nil {
		return err
	}
	earlier := govern.Meanwhile(func() (map[claim]bool, error) { return earlierClaims(ctx, p.Workspace, c.from) })
	isNew, err := c.changed(ctx, p)
	if err != nil {
		return err
	} else if c.Book, err = book(); err != nil {
		return err
	}
	c.Strict = true
	govern.Meanwhile(c.Rules)
	unread := c.grownLedgers(isNew)
	claimed, err := earlier()
	if err != nil {
		return err
	}
	return c.judgeAll(ctx, claimed, unread)
}

// judgeAll judges each new claim and acceptance, and then the chains that it has not read for those.
func (c *change) judgeAll(ctx context.Context, claimed map[claim]bool, unread map[string]bool) error {
	for _, f := range c.Features {
		acceptances := ledger.Name(lifecycle.AcceptedLedgers, f.ID)
		if unread[acceptances] {
			f.Status = govern.Accepted
		} else if f.Status != govern.Passing && f.Status != govern.Accepted || claimed[claimOf(f)] {
			if err := c.judgeWording(ctx, f, claimed); err != nil {
				return err
			}
			continue
		}
		if err := c.judge(ctx, f); err != nil {
			return err
		}
		delete(unread, acceptances)
		delete(unread, ledger.Name(lifecycle.FeatureLedgers, f.ID))
	}
	for _, name := range slices.Sorted(maps.Keys(unread)) {
		l, err := ledger.Read(c.Files, name)
		if err != nil {
			return err
		}
		c.Faults = append(c.Faults, l.Faults...)
	}
	return nil
}

func startOf(ctx context.Context, p *govern.Project) (string, error) {
	if p.Base == "" {
		return p.Workspace.Head(), nil
	} else if _, err := p.Rules(); err != nil { // which says what to do about a base that git lacks
		return "", err
	}
	base, err := p.Workspace.CommitOf(ctx, p.Base)
	if err != nil {
		return "", err
	}
	return p.Workspace.ForkPoint(ctx, base)
}

// A claim that a feature passes is also one about its command and paths.
type claim struct{ id, status, terms string }

func claimOf(f govern.Feature) claim {
	if f.Status == govern.Passing {
		return claim{f.ID, f.Status, lifecycle.Terms{Command: f.Command(), Paths: f.Paths}.Digest()}
	}
	return claim{id: f.ID, status: f.Status}
}

// wordingOf is what an acceptance would stand for, whatever status the list gives.
func wordingOf(f govern.Feature) claim {
	return claim{id: f.ID, terms: strings.Join(append([]string{f.Title, f.Behavior, f.Command()}, f.Paths...), "\x00")}
}

// earlierClaims has those of the commit that the change starts from, and of one that is being merged.
func earlierClaims(ctx context.Context, w *workspace.Workspace, from string) (map[claim]bool, error) {
	claimed := map[claim]bool{}
	if from == "" {
		return claimed, nil
	}
	lists, err := w.Contents(ctx, from+":"+govern.ListFile, "MERGE_HEAD:"+govern.ListFile)
	for _, list := range lists {
		features, _ := govern.ParseFeatures(list) // a list that could not be read claimed nothing
		for _, f := range features {
			claimed[claimOf(f)], claimed[wordingOf(f)] = true, true
		}
	}
	return claimed, err
}

// grownLedgers returns the names of the ledgers that the change adds to. It may do nothing else to one.
func (c *change) grownLedgers(isNew map[string]bool) map[string]bool {
	grown := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(isNew)) {
		name := ledger.Of(file)
		switch {
		case file == govern.SignersFile, file == govern.RoutesFile:
			c.Faults = append(c.Faults, fault.RulesChanged.New("git diff --cached "+c.from+" -- "+file, "the change alters %s", file))
		case name != "" && !isNew[file]:
			c.Faults = append(c.Faults, fault.BrokenLedger.New("git checkout "+c.from[:12]+" -- "+argv.Quote(file), "the change alters or removes %s, which is committed", file))
		case name != "":
			grown[name] = true
		}
	}
	return grown
}

func (c *change) changed(ctx context.Context, p *govern.Project) (map[string]bool, error) {
	if c.from != "" {
		return p.Workspace.StagedSince(ctx, c.index, c.from, path.Dir(ledger.Folder))
	}
	files, err := p.Workspace.Staged(ctx, c.index)
	isNew := map[string]bool{}
	for _, file := range files.From(ledger.Folder) {
		isNew[file.Path] = true
	}
	return isNew, err
}

func (c *change) judge(ctx context.Context, f govern.Feature) error {
	s, err := c.State(ctx, f.ID)
	if err != nil {
		return err
	}
	c.Judged, c.Faults = append(c.Judged, f.ID), append(c.Faults, s.Faults...)
	switch {
	case s.Status == govern.Accepted:
		scope, err := c.ScopeID(s.Basis.Terms.Paths)
		if why := altered(s); why != nil {
			c.Faults = append(c.Faults, why)
		} else if scope != s.Basis.Scope {
			c.Faults = append(c.Faults, fault.Drift.New(strings.TrimSpace("git diff --cached "+c.from), "%s was accepted on other files than these, so review what has changed since", f.ID))
		}
		return err
	case s.Unproven() != nil || f.Status == govern.Passing:
		c.Faults = append(c.Faults, c.unproven(s))
	default:
		c.Faults = append(c.Faults, fault.NotAccepted.New(s.Next().Command, "the change has %s as accepted, and no acceptance that holds", f.ID), s.Obstacle(""))
	}
	return nil
}

// judgeWording refuses an edit that would pass an earlier acceptance off for something else.
func (c *change) judgeWording(ctx context.Context, f govern.Feature, claimed map[claim]bool) error {
	if claimed[wordingOf(f)] {
		return nil
	} else if l, err := c.Ledger(lifecycle.AcceptedLedgers, f.ID); err != nil || len(l.Records) == 0 {
		return err
	}
	book := *c.Book
	book.Strict = false // that acceptance outlasts its signer's key
	s, err := book.State(ctx, f.ID)
	if err == nil {
		c.Faults = append(c.Faults, altered(s))
	}
	return err
}

func altered(s *lifecycle.State) *fault.Fault {
	field, was := s.Altered()
	if field == "" {
		return nil
	}
	return fault.NotAccepted.New(govern.Edit(govern.ListFile), "%s was accepted with another %s: %s; put that back, and add a feature for what is new", s.ID, field, was)
}

// unproven tells receipts that were left unstaged, for which another run is no remedy, from those that are missing.
func (c *change) unproven(s *lifecycle.State) *fault.Fault {
	why, name := s.Unproven(), ledger.Name(lifecycle.FeatureLedgers, s.ID)
	if why == nil || why.Code != fault.NoEvidence {
		return why
	}
	working, err := ledger.Read(ledger.Disk(c.Workspace.Root), name)
	if err != nil || len(lifecycle.Receipts(working.Records)) <= len(s.Receipts()) {
		return why
	}
	return why.Code.New("git add -f -- "+argv.Quote(ledger.Folder+"/"+name), "%s has no passing receipt in this change, and its latest is not staged", s.ID)
}
