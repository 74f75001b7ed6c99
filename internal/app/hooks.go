package app

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"tenon/event"
	"tenon/internal/extend/hook"
	"tenon/internal/extend/plugin"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
)

// readHooks reads Tenon's file in one folder, and Claude Code's in another.
func (s *Site) readHooks(own, claude string, names ...string) (scripts []hook.Script, skipped []string, err error) {
	scripts, _, err = hook.Read(own, false)
	for _, name := range names {
		if claude == "" || s.Settings.NoClaudeHooks {
			break
		}
		more, unknown, readErr := hook.Read(filepath.Join(claude, ".claude", name), true)
		scripts, skipped, err = append(scripts, more...), append(skipped, unknown...), errors.Join(err, readErr)
	}
	return scripts, skipped, err
}

func (s *Site) projectHooks() (scripts []hook.Script, skipped []string, err error) {
	claude := s.Workspace.Root
	if claude == s.Resolve(s.Folders.Home) {
		claude = "" // those are the user's own
	}
	return s.readHooks(filepath.Join(s.Workspace.Root, ".tenon", "hooks.json"), claude, "settings.json", "settings.local.json")
}

func claimsOf(scripts []hook.Script) (claims []string) {
	for _, s := range scripts {
		claims = append(claims, s.Claim())
	}
	return claims
}

func (s *Site) hookClaims() ([]string, error) {
	scripts, _, err := s.projectHooks()
	return claimsOf(scripts), err
}

func (a *assembly) startHooks() {
	host := hook.Host{
		Session: a.log.ID, Journal: filepath.Join(filepath.Dir(string(a.log.Blobs)), "journal.jsonl"), Dir: a.Workspace.Dir, Root: a.Workspace.Root,
		Mode: func() string { return a.now().modeName() }, Policy: func() *policy.Policy { return a.now().policy },
		Run: func(ctx context.Context, s hook.Script, line string, writes bool) (sandbox.Run, error) {
			return a.now().runHook(ctx, s, line, writes)
		},
	}
	var scripts []hook.Handler
	for _, s := range a.scripts {
		scripts = append(scripts, host.Handler(s))
	}
	a.hooks = &hook.Set{Record: a.log.Append, Resumed: a.past.setup.Dir != "", OneTurn: a.oneTurn(), Dir: a.Workspace.Dir, Home: a.Folders.Home, Handlers: func() []hook.Handler {
		all := append(slices.Clone(scripts), collect(a.plugins.Current(), func(p *plugin.Plugin) []hook.Handler { return p.Handlers })...)
		// A subagent's start, prompt and end are not the user's.
		return slices.DeleteFunc(all, func(h hook.Handler) bool {
			return a.parent != nil && (h.Event == hook.SessionStart || h.Event == hook.UserPromptSubmit || h.Event == hook.SessionEnd)
		})
	}}
	a.log.Fold(a.hooks.Apply)
}

func (a *assembly) runHook(ctx context.Context, s hook.Script, line string, writes bool) (run sandbox.Run, err error) {
	confined := a.toolbox.Guard.ForUser(ctx, s.Command)
	if s.Unconfined {
		confined = sandbox.With(ctx, sandbox.Confinement{Level: sandbox.Off})
	}
	if !writes {
		return a.runner.Run(confined, line, s.Timeout)
	}
	_, trackErr := a.tracker.Around(ctx, event.ByCheck, s.Command, func() { run, err = a.runner.Run(confined, line, s.Timeout) })
	return run, errors.Join(err, trackErr)
}

func (a *assembly) screen(ctx context.Context, p event.Prompt) error {
	a.reloadPlugins()
	return a.hooks.Screen(ctx, p)
}
