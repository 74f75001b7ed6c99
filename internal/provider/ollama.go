package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/model/wire"
)

func (t *target) listOllama(ctx context.Context) error {
	doc, err := t.fetch(ctx, "api/tags", nil)
	if err != nil {
		return err
	}
	if !doc.Get("models").IsArray() {
		return fmt.Errorf("the server at %s is not Ollama", t.url.Host)
	}
	t.listed, t.models = true, nil
	for _, entry := range doc.Get("models").Array() {
		// A cloud model is listed like any other, but the conversation would leave the machine.
		t.models = append(t.models, served{id: entry.Get("name").Str, unfit: entry.Get("remote_host").Str != ""})
	}
	return nil
}

// discoverOllama looks at loaded models first, and stops at one that can call tools.
func (t *target) discoverOllama(ctx context.Context) (served, error) {
	for _, entry := range t.ask(ctx, "api/ps").Get("models").Array() {
		if i := slices.IndexFunc(t.models, func(m served) bool { return m.id == entry.Get("name").Str }); i >= 0 {
			t.models[i].loaded, t.models[i].window = true, int(entry.Get("context_length").Int())
		}
	}
	if t.Model != "" {
		m, listed := t.find(t.Model)
		m.id = t.Model
		if !t.describe(ctx, &m) && !listed {
			return m, fmt.Errorf("%s has no model %s: run `ollama pull %[2]s`, or set --model to one in `ollama list`", t.title(), t.Model)
		}
		return m, nil
	}
	slices.SortStableFunc(t.models, func(a, b served) int { return b.rank() - a.rank() })
	for i := range t.models {
		if m := &t.models[i]; !m.unfit && t.describe(ctx, m) && m.tools && !m.unfit {
			break
		}
	}
	return t.pick()
}

// describe adds what Ollama knows of a model, and reports whether it knows it.
func (t *target) describe(ctx context.Context, m *served) bool {
	doc, err := t.fetch(ctx, "api/show", wire.Object{"model": m.id})
	if err != nil {
		return false
	}
	m.trained = int(doc.Get(`model_info.*\.context_length`).Int())
	if can := doc.Get("capabilities"); can.IsArray() { // older servers do not say
		has := func(capability string) bool { return strings.Contains(can.Raw, `"`+capability+`"`) }
		m.tools, m.noTools, m.noImages = has("tools"), !has("tools"), !has("vision")
		m.unfit = m.unfit || !has("completion")
	}
	return true
}
