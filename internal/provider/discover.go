package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/anthropic"
	"tenon/model/wire"
)

const (
	discoverTimeout = 15 * time.Second
	// maxModels ends a list whose pages never do.
	maxModels = 5_000
)

// A served is a model as its server describes it.
type served struct {
	id string
	// window is the one in use, and trained the largest possible. Zero is unknown.
	window, trained   int
	loaded, tools     bool
	noImages, noTools bool
	// unfit marks a model that is used only when named: it cannot chat, or it runs elsewhere.
	unfit bool
}

// discover returns the target's model, or the best one on the server if none is
// set. A server need not describe a model that the user has named.
func (t *target) discover(ctx context.Context) (served, error) {
	ctx, cancel := context.WithTimeout(ctx, discoverTimeout)
	defer cancel()
	if err := t.list(ctx); err != nil {
		if kind := model.FailureOf(err); kind == model.Unreachable || kind == model.Auth {
			return served{}, err
		}
		if id := cmp.Or(t.Model, t.preset.model); id != "" {
			return served{id: id}, nil
		}
		if isLoading(err) {
			return served{}, err
		}
		return served{}, fmt.Errorf("set --model, since the server does not list its models: %w", err)
	}
	if t.preset.name == "ollama" || t.api() == apiOllama {
		return t.discoverOllama(ctx)
	}
	m, err := t.pick()
	if err == nil && m.window == 0 && t.preset.name == "llamacpp" {
		m.window = t.llamaWindow(ctx, m.id)
	}
	return m, err
}

// isLoading recognises llama.cpp's answer to every request until it has read its model.
func isLoading(err error) bool {
	failure, ok := errors.AsType[*model.Error](err)
	return ok && failure.Kind == model.Overloaded && failure.Detail == "Loading model"
}

// llamaWindow returns zero if a router has not loaded the model, and does not make it.
func (t *target) llamaWindow(ctx context.Context, id string) int {
	e := t.asking(apiOllama, url.Values{"model": {id}, "autoload": {"false"}})
	doc, _ := wire.Fetch(ctx, e, "props", nil, nil)
	return int(doc.Get("default_generation_settings.n_ctx").Int())
}

// list learns the server's models, and its kind if that is not known. It fails
// unless the answer is a model server's.
func (t *target) list(ctx context.Context) error {
	switch {
	case t.listed:
		return nil
	case t.preset.name == "ollama", t.api() == apiOllama:
		return t.listOllama(ctx)
	}
	doc, err := t.page(ctx, "")
	if err != nil {
		return err
	}
	if !isModelList(doc) {
		return fmt.Errorf("%s has no list of models at %s", t.title(), shown(t.endpoint().BaseURL))
	}
	t.listed, t.models = true, readModels(doc)
	for page := doc; page.Get("has_more").Bool() && len(t.models) < maxModels; {
		if page, err = t.page(ctx, page.Get("last_id").Str); err != nil {
			return err
		}
		more := readModels(page)
		if len(more) == 0 || slices.Contains(t.models, more[0]) {
			break // a compatible server that does not know the cursor
		}
		t.models = append(t.models, more...)
	}
	if t.preset.name == "" {
		t.identify(ctx, doc)
	}
	switch t.preset.name {
	case "lmstudio":
		if doc := t.ask(ctx, "api/v0/models"); doc.Get("data").IsArray() {
			t.models = readModels(doc)
		}
	case "omlx":
		t.addStatus(t.ask(ctx, "v1/models/status"))
	}
	return nil
}

// asking returns the endpoint of an API, with more in its address's query.
func (t *target) asking(api string, more url.Values) model.Endpoint {
	e, address, query := t.endpoint(), *t.url, t.url.Query()
	maps.Copy(query, more)
	address.RawQuery = query.Encode()
	e.BaseURL = apiBase(&address, api)
	return e
}

// page returns the models after an id. Anthropic lists 20 at a time.
func (t *target) page(ctx context.Context, after string) (gjson.Result, error) {
	e := t.endpoint()
	if after != "" {
		e = t.asking(t.api(), url.Values{"after_id": {after}})
	}
	var header http.Header
	if t.api() == apiMessages {
		header = anthropic.Header(e)
	}
	return wire.Fetch(ctx, e, "models", header, nil)
}

// addStatus adds what oMLX leaves out of its list, which has models of all types.
func (t *target) addStatus(doc gjson.Result) {
	for i := range t.models {
		m := &t.models[i]
		status := doc.Get(fmt.Sprintf("models.#(id==%q)", m.id))
		m.loaded = status.Get("loaded").Bool()
		m.window = cmp.Or(m.window, int(status.Get("max_context_window").Int()))
		m.unfit = m.unfit || !slices.Contains([]string{"", "llm", "vlm"}, status.Get("model_type").Str)
	}
}

// isModelList tells a list of models from whatever else a web server may answer.
func isModelList(doc gjson.Result) bool {
	first := doc.Get("data.0")
	return doc.Get("object").Str == "list" || first.Get("object").Str == "model" ||
		first.Get("type").Str == "model" || first.Get("context_length").Exists()
}

// identify works out the kind of server from its list of models.
func (t *target) identify(ctx context.Context, doc gjson.Result) {
	owner := doc.Get("data.0.owned_by").Str
	if owner == "organization_owner" {
		owner = "lmstudio"
	}
	if p, _ := findPreset(presets(), owner); p.selfHosted() && p.name != "ollama" {
		t.preset = p
	} else if t.listOllama(ctx) == nil {
		t.preset, _ = findPreset(presets(), "ollama")
	}
}

// ask fetches a path below the server's root, for facts that can be done without.
func (t *target) ask(ctx context.Context, path string) gjson.Result {
	doc, _ := t.fetch(ctx, path, nil)
	return doc
}

func (t *target) fetch(ctx context.Context, path string, query wire.Object) (gjson.Result, error) {
	e := t.endpoint()
	e.BaseURL = apiBase(t.url, apiOllama)
	return wire.Fetch(ctx, e, path, nil, query)
}

func readModels(doc gjson.Result) []served {
	var models []served
	for _, entry := range doc.Get("data").Array() {
		id := entry.Get("id").Str
		m := served{
			id:     id,
			loaded: entry.Get("state").Str == "loaded" || entry.Get("status.value").Str == "loaded",
			tools:  entry.Get(`capabilities.#(=="tool_use")`).Exists(),
			unfit:  id == "" || entry.Get("type").Str == "embeddings" || strings.Contains(id, "embed") || strings.Contains(id, "rerank"),
		}
		for _, field := range []string{"meta.n_ctx", "loaded_context_length", "max_model_len", "context_length", "context_window", "max_input_tokens"} {
			m.window = cmp.Or(m.window, int(entry.Get(field).Int()))
		}
		if entry.Get("owned_by").Str == "llamacpp" && !entry.Get("meta.n_ctx").Exists() {
			m.window, m.trained = 0, m.window // a router's context_length is the model's own, whatever --ctx-size says
		}
		if makes := entry.Get("architecture.output_modalities"); makes.IsArray() && !makes.Get(`#(=="text")`).Exists() {
			m.unfit = true
		}
		models = append(models, m)
	}
	return models
}

func (t *target) find(id string) (served, bool) {
	for _, m := range t.models {
		if m.id == id || m.id == id+":latest" {
			return m, true
		}
	}
	return served{}, false
}

// pick returns the model that is set, or else prefers one that can call tools,
// then one that is loaded, then the first.
func (t *target) pick() (served, error) {
	if m, ok := t.find(cmp.Or(t.Model, t.preset.model)); ok {
		return m, nil
	}
	if t.Model != "" {
		if len(t.models) == 1 && t.preset.name == "llamacpp" {
			return t.models[0], nil // it serves its one model under any name
		}
		return served{id: t.Model}, nil
	}
	fit := slices.DeleteFunc(slices.Clone(t.models), func(m served) bool { return m.unfit })
	if len(fit) == 0 {
		return served{}, fmt.Errorf("%s at %s has no model to chat with: download or load one, or set --model", t.title(), t.url.Host)
	}
	return slices.MaxFunc(fit, func(a, b served) int { return a.rank() - b.rank() }), nil
}

func (m served) rank() int {
	rank := 0
	if m.tools {
		rank += 2
	}
	if m.loaded {
		rank++
	}
	return rank
}
