// Package vault reads keys from a KV version 2 store of OpenBao or Vault.
package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/openbao/openbao/api/v2"

	"tenon/internal/fleet"
)

// fresh is how long keys are used before they are read again, so that one that is rotated is soon taken up.
const fresh = time.Minute

// Keys returns a function that gives the secret's fields, by their names in capitals. token is for a login that is not Kubernetes's.
func Keys(c fleet.Vault, token func() string) func(context.Context) (map[string]string, error) {
	var mu sync.Mutex
	var keys map[string]string
	var at time.Time
	return func(ctx context.Context) (_ map[string]string, err error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(at) > fresh {
			if keys, err = read(ctx, c, token()); err != nil {
				return nil, fmt.Errorf("no keys from %s in Vault: %w", c.Path, err)
			}
			at = time.Now()
		}
		return keys, nil
	}
}

func read(ctx context.Context, c fleet.Vault, token string) (map[string]string, error) {
	client, err := connect(ctx, c, token)
	if err != nil {
		return nil, err
	}
	if c.Role != "" { // the token was made for this one read
		defer func() { _ = client.Auth().Token().RevokeSelfWithContext(ctx, "") }()
	}
	secret, err := client.KVv2(cmp.Or(c.Mount, "secret")).Get(ctx, c.Path)
	if err != nil {
		return nil, err
	} else if secret.Data == nil {
		return nil, errors.New("its latest version is deleted")
	}
	keys := map[string]string{}
	for name, value := range secret.Data {
		text, _ := value.(string)
		keys[strings.ToUpper(name)] = strings.TrimSpace(text)
	}
	return keys, nil
}

func connect(ctx context.Context, c fleet.Vault, token string) (*api.Client, error) {
	config := api.DefaultConfig()
	if config.Address = c.Address; c.CA != "" {
		config.Error = errors.Join(config.Error, config.ConfigureTLS(&api.TLSConfig{CACert: c.CA}))
	}
	client, err := api.NewClient(config)
	if err = errors.Join(err, config.Error); err != nil {
		return nil, err
	}
	if client.SetToken(token); c.Role == "" && token == "" {
		return nil, errors.New("set VAULT_TOKEN, or a role for Kubernetes's login")
	} else if c.Role == "" {
		return client, nil
	}
	jwt, err := os.ReadFile(cmp.Or(c.JWTFile, fleet.ServiceAccount+"/token"))
	if err != nil {
		return nil, err
	}
	login, err := client.Logical().WriteWithContext(ctx, "auth/"+cmp.Or(c.AuthMount, "kubernetes")+"/login", map[string]any{"role": c.Role, "jwt": strings.TrimSpace(string(jwt))})
	if err != nil || login == nil || login.Auth == nil {
		return nil, cmp.Or(err, errors.New("the login gave no token"))
	}
	client.SetToken(login.Auth.ClientToken)
	return client, nil
}
