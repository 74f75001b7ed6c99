package provider

import (
	"cmp"
	"context"
	"fmt"

	"tenon/internal/clip"
	"tenon/internal/config"
)

// An Offer is a way to a model that is at hand.
type Offer struct {
	Label string
	// Key and Value are the setting that chooses it.
	Key, Value string
}

// Offers returns the local servers that answer, and the services whose keys are set.
func Offers(ctx context.Context, s config.Settings, getenv func(string) string) (offers []Offer) {
	c := connector{Settings: s, getenv: getenv, presets: presets()}
	running, _, _ := c.probe(ctx) // a mistake in the settings shows when they are used
	for _, t := range running {
		offer := Offer{fmt.Sprintf("%s at %s, with %s", cmp.Or(t.preset.name, "a server"), t.url.Host, clip.Count(len(t.models), "model")), "base_url", shown(t.BaseURL)}
		if t.name != "" {
			offer.Key, offer.Value = "provider", t.name
		}
		offers = append(offers, offer)
	}
	for _, p := range c.presets {
		if variable := keySource(p.keyEnv, getenv); variable != "" && !p.selfHosted() {
			offers = append(offers, Offer{p.name + ", with the key in " + variable, "provider", p.name})
		}
	}
	return offers
}

// Names returns the presets' names: those of services, or those of servers that users run.
func Names(services bool) (names []string) {
	for _, p := range presets() {
		if p.selfHosted() != services {
			names = append(names, p.name)
		}
	}
	return names
}

// Models lists the models of the server that the settings choose.
func Models(ctx context.Context, s config.Settings, getenv func(string) string) (ids []string, err error) {
	t, err := connector{Settings: s, getenv: getenv, presets: presets()}.choose(ctx)
	if err == nil {
		err = t.list(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, m := range t.models {
		ids = append(ids, m.id)
	}
	return ids, nil
}
