package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"tenon/internal/config"
)

// probeTimeout bounds the look for a local server.
const probeTimeout = 2 * time.Second

// choose picks the server.
func (c connector) choose(ctx context.Context) (*target, error) {
	switch {
	case c.Provider != "":
		return c.named(c.Provider, "provider is set")
	case c.BaseURL != "":
		return c.atBaseURL()
	case c.API == apiOllama:
		return c.named("ollama", "api is ollama")
	}
	names := []string{"openai", "anthropic"}
	if strings.Contains(c.Model, "claude") || c.API == apiMessages {
		slices.Reverse(names)
	}
	for _, name := range names {
		p, host, err := c.lookUp(name)
		if err != nil {
			return nil, err
		}
		if variable := keySource(cmp.Or(host.KeyEnv, p.keyEnv), c.getenv); variable != "" {
			return c.named(name, variable+" is set")
		}
	}
	return c.local(ctx)
}

// lookUp returns the preset and the entry under hosts that a name stands for.
func (c connector) lookUp(name string) (preset, config.Host, error) {
	host, isHost := c.Hosts[name]
	p, isPreset := findPreset(c.presets, cmp.Or(host.Preset, name))
	if !isPreset && (!isHost || host.Preset != "") {
		var names []string
		for _, p := range c.presets {
			names = append(names, p.name)
		}
		if isHost {
			return p, host, fmt.Errorf("host %s has the unknown preset %q: set it to one of %s", name, host.Preset, strings.Join(names, ", "))
		}
		names = append(names, slices.Sorted(maps.Keys(c.Hosts))...)
		return p, host, fmt.Errorf("unknown provider %q: set --provider to one of %s", name, strings.Join(names, ", "))
	}
	if isHost {
		return p, host, nil
	}
	for _, key := range slices.Sorted(maps.Keys(c.Hosts)) { // the preset in another spelling
		if other, _ := findPreset(c.presets, key); other.name == p.name && c.Hosts[key].Preset == "" {
			return p, c.Hosts[key], nil
		}
	}
	return p, host, nil
}

// named returns a preset or a named host, with its key.
func (c connector) named(name, why string) (*target, error) {
	t, err := c.keyless(name, why)
	if err != nil {
		return nil, err
	}
	if t.key, err = readKey(t.KeyEnv, c.getenv); err != nil {
		return nil, err
	}
	if t.key == "" && !t.loopback() && (t.preset.catalogue != "" || t.KeyEnv != t.preset.keyEnv) {
		return nil, fmt.Errorf("%s needs a key: set %s, or %[2]s_FILE to a file that holds it", t.name, t.KeyEnv)
	}
	return t, nil
}

func (c connector) keyless(name, why string) (*target, error) {
	p, host, err := c.lookUp(name)
	if err != nil {
		return nil, err
	}
	if _, isHost := c.Hosts[name]; !isHost {
		name = p.name
	}
	host.BaseURL = cmp.Or(c.BaseURL, host.BaseURL, c.presetURL(p))
	if host.BaseURL == "" {
		return nil, fmt.Errorf("host %s has no address: set its base_url or its preset", name)
	}
	if looksLikeKey(host.KeyEnv) && keySource(host.KeyEnv, c.getenv) == "" {
		return nil, fmt.Errorf("host %s seems to have a key as its key_env: set that to the name of a variable", name)
	}
	host.KeyEnv = cmp.Or(host.KeyEnv, p.keyEnv)
	return c.newTarget(name, p, host, why)
}

func (c connector) presetURL(p preset) string {
	if p.urlEnv == "" {
		return p.url
	}
	address := strings.TrimSpace(c.getenv(p.urlEnv))
	if p.name == "ollama" && address != "" {
		return ollamaHost(address)
	}
	return cmp.Or(address, p.url)
}

// atBaseURL returns the server that only an address is given for. It gets a
// service's key only if it is that service.
func (c connector) atBaseURL() (*target, error) {
	const why = "base_url is set"
	t, err := c.newTarget("", preset{}, config.Host{BaseURL: c.BaseURL}, why)
	if err != nil {
		return nil, err
	}
	for _, p := range c.presets {
		usual, err := url.Parse(p.url)
		switch {
		case err != nil:
		case p.name == "ollama" && t.url.Port() == usual.Port():
			t.preset = p
		case p.catalogue == "" || t.url.Host != usual.Host || t.url.Scheme != usual.Scheme:
		case p.name == "openai":
			return nil, errors.New("--base-url alone sends no key: add --provider openai")
		default:
			if _, host, _ := c.lookUp(p.name); host.BaseURL != "" && !sameHost(host.BaseURL, usual) {
				c.Hosts = nil // the entry's key is for the address that it gives
			}
			return c.named(p.name, why)
		}
	}
	return t, nil
}

// probe looks for a model server on each usual address at once. It sends no key,
// since anything may be listening there.
func (c connector) probe(ctx context.Context) (running []*target, tried []string, err error) {
	candidates, err := c.localTargets()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var wg sync.WaitGroup
	failures := make([]error, len(candidates)) // most addresses have no server
	for i, t := range candidates {
		tried = append(tried, t.url.Host)
		wg.Go(func() { failures[i] = t.list(ctx) })
	}
	wg.Wait()
	running = slices.DeleteFunc(candidates, func(t *target) bool { return !t.listed })
	if i := slices.IndexFunc(failures, isLoading); i >= 0 && len(running) == 0 {
		err = failures[i]
	}
	return running, tried, err
}

// local picks the server that has the model, or else any model.
func (c connector) local(ctx context.Context) (*target, error) {
	running, tried, err := c.probe(ctx)
	if err != nil {
		return nil, err
	}
	if len(running) == 0 {
		return nil, fmt.Errorf("no model is set up: set OPENAI_API_KEY or ANTHROPIC_API_KEY, "+
			"start a local server (none answers at %s), or pass --provider or --base-url", strings.Join(tried, ", "))
	}
	rank := func(t *target) int {
		if _, ok := t.find(c.Model); ok {
			return 2
		}
		return min(len(t.models), 1)
	}
	return slices.MaxFunc(running, func(a, b *target) int { return rank(a) - rank(b) }), nil
}

// localTargets returns one target for each address that a local server usually has.
func (c connector) localTargets() ([]*target, error) {
	var targets []*target
	for _, p := range c.presets {
		if !p.selfHosted() {
			continue
		}
		t, err := c.keyless(p.name, "")
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(targets, func(other *target) bool { return other.url.Host == t.url.Host }) {
			continue
		}
		t.why = "it is running at " + t.url.Host
		if p.name != "ollama" {
			t.name, t.preset, t.KeyEnv = "", preset{}, "" // ports are shared, so its answer must say what it is
		}
		targets = append(targets, t)
	}
	return targets, nil
}
