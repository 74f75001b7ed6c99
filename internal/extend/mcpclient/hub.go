// Package mcpclient connects to the user's MCP servers, and makes tools of what they have.
// Nothing waits for a server but a call that needs it.
package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"tenon/internal/keystore"
	"tenon/internal/mcpname"
	"tenon/internal/secret"
)

// Options are what all servers share.
type Options struct {
	// Root is the workspace, where servers start, and Cache a folder for their lists of tools.
	Root, Cache string
	Getenv      func(string) string
	// Version is Tenon's.
	Version string
	// Keys holds the logins, and Secrets learns all that is secret in the settings.
	Keys    keystore.Store
	Secrets *secret.Redactor
	// Warn tells the user something, at any time before Close returns.
	Warn func(message string)
}

// A Hub holds the servers of a session and its subagents. It is safe for concurrent use, and
// a nil Hub has no servers.
type Hub struct {
	Options
	servers []*server
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// New returns a hub that has started nothing yet. The caller must close it.
func New(o Options, configs []Config) *Hub {
	h := &Hub{Options: o}
	h.life, h.end = context.WithCancel(context.Background())
	for _, c := range configs {
		s := newServer(h, c)
		if other := h.find(c.Name); other != nil {
			s.prefix, s.fault = mcpname.Server(c.Claim()), fmt.Errorf("its tools would have the same names as those of %s; rename it", other.Name)
		}
		h.servers = append(h.servers, s)
		h.learnSecrets(s.Config)
	}
	return h
}

func (h *Hub) learnSecrets(c Config) {
	variables := []string{"URL=" + c.URL}
	for name, value := range c.Env {
		variables = append(variables, name+"="+value)
	}
	for name, value := range c.Headers {
		if variables = append(variables, name+"="+value); strings.EqualFold(name, "Authorization") {
			h.Secrets.AddKey(name, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	h.Secrets.AddVariables(variables)
	h.Secrets.AddKey("clientSecret", c.OAuth.ClientSecret)
}

func (h *Hub) all() []*server {
	if h == nil {
		return nil
	}
	return h.servers
}

func (h *Hub) find(name string) *server {
	for _, s := range h.all() {
		if strings.EqualFold(s.prefix, mcpname.Server(name)) {
			return s
		}
	}
	return nil
}

// Start connects to the servers in the background.
func (h *Hub) Start() {
	for _, s := range h.all() {
		s.start()
	}
}

// Progress returns what the servers say of the calls that they are working on, a line each.
func (h *Hub) Progress() (text string) {
	for _, s := range h.all() {
		for _, line := range s.calls.lines() {
			text += line + "\n"
		}
	}
	return text
}

// NameLate warns of the servers that are still connecting at the end of a turn.
func (h *Hub) NameLate() {
	for _, s := range h.all() {
		var late bool
		if s.locked(func() { late = s.attempt != nil && s.catalog == nil }); s.fault != nil {
			s.warn("is not available: %v", s.fault)
		} else if late {
			s.warn("was not ready when the turn ended")
		}
	}
}

// Close ends the connections, and all that the servers have started.
func (h *Hub) Close() error {
	if h != nil {
		h.end()
		for _, s := range h.servers {
			s.locked(func() {}) // after which it starts nothing more
		}
		h.running.Wait()
	}
	return nil
}

// A Status says how a server is.
type Status struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Target string `json:"target"`
	// State is ready or failed, or says why the server was not tried.
	State   string   `json:"state"`
	Error   string   `json:"error,omitempty"`
	Tools   []string `json:"tools,omitempty"`
	Prompts []string `json:"prompts,omitempty"`
	// Notes are the warnings about a server that is ready.
	Notes []string `json:"notes,omitempty"`
}

// The states that Check gives.
const (
	Ready  = "ready"
	Failed = "failed"
)

// Status describes a server that is in some state.
func (c Config) Status(state string) Status {
	return Status{Name: c.Name, Source: c.Source, Target: c.Target(), State: state}
}

// Check waits for each server.
func (h *Hub) Check(ctx context.Context) (all []Status) {
	var waiting sync.WaitGroup
	all = make([]Status, len(h.all()))
	for i, s := range h.all() {
		waiting.Go(func() { all[i] = s.check(ctx) })
	}
	waiting.Wait()
	return all
}

func (s *server) check(ctx context.Context) Status {
	status := s.written.Status(Ready)
	status.Target = s.options.Secrets.Redact(status.Target)
	c, err := s.await(ctx)
	if err != nil {
		status.State, status.Error = Failed, s.options.Secrets.Redact(cmp.Or(errors.Unwrap(err), err).Error())
		return status
	}
	s.locked(func() { status.Notes = slices.Sorted(maps.Keys(s.told)) })
	for _, e := range c.tools {
		status.Tools = append(status.Tools, e.Name)
	}
	for _, p := range c.prompts {
		status.Prompts = append(status.Prompts, s.describe(p).Name)
	}
	return status
}
