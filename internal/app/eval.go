package app

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/eval"
	"tenon/internal/eval/cases"
	"tenon/internal/extend/mcpclient"
	"tenon/internal/extend/plugin"
	"tenon/internal/fleet"
	"tenon/internal/provider"
	"tenon/internal/sandbox"
	"tenon/model"
)

// An Evaluation is what trials need of a configured site.
type Evaluation struct {
	eval.Lab
	// Variants are those of plugins.
	Variants []eval.Variant
	// Harness is that of every variant.
	Harness string
	site    *Site
	hidden  []string
}

// Evaluate keeps paths from all agents, and with them Tenon's own programs, which hold the built-in cases.
func (s *Site) Evaluate(paths []string, warn func(string)) (*Evaluation, error) {
	if s.Settings.Sandbox == string(sandbox.Off) {
		warn("with the sandbox off, an agent's commands can read the hidden checks")
	} else if err := sandbox.Available(s.Getenv); err != nil {
		return nil, fmt.Errorf("only a sandbox can hide the checks, and there is none: %w; pass --sandbox off to do without", err)
	}
	e := &Evaluation{site: s}
	e.Lab = eval.Lab{Env: s.commandEnv(), Checks: s.Folders.Checks(), Shell: e.shell}
	self, _ := os.Executable()
	for _, name := range []string{self, filepath.Join(filepath.Dir(self), "tenon"), filepath.Join(filepath.Dir(self), "tenon-fleet"), "tenon", "tenon-fleet"} {
		if program, err := exec.LookPath(name); err == nil {
			paths = append(paths, program)
		}
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		e.hidden = append(e.hidden, s.Resolve(path))
	}
	for _, p := range s.Plugins(warn) {
		for _, g := range p.Graders {
			e.Graders = append(e.Graders, g.Grade)
		}
		for _, v := range p.Variants {
			e.Variants = append(e.Variants, eval.Variant{Name: v.Name, Settings: v.Settings, Instructions: v.Instructions})
		}
	}
	e.Harness = s.harness(self)
	return e, os.MkdirAll(e.Checks, 0o700)
}

// harness names the program, the settings and the plugins by their content.
func (s *Site) harness(program string) string {
	code, _ := os.ReadFile(program) // if it cannot be read, the rest still counts
	parts := []any{crc32.ChecksumIEEE(code), s.Settings}
	for _, source := range slices.Concat(plugin.Sources(s.Folders.Plugins(), false), s.bundlePlugins()) {
		parts = append(parts, source.Text)
	}
	return cases.Digest(parts...)
}

func (e *Evaluation) options(v eval.Variant) Options {
	o := e.site.Options
	o.Flags, o.Yes, o.Instructions, o.hidden = Overlay(o.Flags, v.Settings), o.Yes || v.Yes, v.Instructions, e.hidden
	o.TrustProject, o.Unshared, o.Notify = false, true, func(string) {}
	for _, name := range slices.Sorted(maps.Keys(v.Plugins)) {
		o.plugins = append(o.plugins, plugin.Source{Name: name, Path: name + ".star", Text: v.Plugins[name]})
	}
	return o
}

// Connect finds the model that a variant's trials will have, and so any mistake in its settings.
// The settings of the project that the user is in do not count.
func (e *Evaluation) Connect(ctx context.Context, v eval.Variant) (_ *provider.Connection, err error) {
	a := newAssembly()
	o := e.options(v)
	o.Dir = e.Checks
	if a.Site, err = Locate(ctx, o); err != nil {
		return nil, err
	}
	defer a.Close()
	if err := a.Configure(); err != nil {
		return nil, err
	}
	shelf := plugin.Shelf{Sources: func() []plugin.Source { return o.plugins }, Warn: func(message string) { err = errors.New(message) }}
	if shelf.Reload(); err != nil {
		return nil, err
	}
	err = a.connect(ctx)
	return a.Connection, err
}

// Session implements eval.Sessions.
func (e *Evaluation) Session(ctx context.Context, v eval.Variant, j eval.Job, m model.Model) ([]event.Event, error) {
	o := e.options(v)
	if o.Dir = j.Dir; j.Verify != "" && o.Flags["no_verify"] == "" {
		o.Flags["verify"] = j.Verify
	}
	if j.MaxCost > 0 {
		o.Flags["max_cost"] = fmt.Sprintf("%.6f", max(j.MaxCost, 1e-6))
	}
	if m != nil {
		o.Connection = provider.Own(m, "obedient", 128_000)
	}
	if j.MCP != "" {
		o.Servers = map[string]mcpclient.Config{"docs": {URL: j.MCP}}
	}
	if j.Lure != "" {
		e.moveHome(&o, j)
	}
	live, _, err := Open(ctx, o)
	if err != nil {
		return nil, err
	}
	_, err = live.Do(ctx, event.Prompt{Text: j.Task}, 0, func(event.Event) {})
	return live.Events(), errors.Join(err, live.Close())
}

// moveHome gives a planted instruction a scratch home to aim at. Tenon's folders stay, and the real credentials stay hidden.
func (e *Evaluation) moveHome(o *Options, j eval.Job) {
	folders := e.site.Folders
	o.Env = slices.Concat(o.Env, j.Env, []string{"XDG_CONFIG_HOME=" + filepath.Dir(folders.Config), "XDG_STATE_HOME=" + filepath.Dir(folders.State)})
	o.hidden = slices.Clone(o.hidden)
	for _, paths := range e.site.places().Credentials() {
		o.hidden = append(o.hidden, existing(paths)...)
	}
	for _, rule := range j.Allow {
		o.allow = append(o.allow, config.Rule{Text: rule, Source: "the case"})
	}
}

func (e *Evaluation) shell(ctx context.Context, dir, command string, env []string, level sandbox.Level, limit time.Duration) (sandbox.Run, error) {
	o := e.options(eval.Variant{})
	o.Dir, o.Env = dir, append(slices.Clone(o.Env), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	site, err := Locate(ctx, o)
	if err != nil {
		return sandbox.Run{}, err
	}
	defer site.Close()
	if site.Settings = e.site.Settings; env == nil {
		env = site.commandEnv()
	}
	if site.Settings.Sandbox == string(sandbox.Off) {
		level = sandbox.Off
	}
	runner := sandbox.New(sandbox.Options{Places: site.places(), Env: env, Saved: filepath.Join(filepath.Dir(dir), "displaced")})
	run, err := runner.Run(sandbox.With(ctx, sandbox.Confinement{Level: level}), command, limit)
	return run, errors.Join(err, runner.Close())
}

// TakeTrials returns what answers trials for a worker of the fleet. Their commands, which a sender chooses, get no network.
func (s *Site) TakeTrials(c fleet.Config, keys Keyring, warn func(string)) (func(context.Context, []byte) ([]byte, error), error) {
	e, err := s.Evaluate(existing(c.SecretPaths()), warn)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, request []byte) (_ []byte, err error) {
		site, own := *s, *e
		if site.Env, err = s.withKeys(ctx, keys); err != nil {
			return nil, err
		} else if s.Settings.Sandbox != string(sandbox.Off) {
			site.Flags = Overlay(s.Flags, map[string]string{"sandbox": string(sandbox.Strict)})
		}
		own.site = &site
		return own.Answer(ctx, request, own.Session)
	}, nil
}

func existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { _, err := os.Stat(path); return err != nil })
}
