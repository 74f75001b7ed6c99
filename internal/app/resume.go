package app

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"tenon/event"
	"tenon/internal/config"
	"tenon/internal/policy"
	"tenon/internal/provider"
)

// past folds a resumed journal into what the new process carries on from.
type past struct {
	setup  event.Setup
	branch event.Branch
	offer  *event.Offer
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
	case event.Offer:
		p.offer = &b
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
	maps.DeleteFunc(earlier, func(key, _ string) bool {
		return !slices.Contains(modelKeys, key) && (p.finished || !slices.Contains(proofKeys, key))
	})
	given := Given(now)
	flags := Overlay(earlier, given)
	maps.DeleteFunc(flags, func(key, _ string) bool { // a variable speaks for itself
		_, isGiven := given[key]
		_, isFlag := now.Flags[key]
		return isGiven && !isFlag
	})
	return flags
}

// Record changes the settings of a session that is not live, by a setup event like its last. The
// worker that is woken for it takes them up, and tells the model of new terms.
func (s *Site) Record(id string, settings map[string]string) error {
	log, _, err := s.Sessions().Open(id)
	if err != nil {
		return err
	}
	var p past
	for _, e := range log.Events() {
		p.apply(e.Body)
	}
	p.setup.Settings = Overlay(p.setup.Settings, settings)
	if _, ok := settings["mode"]; ok {
		p.setup.Mode = cmp.Or(s.Settings.Mode, string(policy.Default))
	}
	log.Redact = s.Redactor().RedactEvent
	return errors.Join(log.Append(p.setup), log.Close())
}

// Given returns the settings that flags and variables give.
func Given(from config.Sources) map[string]string {
	given := map[string]string{}
	maps.Copy(given, from.Flags)
	for _, key := range config.Keys() {
		// The lists of a flag and a variable add up, so neither can stand for the other.
		if value, ok := from.Value(key.Name); ok && !key.Repeats {
			given[key.Name] = value
		}
	}
	return given
}

// Overlay returns earlier settings with later ones on top, less those that the later ones outdate.
func Overlay(earlier, later map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, earlier)
	for key := range later {
		outdated := map[string][]string{
			"provider": modelKeys, "base_url": modelKeys, "model": {"context_window"}, "verify": {"no_verify"}, "no_verify": {"verify"},
		}[key]
		maps.DeleteFunc(merged, func(key, _ string) bool { return slices.Contains(outdated, key) })
	}
	maps.Copy(merged, later)
	return merged
}

// lasting returns the choices to record for the next process: those made by flag,
// by variable or by Tenon itself. Those in files are read afresh.
func (a *assembly) lasting() map[string]string {
	kept, s, c := Given(a.sources()), a.Settings, a.Connection
	if !a.Chat {
		maps.DeleteFunc(kept, func(key, _ string) bool { return !slices.Contains(modelKeys, key) && !slices.Contains(proofKeys, key) })
	}
	if s.Provider == "" && s.BaseURL == "" {
		kept["provider"], kept["base_url"] = pinned(s, c)
		maps.DeleteFunc(kept, func(key, value string) bool { return value == "" && slices.Contains(modelKeys, key) })
	} else if strings.ContainsAny(kept["base_url"], "@?") {
		kept["base_url"] = c.BaseURL // without its password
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
