package mcpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"tenon/internal/suggest"
	"tenon/internal/textfile"
	"tenon/internal/wiring"
)

// A Config is one server's entry under mcpServers.
type Config struct {
	Name string `json:"-"`
	// Source names where it comes from.
	Source string `json:"-"`

	// Type is stdio, http or sse. It follows from Command or URL if it is "".
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	OAuth   OAuth             `json:"oauth,omitzero"`

	Description string `json:"description,omitempty"`
	// IncludeTools and ExcludeTools hold the server's own names of tools, or globs of them.
	IncludeTools []string `json:"includeTools,omitzero"`
	ExcludeTools []string `json:"excludeTools,omitempty"`
	// Timeout and StartupTimeout are in milliseconds.
	Timeout        int  `json:"timeout,omitempty"`
	StartupTimeout int  `json:"startupTimeout,omitempty"`
	Disabled       bool `json:"disabled,omitempty"`

	// fault says why the entry cannot be used.
	fault error
}

// OAuth names a client for an authorization server that does not register clients by itself.
type OAuth struct {
	// ClientID may be the https address of a client metadata document.
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	CallbackPort int    `json:"callbackPort,omitempty"`
}

var configKeys = []string{
	"type", "command", "args", "env", "cwd", "url", "headers", "oauth", "description",
	"includeTools", "excludeTools", "timeout", "startupTimeout", "disabled",
}

// Read returns the servers of a file, by name, and none if there is no file. An entry that
// cannot be used is among them, and fails when it is connected.
func Read(path string) (servers []Config, warnings []string, err error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is not a plain file", path)
	}
	data, err := textfile.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	entries, err := entriesOf(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		c := Config{Name: name, Source: path}
		fields, isObject := entries[name].(map[string]any)
		if c.fault = c.decode(fields); !isObject {
			c.fault = errors.New("its entry must be an object with a command or a url")
		}
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !slices.ContainsFunc(configKeys, func(known string) bool { return strings.EqualFold(known, key) }) {
				warnings = append(warnings, unknownKey(c, key))
			}
		}
		servers = append(servers, c)
	}
	return servers, warnings, nil
}

func unknownKey(c Config, key string) string {
	text := fmt.Sprintf("%s: ignored the key %q of the MCP server %s", c.Source, key, c.Name)
	if nearest := suggest.Nearest(key, configKeys); nearest != "" {
		text += "; did you mean " + nearest + "?"
	}
	return text
}

func entriesOf(data []byte) (map[string]any, error) {
	doc, err := wiring.DecodeJSON(data)
	entries, isObject := doc["mcpServers"].(map[string]any)
	if err == nil && len(doc) > 0 && !isObject {
		err = errors.New(`it must have the shape {"mcpServers": {"NAME": {"command": "…"}}}`)
	}
	return entries, err
}

func (c *Config) decode(fields map[string]any) error {
	env, _ := fields["env"].(map[string]any)
	for name, value := range env { // a port or a switch is often left without quotes
		switch value.(type) {
		case json.Number, bool:
			env[name] = fmt.Sprint(value)
		}
	}
	data, _ := json.Marshal(fields) // they have just been decoded
	err := json.Unmarshal(data, c)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has a %s where a %s belongs", wrong.Field, wrong.Value, strings.NewReplacer(
			"[]string", "list of strings", "map[string]string", "table of strings", "mcpclient.OAuth", "table", "int", "whole number",
		).Replace(wrong.Type.String()))
	}
	return err
}

// Claim spells all that a user trusts when they trust the entry.
func (c Config) Claim() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(c)
	return fmt.Sprintf("MCP server %q: %s", c.Name, strings.TrimSpace(text.String()))
}

// Target is the command or the address as it is written, so without the values of variables.
func (c Config) Target() string {
	return strings.Join(append([]string{cmp.Or(c.URL, c.Command)}, c.Args...), " ")
}

// transport returns stdio, http or sse.
func (c Config) transport() (string, error) {
	kind := strings.ToLower(c.Type)
	switch {
	case (c.Command == "") == (c.URL == ""):
		return "", errors.New("it needs either a command or a url")
	case c.Timeout < 0 || c.StartupTimeout < 0:
		return "", errors.New("a timeout must be a positive number of milliseconds")
	case c.Command != "" && (kind == "" || kind == "stdio"):
		return "stdio", nil
	case c.URL != "" && slices.Contains([]string{"", "http", "streamable-http", "streamablehttp"}, kind):
		return "http", nil
	case c.URL != "" && kind == "sse":
		return kind, nil
	}
	return "", fmt.Errorf("its type is %q, but must be stdio with a command, or http or sse with a url", c.Type)
}

// resolve returns the entry with its variables filled in and its type settled, or with a fault.
func (c Config) resolve(getenv func(string) string) Config {
	var unset []string
	fill := func(text string) string { return expand(text, getenv, &unset) }
	c.Command, c.Cwd, c.URL = fill(c.Command), fill(c.Cwd), fill(c.URL)
	c.OAuth.ClientID, c.OAuth.ClientSecret = fill(c.OAuth.ClientID), fill(c.OAuth.ClientSecret)
	c.Args, c.Env, c.Headers = slices.Clone(c.Args), maps.Clone(c.Env), maps.Clone(c.Headers)
	for i, arg := range c.Args {
		c.Args[i] = fill(arg)
	}
	for _, table := range []map[string]string{c.Env, c.Headers} {
		for name, value := range table {
			table[name] = fill(value)
		}
	}
	if slices.Sort(unset); len(unset) > 0 && c.fault == nil {
		c.fault = fmt.Errorf("it needs %s; set that, or give a default as in ${%s:-default}", strings.Join(slices.Compact(unset), " and "), unset[0])
	}
	if c.fault == nil {
		c.Type, c.fault = c.transport()
	}
	if c.fault == nil && c.URL != "" && !isWeb(c.URL) {
		c.fault = errors.New("its url must start with http:// or https:// and a host")
	}
	return c
}

func isWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
