package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"tenon/internal/config"
	"tenon/internal/policy"
)

// Config is the operator's. No repository has a say in it.
type Config struct {
	Profiles Profiles
	// Hub is the address that progress is posted under, and Results the git remote that workers deliver to.
	Hub, Results string
	// Maildir and IMAP say where mail is, unless a flag does.
	Maildir, IMAP string
	// MaxTokens, unless it is 0, caps what any agent declares.
	MaxTokens int
	Vault     Vault
	Temporal  Temporal
}

// ServiceAccount is where Kubernetes gives a pod its token.
const ServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount"

// SecretPaths returns where a worker's own credentials may be, which no job or trial may read.
func (c Config) SecretPaths() []string {
	return []string{c.Vault.JWTFile, c.Temporal.Key, ServiceAccount}
}

// Vault says where in OpenBao or Vault the keys are. With a Role, the login is Kubernetes's.
type Vault struct{ Address, Mount, Path, Role, AuthMount, JWTFile, CA string }

// Temporal says how to reach a Temporal server.
type Temporal struct {
	Address, Namespace, Queue string
	TLS                       bool
	CA, Cert, Key             string
	// Silence, unless it is 0, is how long a job's worker may go unheard.
	Silence time.Duration
}

// ReadConfig reads the operator's file, which may be missing. A variable such as
// TENON_HUB_URL or TENON_VAULT_PATH comes before the key that it names.
func ReadConfig(path string, getenv func(string) string) (c Config, err error) {
	c.Profiles = stockProfiles()
	sections := map[string]map[string]*string{
		"hub": {"url": &c.Hub}, "results": {"remote": &c.Results}, "mail": {"maildir": &c.Maildir, "imap": &c.IMAP},
		"vault": {
			"address": &c.Vault.Address, "mount": &c.Vault.Mount, "path": &c.Vault.Path, "role": &c.Vault.Role,
			"auth_mount": &c.Vault.AuthMount, "jwt_file": &c.Vault.JWTFile, "ca": &c.Vault.CA,
		},
		"temporal": {
			"address": &c.Temporal.Address, "namespace": &c.Temporal.Namespace, "queue": &c.Temporal.Queue,
			"heartbeat_timeout": new(string), "tls": new(string), "ca": &c.Temporal.CA, "cert": &c.Temporal.Cert, "key": &c.Temporal.Key,
		},
	}
	f := &form{path: path}
	top := fields{"version": version(new(string)), "profiles": f.each(c.addProfile(f)), "max_tokens": tokens(&c.MaxTokens)}
	for section, keys := range sections {
		known := fields{}
		for key, into := range keys {
			known[key] = text(into)
		}
		top[section] = f.record(known)
	}
	f.read(top)
	for section, keys := range sections {
		for key, into := range keys {
			*into = cmp.Or(getenv(strings.ToUpper("TENON_"+section+"_"+key)), *into)
		}
	}
	tls := strings.ToLower(*sections["temporal"]["tls"])
	c.Temporal.TLS = tls != "" && tls != "false" && tls != "no" && tls != "0"
	if silence := *sections["temporal"]["heartbeat_timeout"]; silence != "" {
		if c.Temporal.Silence, err = config.ParseDuration(silence); err != nil || c.Temporal.Silence < time.Second {
			return c, fmt.Errorf("temporal's heartbeat_timeout is %q; give a second or more, as in 60s", silence)
		}
	}
	return c, f.err()
}

func (c *Config) addProfile(f *form) func(string, int, ast.Node) error {
	return func(name string, _ int, value ast.Node) error {
		p := Profile{Name: name, Mode: "default"}
		err := f.record(fields{
			"description": text(&p.Description), "tools": list(&p.Tools), "mode": oneOf(&p.Mode, "plan", "default", "accept-edits"),
			"allow": list(&p.Allow), "deny": list(&p.Deny), "network": flag(&p.Network),
		})(value)
		for _, rule := range slices.Concat(p.Allow, p.Deny) {
			_, bad := policy.ParseRule(rule)
			err = errors.Join(err, bad)
		}
		if _, unknown := c.Profiles.Get(name); unknown == nil {
			return fmt.Errorf("there is a profile %s already; give yours another name", name)
		} else if p.Tools == nil {
			return fmt.Errorf("%s has no tools; list them, as in tools: [read, grep, edit]", name)
		}
		c.Profiles = append(c.Profiles, p)
		return err
	}
}

// CheckHub refuses an address that could not be posted to.
func CheckHub(address string) error {
	if to, err := url.Parse(address); address != "" && (err != nil || to.Host == "" || to.Scheme != "http" && to.Scheme != "https") {
		return errors.New("the hub's address must start with http:// or https://")
	}
	return nil
}
