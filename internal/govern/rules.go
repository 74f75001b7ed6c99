package govern

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/govern/fault"
	"tenon/internal/policy/argv"
)

// The files that say who may approve, and what work must pass through.
const (
	SignersFile = ".tenon/allowed_signers"
	RoutesFile  = ".tenon/routes.json"
)

// The gates that a route can have.
const (
	GatePlan      = "plan"
	GateConfirm   = "confirm"
	GateReproduce = "reproduce"
	GateBaseline  = "baseline"
	GateVerify    = "verify"
	GateApprove   = "approve"
)

// Rules are what a change cannot alter for itself.
type Rules struct {
	// Signers is the allowed-signers file, or nil if there is none.
	Signers []byte
	routes  []byte
}

func (p *Project) readRules(ctx context.Context) (Rules, error) {
	if p.Base != "" {
		commit, err := p.Workspace.CommitOf(ctx, p.Base)
		if err != nil {
			return Rules{}, fmt.Errorf("the base %w; fetch it, or name another with --base", err)
		}
		return p.RulesAt(ctx, commit)
	}
	r, err := p.RulesAt(ctx, "HEAD")
	for name, content := range map[string]*[]byte{SignersFile: &r.Signers, RoutesFile: &r.routes} {
		if err == nil && *content == nil {
			*content, err = p.Read(name)
		}
	}
	return r, err
}

// RulesAt returns the rules that a revision has.
func (p *Project) RulesAt(ctx context.Context, revision string) (Rules, error) {
	files, err := p.Workspace.Contents(ctx, revision+":"+SignersFile, revision+":"+RoutesFile)
	if err != nil {
		return Rules{}, err
	}
	return Rules{files[0], files[1]}, nil
}

// Routes returns the gates of each route, in their order.
func (r Rules) Routes() (map[string][]string, *fault.Fault) {
	routes := map[string][]string{
		"feature":  {GatePlan, GateConfirm, GateVerify, GateApprove},
		"bugfix":   {GatePlan, GateConfirm, GateReproduce, GateVerify, GateApprove},
		"refactor": {GatePlan, GateConfirm, GateBaseline, GateVerify, GateApprove},
	}
	if r.routes == nil {
		return routes, nil
	}
	var file struct{ Routes map[string][]string }
	if err := Decode(RoutesFile, r.routes, &file); err != nil {
		return nil, fault.BadRoute.New(Edit(RoutesFile), "%v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Routes)) {
		gates := file.Routes[name]
		if why := faultOf(gates); why != "" || routes[name] != nil {
			return nil, fault.BadRoute.New(Edit(RoutesFile), "%s: the route %q %s", RoutesFile, name, cmp.Or(why, "is built in; give yours another name"))
		}
		routes[name] = gates
	}
	return routes, nil
}

func faultOf(gates []string) string {
	known := []string{GatePlan, GateConfirm, GateReproduce, GateBaseline, GateVerify, GateApprove}
	for i, gate := range gates {
		if !slices.Contains(known, gate) {
			return fmt.Sprintf("has the gate %q; the gates are %s", gate, strings.Join(known, ", "))
		} else if gate == GateConfirm && !slices.Contains(gates[:i], GatePlan) {
			return "needs plan before confirm"
		}
	}
	if !slices.Contains(gates, GateVerify) {
		return "lacks the gate verify"
	}
	return ""
}

// Route returns the gates of one route.
func (r Rules) Route(name string) ([]string, *fault.Fault) {
	routes, bad := r.Routes()
	if bad == nil && routes[name] == nil {
		bad = fault.BadRoute.New(Edit(RoutesFile), "there is no route %q; the committed ones are %s", name, strings.Join(slices.Sorted(maps.Keys(routes)), ", "))
	}
	return routes[name], bad
}

// Edit is the remedy for what only a person's edit can mend.
func Edit(name string) string { return "${EDITOR:-vi} " + argv.Quote(name) }
