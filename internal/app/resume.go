package app

import (
	"maps"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/provider"
)

// past folds a resumed journal into what the new process carries on from.
type past struct {
	setup  event.Setup
	branch event.Branch
	// finished says whether the last turn did its task.
	finished bool
	prompted bool
}

// lostSetup reports whether the session did work under a setup that is no longer known.
func (p *past) lostSetup() bool { return p.prompted && p.setup.Dir == "" }

func (p *past) apply(body event.Body) {
	switch b := body.(type) {
	case event.Setup:
		p.setup = b
	case event.Branch:
		p.branch = b
	case event.Prompt:
		p.finished, p.prompted = false, true
	case event.Result:
		p.finished = b.Finished
	}
}

// The settings that outlast a process. The first keep a local session from going
// to a service whose key happens to be set; the others keep an unfinished task
// from ending unchecked.
var (
	modelKeys = []string{"provider", "base_url", "api", "model", "context_window", "effort"}
	proofKeys = []string{"verify", "no_verify", "verify_timeout", "check", "protect", "review"}
)

// inherit returns the flags, with the session's earlier choices where none is given now.
func (p *past) inherit(now config.Sources) map[string]string {
	earlier := maps.Clone(p.setup.Settings)
	forget := func(keys ...string) {
		for _, key := range keys {
			delete(earlier, key)
		}
	}
	if now.Given("provider") || now.Given("base_url") {
		forget(modelKeys...)
	} else if now.Given("model") {
		forget("context_window")
	}
	if p.finished {
		forget(proofKeys...)
	} else if now.Given("verify") || now.Given("no_verify") {
		forget("verify", "no_verify")
	}
	flags := map[string]string{}
	maps.Copy(flags, now.Flags)
	for key, value := range earlier {
		if !now.Given(key) {
			flags[key] = value
		}
	}
	return flags
}

// lasting returns the choices to record for the next process: those made by flag,
// by variable or by Tenon itself. Those in files are read afresh.
func lasting(from config.Sources, s config.Settings, c *provider.Connection) map[string]string {
	kept := map[string]string{}
	for _, key := range slices.Concat(modelKeys, proofKeys) {
		if value, ok := from.Value(key); ok {
			kept[key] = value
		}
	}
	if name, address := pinned(s, c); s.Provider == "" && s.BaseURL == "" {
		kept["provider"], kept["base_url"] = name, address
		maps.DeleteFunc(kept, func(key, value string) bool { return value == "" && slices.Contains(modelKeys, key) })
	} else if kept["base_url"] != "" {
		kept["base_url"] = c.BaseURL // without any password
	}
	if kept["provider"] != "" || kept["base_url"] != "" {
		kept["model"] = c.ModelID
	}
	return kept
}

// pinned returns the settings that lead to c's host again, also if Tenon chose that itself.
func pinned(s config.Settings, c *provider.Connection) (name, address string) {
	if s.Provider != "" || s.BaseURL != "" {
		return s.Provider, s.BaseURL
	}
	if isAddress := strings.Contains(c.Host, ":"); !isAddress {
		name = c.Host
	}
	if c.Loopback {
		address = c.BaseURL
	}
	return name, address
}
