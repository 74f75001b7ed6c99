package app

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"tenon/event"
	"tenon/internal/clip"
	"tenon/internal/extend/plugin"
	"tenon/internal/session"
	"tenon/internal/tools/files"
	"tenon/model"
	"tenon/tool"
)

func (s *Site) projectPlugins() []plugin.Source {
	return plugin.Sources(filepath.Join(s.Workspace.Root, ".tenon", "plugins"), true)
}

func (s *Site) pluginClaims() (claims []string, err error) {
	for _, source := range s.projectPlugins() {
		claims = append(claims, source.Claim())
	}
	return claims, nil
}

// shelf is empty until it is reloaded. host may be nil.
func (s *Site) shelf(host plugin.Host, warn func(string)) *plugin.Shelf {
	return &plugin.Shelf{
		Host: host, Warn: warn,
		Sources: func() []plugin.Source {
			return slices.Concat(plugin.Sources(s.Folders.Plugins(), false), s.projectPlugins(), s.bundlePlugins(), s.plugins)
		},
		Trusts: func(source plugin.Source) bool { return s.trusted([]string{source.Claim()}) },
	}
}

// Plugins loads the plugins for use outside a session.
func (s *Site) Plugins(warn func(string)) []*plugin.Plugin {
	shelf := s.shelf(nil, warn)
	shelf.Reload()
	return shelf.Current()
}

// startPlugins gives each session its own, from the user's own files and not from a worktree's.
func (a *assembly) startPlugins() {
	if a.home == nil { // as in a replay, which runs no extension
		a.plugins = &plugin.Shelf{Sources: func() []plugin.Source { return nil }}
		return
	}
	a.plugins = a.home.shelf(pluginHost{a.core}, func(message string) {
		_ = a.log.Append(event.Warning{Message: message}) // if this fails, so does the next event
	})
	if a.parent != nil { // which has the last good version of a guard whose file is broken
		a.plugins.Sources, a.plugins.Warn = a.parent.plugins.Running, func(string) {}
	}
	a.plugins.Reload()
}

// reloadPlugins is called before each message and command.
func (a *assembly) reloadPlugins() {
	if a.parent == nil && a.plugins.Reload() {
		a.changing.Lock()
		defer a.changing.Unlock()
		next := a.now().next()
		mode := next.policy.Mode
		next.policy, _ = next.Policy() // its rules have been read before
		next.policy.Mode = mode
		next.fit()
	}
}

// collect gathers something from all plugins.
func collect[T any](plugins []*plugin.Plugin, of func(*plugin.Plugin) []T) (all []T) {
	for _, p := range plugins {
		all = append(all, of(p)...)
	}
	return all
}

func pluginCommands(p *plugin.Plugin) []session.Command { return p.Commands }

// ownTools returns those of the options and of plugins, but for any whose name is taken.
func (a *assembly) ownTools(common []tool.Tool, rare []session.Rare) (own []tool.Tool) {
	taken := []string{"use"}
	for _, t := range common {
		taken = append(taken, t.Spec().Name)
	}
	for _, t := range rare {
		taken = append(taken, t.Spec().Name)
	}
	fromPlugins := slices.DeleteFunc(collect(a.plugins.Current(), func(p *plugin.Plugin) []tool.Tool { return p.Tools }), a.lacks)
	for _, t := range append(slices.Clone(a.Tools), fromPlugins...) {
		if name := t.Spec().Name; slices.Contains(taken, name) {
			_ = a.log.Append(event.Warning{Message: "there is a tool " + name + " already; give yours another name"})
		} else if !leftOut(a.child.Tools, t) {
			own, taken = append(own, t), append(taken, name)
		}
	}
	return own
}

type pluginHost struct{ *core }

func (h pluginHost) Record(body event.Body) error { return h.log.Append(body) }

func (h pluginHost) Page(text string) string {
	return clip.Output([]byte(text), h.now().pageBytes(), false)
}

func (h pluginHost) Turn() plugin.Turn {
	t := plugin.LastTurn(h.log.Events())
	for _, c := range h.evidence.Changes() {
		t.Changed = append(t.Changed, h.now().Workspace.Name(c.Path))
	}
	return t
}

func (h pluginHost) Call(ctx context.Context, by, name string, args map[string]any) event.Output {
	a := h.now()
	encoded, _ := json.Marshal(args) // they have come from JSON
	return a.toolbox.CallFor(ctx, by, model.Part{Name: name, Args: string(encoded)}, files.ForPrograms(a.fileOptions())...)
}
