package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"tenon/internal/config"
	"tenon/internal/keystore"
	"tenon/internal/provider"
	"tenon/internal/textfile"
	"tenon/internal/tools/web"
	"tenon/model"
)

// Keys returns the user's stored keys.
func (s *Site) Keys() (keystore.Store, error) { return keystore.Open(s.Folders.Keys(), s.Getenv) }

// KeyedEnv returns a getenv in which stored keys stand in for variables that are not set.
func (s *Site) KeyedEnv() (func(string) string, error) {
	a := newAssembly()
	a.Site = s
	err := a.openKeys()
	return func(name string) string {
		value, _ := a.keyenv(name) // it is then missing, which is reported where it is needed
		return value
	}, err
}

// learnKeys makes secrets of the keys in the environment.
func (a *assembly) learnKeys() {
	a.secrets.AddVariables(a.Env)
	for _, variable := range a.keyVariables() {
		key := a.Getenv(variable)
		if name, ok := strings.CutSuffix(variable, "_FILE"); ok && key != "" {
			variable, key = name, readKeyFile(key)
		}
		a.secrets.AddKey(variable, strings.TrimSpace(key))
	}
}

// connect chooses the model.
func (a *assembly) connect(ctx context.Context) (err error) {
	a.learnKeys()
	if err := a.openKeys(); err != nil {
		return err
	}
	if a.Connection == nil {
		if a.Connection, err = a.dial(ctx, a.Settings); err != nil {
			return err
		}
	}
	a.main, a.searchKey = a.Connection, strings.TrimSpace(cmp.Or(a.Getenv(web.TavilyKey), readKeyFile(a.Getenv(web.TavilyKey+"_FILE"))))
	a.warn(a.Connection.Warnings...)
	if a.past.lostSetup() {
		if a.Settings.Provider == "" && a.Settings.BaseURL == "" && !a.Connection.Loopback {
			return errors.New("the record of this session's model is damaged; name one with --provider or --base-url")
		}
		a.warn("the record of this session's settings is damaged, so only the present ones apply; pass --verify again if it had one")
	}
	return errors.Join(a.checkCostLimit(), a.reachReviewers(ctx))
}

// keyVariables returns the variables that hold keys, or name files that do.
func (s *Site) keyVariables() []string {
	names := provider.KeyVariables(s.Settings)
	for _, name := range append([]string{web.TavilyKey}, fleetKeys...) {
		names = append(names, name, name+"_FILE")
	}
	return names
}

func (a *assembly) dial(ctx context.Context, s config.Settings) (*provider.Connection, error) {
	var failure error
	c, err := provider.Connect(ctx, s, func(name string) string {
		value, err := a.keyenv(name)
		failure = cmp.Or(failure, err)
		return value
	})
	// Without the key that it was meant to have, Connect may have chosen another host.
	return c, errors.Join(failure, err)
}

// readKeyFile leaves a pipe alone, as that can be read only once.
func readKeyFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := textfile.ReadFile(path)
	key, _ := textfile.Decode(data)
	return key
}

// openKeys lets stored keys stand in for variables that are not set. The keyring is asked
// only for a key that is wanted.
func (a *assembly) openKeys() error {
	keys, err := a.Keys()
	if err != nil {
		return err
	}
	stored, err := keys.List()
	fetch := map[string]func() (string, error){}
	for variable := range stored {
		fetch[variable] = sync.OnceValues(func() (string, error) {
			key, err := keys.Get(variable)
			if err != nil {
				return "", fmt.Errorf("cannot get the stored %s: %w; set that variable, or TENON_KEYSTORE=none", variable, err)
			}
			a.secrets.AddKey(variable, key)
			return key, nil
		})
	}
	a.keyenv = func(name string) (string, error) {
		if get, ok := fetch[name]; ok && a.Getenv(name)+a.Getenv(name+"_FILE") == "" {
			return get()
		}
		return a.Getenv(name), nil
	}
	return err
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
