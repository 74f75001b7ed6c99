package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"tenon/internal/keystore"
	"tenon/internal/provider"
	"tenon/internal/textfile"
	"tenon/model"
)

// Keys returns the user's stored keys.
func (s *Site) Keys() (keystore.Store, error) { return keystore.Open(s.Folders.Keys(), s.Getenv) }

// connect chooses the model, and learns the keys that must stay secret.
func (a *assembly) connect(ctx context.Context) error {
	a.secrets.AddVariables(a.Env)
	for _, variable := range provider.KeyVariables(a.Settings) {
		key := a.Getenv(variable)
		if name, ok := strings.CutSuffix(variable, "_FILE"); ok && key != "" {
			variable, key = name, readKeyFile(key)
		}
		a.secrets.AddKey(variable, strings.TrimSpace(key))
	}
	if a.Connection == nil {
		getenv, failure, err := a.withStoredKeys()
		if err != nil {
			return err
		}
		a.Connection, err = provider.Connect(ctx, a.Settings, getenv)
		// Without the key that it was meant to have, Connect may have chosen another host.
		if err = errors.Join(*failure, err); err != nil {
			return err
		}
	}
	a.warn(a.Connection.Warnings...)
	if a.past.lostSetup() {
		if a.Settings.Provider == "" && a.Settings.BaseURL == "" && !a.Connection.Loopback {
			return errors.New("the record of this session's model is damaged; name one with --provider or --base-url")
		}
		a.warn("the record of this session's settings is damaged, so only the present ones apply; pass --verify again if it had one")
	}
	return a.checkCostLimit()
}

// readKeyFile leaves a pipe alone, as that can be read only once.
func readKeyFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	key, _ := textfile.Decode(data)
	return key
}

// withStoredKeys returns a getenv in which stored keys stand in for variables that are
// not set. It asks the keyring only for a key that is wanted, and notes any failure.
func (a *assembly) withStoredKeys() (getenv func(string) string, failure *error, err error) {
	keys, err := a.Keys()
	if err != nil {
		return nil, nil, err
	}
	stored, err := keys.List()
	failure = new(error)
	fetch := map[string]func() string{}
	for variable := range stored {
		fetch[variable] = sync.OnceValue(func() string {
			key, err := keys.Get(variable)
			if err != nil {
				*failure = fmt.Errorf("cannot get the stored %s: %w; set that variable, or TENON_KEYSTORE=none", variable, err)
			}
			a.secrets.AddKey(variable, key)
			return key
		})
	}
	return func(name string) string {
		if get, ok := fetch[name]; ok && a.Getenv(name)+a.Getenv(name+"_FILE") == "" {
			return get()
		}
		return a.Getenv(name)
	}, failure, err
}

// checkCostLimit keeps a cost limit from having no effect unnoticed.
func (a *assembly) checkCostLimit() error {
	if a.Settings.MaxCost == 0 {
		return nil
	}
	remedy := fmt.Sprintf("set its input_price and output_price under models in %s", a.Folders.UserFile())
	price, known := a.Connection.Price()
	if !known {
		return fmt.Errorf("--max-cost needs the price of %s: %s", a.Connection.ModelID, remedy)
	}
	if price.Cost(model.Usage{Input: 1, Output: 1}) == 0 {
		a.warn(fmt.Sprintf("--max-cost has no effect, as %s counts as free; if it is not, %s", a.Connection.ModelID, remedy))
	}
	return nil
}
