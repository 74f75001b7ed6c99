// Package provider turns settings into a model that is ready to call: it chooses
// the server, reads the key, and finds out what the settings leave open.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/internal/config"
	"tenon/model"
	"tenon/model/anthropic"
	"tenon/model/ollama"
	"tenon/model/openai"
)

// A Connection is a model and what is known about it.
type Connection struct {
	// Model retries, limits and repairs, as model.Harden describes.
	Model model.Model
	// Host is a preset, a named host or, failing both, the server's address.
	Host    string
	API     string
	ModelID string
	// BaseURL is fit to show: it has no password and no query.
	BaseURL string
	// Key returns what that server is sent, for a proxy that stands in between. It is nil for a model of the caller's.
	Key func() string
	// Window is the number of tokens that a request may hold.
	Window   int
	Loopback bool
	// Small says that the user runs the model, and that its name gives it few parameters.
	Small bool
	// Patches says that the model was trained on the apply_patch tool.
	Patches bool
	// Price reports false if the price is unknown. Its first call may load the catalogue.
	Price func() (model.Price, bool)
	// Why says in a few words how the host was chosen.
	Why      string
	Warnings []string
}

// Own returns a connection to a model that the caller brings, which is taken to be free.
func Own(m model.Model, id string, window int) *Connection {
	return &Connection{Model: m, ModelID: id, Host: "this machine", Window: window, Loopback: true, Price: func() (model.Price, bool) { return model.Price{}, true }}
}

// Connect chooses a server and a model. Its errors say what to set. It makes no
// request to any server but the chosen one, except to look for a local server
// when nothing else is set.
func Connect(ctx context.Context, s config.Settings, getenv func(string) string) (*Connection, error) {
	return connector{Settings: s, getenv: getenv, presets: presets()}.connect(ctx)
}

// A connector holds the inputs to Connect.
type connector struct {
	config.Settings
	getenv  func(string) string
	presets []preset
}

func (c connector) connect(ctx context.Context) (*Connection, error) {
	t, err := c.choose(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.complete(ctx, t); err != nil {
		return nil, err
	}
	e := t.endpoint()
	e.Effort = c.Effort
	e.MaxOutput = int(c.Models[t.Model].MaxOutput)
	adapter, err := newAdapter(t.api(), e)
	if err != nil {
		return nil, err
	}
	return &Connection{
		Model:    model.Harden(adapter, e),
		Host:     e.Host,
		API:      t.api(),
		ModelID:  e.Model,
		BaseURL:  shown(e.BaseURL),
		Key:      func() string { return t.key },
		Window:   e.Window,
		Loopback: t.loopback(),
		Patches:  openai.Generation(e.Model) >= 5 || strings.Contains(e.Model, "codex"),
		Price:    pricer(t, c.Models[t.Model]),
		Why:      t.why,
		Warnings: t.warnings,
		Small:    t.local() && isSmall(e.Model),
	}, nil
}

// complete fills in the model and its window, asking the server only if it must.
func (c connector) complete(ctx context.Context, t *target) error {
	hosted := t.preset.catalogue != "" && !t.loopback()
	if hosted {
		t.Model = cmp.Or(t.Model, t.preset.model)
	}
	window := c.givenWindow(t)
	if window == 0 && hosted {
		window = cmp.Or(catalogueWindow(t.preset.catalogue, t.Model), familyWindow(t.Model))
	}
	var found served
	if t.Model == "" || window == 0 || t.api() == apiOllama {
		var err error
		if found, err = t.discover(ctx); err != nil {
			return err
		}
		t.Model = cmp.Or(t.Model, found.id)
		window = cmp.Or(window, c.givenWindow(t))
	}
	t.noImages, t.noTools = found.noImages, found.noTools
	t.ContextWindow = config.Count(t.window(window, found))
	return nil
}

func (c connector) givenWindow(t *target) int {
	return int(cmp.Or(c.ContextWindow, c.Models[t.Model].ContextWindow, t.ContextWindow))
}

func newAdapter(api string, e model.Endpoint) (model.Model, error) {
	switch api {
	case apiChat:
		return openai.NewChat(e), nil
	case apiResponses:
		return openai.NewResponses(e), nil
	case apiMessages:
		return anthropic.New(e), nil
	case apiOllama:
		return ollama.New(e), nil
	}
	return nil, fmt.Errorf("unknown API %q: set --api to auto, responses, chat, messages or ollama", api)
}
