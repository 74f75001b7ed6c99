package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/config"
	"tenon/internal/consent"
	"tenon/internal/places"
	"tenon/internal/policy"
	"tenon/internal/sandbox"
	"tenon/internal/workspace"
)

// A Site is a working folder and all that the user has set up for it. Commands
// that run no model need no more than this.
type Site struct {
	Options
	Folders   config.Folders
	Workspace *workspace.Workspace
	Consent   consent.Store
	// Settings are empty until Configure.
	Settings config.Settings
	Warnings []string

	// origins are the user's own folders, if the workspace is a worktree.
	origins []string
}

// Locate finds the site of o.Dir. The caller must close it.
func Locate(ctx context.Context, o Options) (s *Site, err error) {
	s = &Site{Options: o}
	if s.Folders, err = config.FindFolders(o.Getenv); err != nil {
		return nil, err
	}
	dir, err := resolveFolder(o.Dir)
	if err != nil {
		return nil, err
	}
	s.Workspace = workspace.Open(ctx, dir, s.commandEnv())
	s.Consent = consent.Open(s.Folders.Consent(), s.Workspace.Project())
	return s, nil
}

// Close removes the site's temporary files.
func (s *Site) Close() error { return s.Workspace.Close() }

func resolveFolder(dir string) (string, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return "", fmt.Errorf("%q is not a folder; name one with --cwd", dir)
	}
	return resolved, nil
}

// ProjectFile returns the path of the project's settings.
func (s *Site) ProjectFile() string { return config.ProjectFile(s.Workspace.Root) }

// ProjectAgents returns the folder of the project's subagents.
func (s *Site) ProjectAgents() string { return filepath.Join(filepath.Dir(s.ProjectFile()), "agents") }

func (s *Site) sources() config.Sources {
	return config.Sources{Flags: s.Flags, Getenv: s.Getenv, UserFile: s.Folders.UserFile(), ProjectFile: s.ProjectFile()}
}

// Configure reads the settings.
func (s *Site) Configure() error {
	_, err := s.Consent.Read()
	if err != nil {
		return err
	}
	sources := s.sources()
	sources.Trusts, sources.Rules = s.trusted, s.bundleRules()
	var warning string
	s.Settings, warning, err = config.Load(sources)
	if s.Settings.Allow = append(s.Settings.Allow, s.allow...); s.profile != nil {
		s.fence() // and no trust would change that
	} else {
		s.warn(warning)
	}
	return err
}

func (s *Site) warn(messages ...string) {
	s.Warnings = append(s.Warnings, slices.DeleteFunc(slices.Clone(messages), func(m string) bool { return m == "" })...)
}

func (s *Site) commandEnv() []string {
	return sandbox.CleanEnv(s.Env, s.keyVariables())
}

// Mode returns the mode that is set, or else the usual one.
func (s *Site) Mode() policy.Mode {
	if s.Chat {
		return cmp.Or(policy.Mode(s.Settings.Mode), policy.Default)
	}
	return cmp.Or(policy.Mode(s.Settings.Mode), policy.AcceptEdits)
}

// Policy returns the policy that a new session would have.
func (s *Site) Policy() (*policy.Policy, error) {
	p, err := rulesOf(s.Settings)
	p.Mode, p.Yes, p.Places, p.Repo = s.Mode(), s.Yes, s.places(), s.Workspace
	p.Approved = func() []policy.Rule { return s.Approved("") }
	return p, err
}

// rulesOf returns a policy that has only the rules. One that cannot be read is an error,
// since leaving it out could allow what it denies.
func rulesOf(s config.Settings) (*policy.Policy, error) {
	var errs []error
	parse := func(written []config.Rule) (rules []policy.Rule) {
		for _, w := range written {
			rule, err := policy.ParseRule(w.Text)
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", w.Source, err))
			}
			rule.ID, rule.Reason, rule.Source = w.ID, w.Reason, w.Source
			rules = append(rules, rule)
		}
		return rules
	}
	for _, glob := range s.Protect {
		errs = append(errs, policy.CheckProtect(glob))
	}
	p := &policy.Policy{Protect: s.Protect, Allow: parse(s.Allow), Ask: parse(s.Ask), Deny: parse(s.Deny)}
	return p, errors.Join(errs...)
}

// Approved returns the approvals that hold in a session. They are read afresh for each call, so that a revocation holds at once. What
// cannot be read approves nothing.
func (s *Site) Approved(session string) (rules []policy.Rule) {
	if s.profile != nil {
		return nil
	}
	given, _ := s.Consent.Read()
	for _, approval := range given.Approvals {
		if rule, err := policy.ParseRule(approval.Rule); err == nil && (approval.Session == "" || approval.Session == session) {
			rule.Source = "approval " + approval.ID
			rules = append(rules, rule)
		}
	}
	return rules
}

func (s *Site) places() places.Map {
	w := s.Workspace
	m := places.Map{Root: w.Root, Dir: w.Dir, Home: s.Resolve(s.Folders.Home), GitDirs: w.GitDirs(), ReadOnly: s.origins, Getenv: s.Getenv}
	own := []string{s.Folders.Config, s.Folders.State}
	if slices.ContainsFunc(own, func(folder string) bool { return workspace.Within(s.Resolve(folder), w.Root) }) {
		own = s.Folders.Contents() // TENON_HOME holds the project too
	}
	own = append(slices.Concat(own, s.hidden), s.Folders.UserFile()) // which may be a link to elsewhere
	for _, variable := range s.keyVariables() {
		if file := s.Getenv(variable); file != "" && strings.HasSuffix(variable, "_FILE") {
			own = append(own, file)
		}
	}
	for _, path := range own {
		if path = s.Resolve(path); !slices.ContainsFunc(m.Own, func(folder string) bool { return workspace.Within(folder, path) }) {
			m.Own = append(m.Own, path)
		}
	}
	return m
}

// Resolve returns a path as an absolute one with no links.
func (s *Site) Resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil && path != "" {
		if resolved, err := workspace.Resolve(abs, abs); err == nil {
			return resolved
		}
	}
	return path
}
