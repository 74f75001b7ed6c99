package app

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"tenon/internal/extend/plugin"
	"tenon/internal/extend/skill"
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
