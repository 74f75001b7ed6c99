package app

import (
	"sync"
	"sync/atomic"

	"tenon/agent"
	"tenon/event"
	"tenon/internal/checkpoint"
	"tenon/internal/delegate"
	"tenon/internal/extend/hook"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/extend/plugin"
	"tenon/internal/extend/skill"
	"tenon/internal/journal"
	"tenon/internal/memory"
	"tenon/internal/policy"
	"tenon/internal/proof"
	"tenon/internal/provider"
	"tenon/internal/review"
	"tenon/internal/sandbox"
	"tenon/internal/secret"
	"tenon/internal/session"
	"tenon/internal/tools/files"
	"tenon/internal/tools/shell"
	"tenon/internal/tools/web"
	"tenon/internal/worktree"
)

// An assembly is a session as one set of settings makes it. It never changes once it is
// fitted: a change of settings makes another around the same core.
type assembly struct {
	*Site
	*core
	*family

	Connection *provider.Connection
	// main is the model of the user's session, on whose host the routes start.
	main               *provider.Connection
	routes             *routes
	reviewer, approver agent.Model

	policy  *policy.Policy
	toolbox *session.Toolbox
	// notes is nil if memory is switched off.
	notes    *memory.Tools
	rig      agent.Rig
	conclude []func(*event.Result)
	// unfold stops the folds of its guards and gates.
	unfold []func()
}

// A core is what a session keeps whatever its settings.
type core struct {
	// parent is nil for a session of the user's, and child is then empty.
	parent *core
	child  session.Child

	log  *journal.Log
	past past
	// detected is the project's test command, or "".
	detected string

	loop      *agent.Agent
	evidence  proof.Evidence
	request   review.Request
	seen      files.Seen
	hooks     *hook.Set
	plugins   *plugin.Shelf
	runner    *sandbox.Runner
	tracker   *checkpoint.Tracker
	shell     *shell.Shell
	delegator *delegate.Delegator

	parts []worktree.Part
	// branch is nil unless the session has one of its own.
	branch *branch

	fitted atomic.Pointer[assembly]
	// changing is held while settings change, and guards children.
	changing sync.Mutex
	children map[*core]bool
}

// A family is what a session of the user's shares with its children.
type family struct {
	root     *core
	level    sandbox.Level
	attended bool
	// questions is nil if there is nobody to ask.
	questions *session.Questions

	// keyenv reads a variable, or the stored key that stands in for it.
	keyenv    func(string) (string, error)
	searchKey string

	// home is the site as the user opened it, from which extensions come.
	home    *Site
	skills  []skill.Skill
	scripts []hook.Script
	// mcp is nil if there are no servers.
	mcp *mcpclient.Hub

	secrets secret.Redactor
	taint   web.Taint
	// verifyTurns is nil if verify commands may run at the same time.
	verifyTurns chan struct{}
}

func newAssembly() *assembly {
	c := &core{children: map[*core]bool{}}
	return &assembly{core: c, family: &family{root: c}, routes: &routes{}}
}

// now returns the assembly that is in use.
func (c *core) now() *assembly { return c.fitted.Load() }

// next returns an assembly with the same settings, to be changed and fitted.
func (a *assembly) next() *assembly {
	site := *a.Site
	site.Warnings = nil
	return &assembly{
		Site: &site, core: a.core, family: a.family, Connection: a.Connection, main: a.main, routes: a.routes,
		reviewer: a.reviewer, approver: a.approver, policy: a.policy,
	}
}
