package setup

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tenon/internal/govern"
	"tenon/internal/govern/fault"
	"tenon/internal/govern/ledger"
	"tenon/internal/govern/lifecycle"
)

// Doctor checks the documents, the feature list, the routes and the ledgers.
func Doctor(ctx context.Context, p *govern.Project) ([]*fault.Fault, error) {
	var found []*fault.Fault
	for _, d := range Documents() {
		found = append(found, d.Check(p))
	}
	for _, name := range []string{govern.ListFile, ledger.Folder + "/features", govern.SignersFile} {
		if p.Workspace.Repo && p.Workspace.Ignored(p.Path(name)) {
			found = append(found, fault.NotSetUp.New(govern.Edit(".gitignore"), "git ignores %s, so nobody else would get it", name))
		}
	}
	rules, err := p.Rules()
	if err != nil {
		return nil, err
	}
	_, badRoutes := rules.Routes()
	chains, err := ledger.Verify(ctx, p.Workspace, "")
	if err != nil {
		return nil, err
	}
	features, err := checkFeatures(ctx, p)
	if bad, ok := errors.AsType[*fault.Fault](err); ok {
		features, err = append(features, bad), nil
	}
	return fault.Distinct(slices.Concat(found, []*fault.Fault{badRoutes}, chains.Faults, features)), err
}

// Check says what is wrong with a document in a project, or is nil.
func (d Document) Check(p *govern.Project) *fault.Fault {
	create := "tenon gov " + d.By
	text, err := p.Text(d.Name)
	if err == nil && d.Name == StateFile && strings.TrimSpace(text) != "" {
		err = govern.Decode(d.Name, []byte(text), &struct{ Improvements []struct{} }{})
	}
	switch {
	case !p.Has(d.Name):
		return fault.NotSetUp.New(create, "%s is missing", d.Name)
	case err != nil:
		return fault.NotSetUp.New(govern.Edit(d.Name), "%v", err)
	case strings.TrimSpace(text) == "":
		return fault.NotSetUp.New("rm "+d.Name+" && "+create, "%s is empty", d.Name)
	case d.Prose && !govern.Written(text):
		return fault.Template.New(govern.Edit(d.Name), "%s is still the template", d.Name)
	}
	return nil
}

func checkFeatures(ctx context.Context, p *govern.Project) (found []*fault.Fault, err error) {
	b, err := lifecycle.Open(p)
	if err != nil {
		return nil, err
	}
	states, err := b.All(ctx)
	if err != nil {
		return nil, err
	}
	known := []string{govern.NotStarted, govern.InProgress, govern.Blocked, govern.Passing, govern.Accepted}
	for _, s := range states {
		found = append(append(found, s.Faults...), s.FalseClaim())
		if !slices.Contains(known, s.Claimed) {
			found = append(found, fault.BadList.New(govern.Edit(govern.ListFile), "%s has the status %q; use one of %s", s.ID, s.Claimed, strings.Join(known, ", ")))
		}
		if why, ok := errors.AsType[*fault.Fault](s.Runnable()); ok {
			found = append(found, why)
		}
	}
	return found, nil
}
