package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/extend/hook"
	"tenon/internal/extend/plugin"
	"tenon/internal/extend/skill"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
	"tenon/internal/session"
)

// Skills returns the user's skills and prompt files, and the project's, which come first.
func (s *Site) Skills() (skills []skill.Skill, warnings []string) {
	home, root := s.Folders.Home, s.Workspace.Root
	folders := s.bundleSkills()
	for _, name := range []string{".claude", ".agents", ".tenon"} {
		if home != "" {
			folders = append(folders, skill.Folder{Path: filepath.Join(home, name)})
		}
	}
	folders = append(folders, skill.Folder{Path: s.Folders.Config})
	for _, name := range []string{".claude", ".agents", ".tenon"} {
		if root != s.Resolve(home) {
			folders = append(folders, skill.Folder{Path: filepath.Join(root, name), Within: root})
		}
	}
	return skill.Load(folders)
}

// Commands returns the slash commands that can be known without a session.
func (s *Site) Commands() []session.Command {
	return append(s.commandsWith(s.Plugins(func(string) {})), s.serverCommands()...)
}

func (s *Site) commandsWith(plugins []*plugin.Plugin) []session.Command {
	skills, _ := s.Skills()
	return append(collect(plugins, pluginCommands), skill.Commands(skills)...)
}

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

// extend reads what the user and the project add. It is read once, so that the session cannot change its own guards.
func (a *assembly) extend() error {
	var warnings []string
	a.home = a.Site
	a.skills, warnings = a.Skills()
	a.warn(warnings...)
	users, skipped, err := a.readHooks(a.Folders.Hooks(), a.Folders.Home, "settings.json")
	projects, skippedToo, projectErr := a.projectHooks()
	if a.scripts = users; a.trusts("the project's hooks", claimsOf(projects)) {
		a.scripts, skipped = append(a.scripts, projects...), append(skipped, skippedToo...)
	}
	bundled, bundleErr := a.bundleHooks()
	if a.scripts = append(a.scripts, bundled...); len(skipped) > 0 {
		a.warn("Tenon has no such hooks, so these of Claude Code's do not run: " + strings.Join(skipped, ", "))
	}
	if err = errors.Join(err, projectErr, bundleErr); err != nil {
		return fmt.Errorf("%w; mend it or, if it is Claude Code's, pass --no-claude-hooks", err)
	}
	return nil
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
	a.hooks = &hook.Set{Record: a.log.Append, Resumed: a.past.setup.Dir != "", Dir: a.Workspace.Dir, Home: a.Folders.Home, Handlers: func() []hook.Handler {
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

// commands returns the session's slash commands.
func (a *assembly) commands() []session.Command {
	a.reloadPlugins()
	return a.commandsWith(a.plugins.Current())
}

func (a *assembly) skillIndex() string {
	if loader, _ := skill.Tool(a.skills); a.lacks(loader) {
		return ""
	}
	return skill.Index(a.skills)
}

func (a *assembly) screen(ctx context.Context, p event.Prompt) error {
	a.reloadPlugins()
	return a.hooks.Screen(ctx, p)
}
