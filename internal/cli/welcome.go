package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tenon/internal/app"
	"tenon/internal/clip"
	"tenon/internal/config"
	"tenon/internal/provider"
)

// welcome has the user choose a model's host, if they never have.
func welcome(ctx context.Context, site *app.Site, sys System) error {
	if err := site.Configure(); err != nil || site.Settings.Provider+site.Settings.BaseURL+site.Settings.Model != "" || !isTerminal(sys.Stdin) {
		return err
	}
	getenv, err := site.KeyedEnv()
	if err != nil {
		return err
	}
	offers := provider.Offers(ctx, site.Settings, getenv)
	found := len(offers)
	for _, name := range provider.Names(true) {
		if !slices.ContainsFunc(offers, func(o provider.Offer) bool { return o.Value == name }) {
			offers = append(offers, provider.Offer{Label: name + ", with a key that you enter", Key: "provider", Value: name})
		}
	}
	offers = append(offers, provider.Offer{Label: "another server, by its address", Key: "base_url"})
	var labels []string
	for _, offer := range offers {
		labels = append(labels, offer.Label)
	}
	chosen, err := choose(ctx, sys, "Welcome to Tenon. Where is the model that it should use?", labels)
	if err != nil || chosen < 0 {
		return cmp.Or(err, errors.New("no model was chosen; pass --provider or --base-url, or start tenon again"))
	}
	offer, out := offers[chosen], report{System: sys}
	if offer.Value == "" {
		offer.Value, err = readLine(ctx, sys, "Address, such as http://localhost:8080: ")
	} else if chosen >= found {
		err = askForKey(ctx, site, offer.Value, out)
	}
	if err == nil {
		err = config.Set(site.Folders.UserFile(), offer.Key, offer.Value)
	}
	if err != nil {
		return err
	}
	// The full screen is about to cover this.
	_, err = readLine(ctx, sys, fmt.Sprintf("Saved %s in %s. Press Enter to start.", offer.Key, site.Folders.UserFile()))
	return err
}

func askForKey(ctx context.Context, site *app.Site, name string, out report) error {
	keys, err := site.Keys()
	if err != nil {
		return err
	}
	variable, err := provider.KeyVariable(site.Settings, name)
	if err != nil {
		return err
	}
	keys, err = keys.Prepare(variable, func(question string) bool {
		line, _ := readLine(ctx, out.System, clip.Printable(question)+" [y/N] ") // no answer is a no
		return isYes(line)
	})
	if err != nil {
		return err
	}
	return setKey(ctx, keys, variable, out)
}
