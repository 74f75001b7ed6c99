package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"tenon/internal/config"
	"tenon/model"
	"tenon/model/openai"
	"tenon/model/wire"
)

// A target is the chosen server, and what has been learned of it so far.
type target struct {
	config.Host // with the flags and the preset's values worked in
	name        string
	preset      preset
	url         *url.URL
	key         string
	why         string

	listed            bool
	models            []served
	noImages, noTools bool
	warnings          []string
}

func (c connector) newTarget(name string, p preset, host config.Host, why string) (*target, error) {
	u, err := parseBaseURL(host.BaseURL, p)
	if err != nil {
		return nil, err
	}
	host.Model = cmp.Or(c.Model, host.Model)
	if c.API != "" && c.API != apiAuto {
		host.API = c.API
	}
	return &target{Host: host, name: name, preset: p, url: u, why: why}, nil
}

func (t *target) loopback() bool { return wire.Loopback(t.url.Hostname()) }

// local reports whether the user runs the server, here or nearby.
func (t *target) local() bool { return t.preset.selfHosted() || nearby(t.url.Hostname()) }

func (t *target) api() string {
	switch {
	case t.API != "" && t.API != apiAuto:
		return t.API
	case t.preset.api != "":
		return t.preset.api
	case strings.HasSuffix("."+t.url.Hostname(), ".api.openai.com"):
		return apiResponses
	case t.preset.name == "openai" && !t.loopback() && openai.Generation(t.Model) >= 5:
		return apiResponses // through a gateway too, as Chat Completions refuses tools with reasoning
	}
	return apiChat
}

func (t *target) title() string { return cmp.Or(t.name, t.preset.name, t.url.Host) }

func (t *target) warn(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

func (t *target) endpoint() model.Endpoint {
	concurrent := int(t.MaxConcurrent)
	if concurrent == 0 && t.loopback() {
		concurrent = 1
	}
	return model.Endpoint{
		Host:             t.title(),
		BaseURL:          apiBase(t.url, t.api()),
		Dialect:          t.preset.name,
		Local:            t.local(),
		Key:              t.key,
		KeyName:          t.KeyEnv,
		Model:            t.Model,
		Window:           int(t.ContextWindow),
		NoImages:         t.noImages,
		NoTools:          t.noTools,
		NativeCalls:      familyWindow(t.Model) > 0 && !t.local(),
		MaxConcurrent:    concurrent,
		FirstByteTimeout: t.FirstByteTimeout,
		IdleTimeout:      t.IdleTimeout,
	}
}
