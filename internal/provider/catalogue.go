package provider

import (
	"cmp"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"tenon/internal/config"
	"tenon/model"
	"tenon/model/openai"
)

// catalogue takes some milliseconds to load, so it waits until it is needed.
var catalogue = sync.OnceValue(embedded.GetAll)

// recent returns the models that are newer than the catalogue, at their makers'
// list prices. OpenRouter puts the maker before the id and a dot in every version.
func recent(provider catwalk.InferenceProvider, id string) (catwalk.Model, bool) {
	const anthropic, gpt = catwalk.InferenceProviderAnthropic, catwalk.InferenceProviderOpenAI
	for _, m := range []struct {
		maker                    catwalk.InferenceProvider
		id                       string
		window                   int64
		input, cacheRead, output float64
	}{
		{anthropic, "claude-fable-5-1", 1_000_000, 10, 0.25, 50},
		{anthropic, "claude-opus-5-5", 1_000_000, 4, 0.2, 20},
		{anthropic, "claude-sonnet-5-5", 1_000_000, 2, 0.2, 10},
		{anthropic, "claude-haiku-5-5", 1_000_000, 0.1, 0.01, 0.5},
		{gpt, "gpt-6-sol", 1_050_000, 2, 0.2, 10},
		{gpt, "gpt-6.1-sol", 1_050_000, 2, 0.1, 10},
		{gpt, "gpt-6.2-sol", 1_050_000, 2, 0.1, 10},
	} {
		routed := provider == catwalk.InferenceProviderOpenRouter && undotted(id) == string(m.maker)+"/"+undotted(m.id)
		if routed || provider == m.maker && undated(id) == m.id {
			const cacheWrite = 1.25
			return catwalk.Model{ContextWindow: m.window, CostPer1MIn: m.input, CostPer1MOut: m.output,
				CostPer1MInCached: m.input * cacheWrite, CostPer1MOutCached: m.cacheRead}, true
		}
	}
	return catwalk.Model{}, false
}

func undotted(id string) string { return strings.ReplaceAll(id, ".", "-") }

// lookUpModel finds a model under its id, or else under the id without its date.
func lookUpModel(provider catwalk.InferenceProvider, id string) (found catwalk.Model, ok bool) {
	if m, ok := recent(provider, id); ok {
		return m, true
	}
	for _, p := range catalogue() {
		if p.ID != provider {
			continue
		}
		for _, m := range p.Models {
			if m.ID == id {
				return m, true
			}
			if undated(m.ID) == undated(id) {
				found, ok = m, true
			}
		}
	}
	return found, ok
}

func undated(id string) string {
	if i := strings.LastIndex(id, "-20"); i >= 0 && len(id)-i > len("20060102") && strings.Trim(id[i:], "-0123456789") == "" {
		return id[:i]
	}
	return id
}

func catalogueWindow(provider catwalk.InferenceProvider, id string) int {
	m, _ := lookUpModel(provider, id)
	// From GPT-5 on, a part of the window is for output alone.
	const reserved = 128_000
	if openai.Generation(id) >= 5 && m.ContextWindow > 2*reserved {
		return int(m.ContextWindow - reserved)
	}
	return int(m.ContextWindow)
}

// cataloguePrice goes by the size of the two "cached" prices, because which of
// them is for reading differs between entries. Reading is cheaper than plain
// input, and writing, where it has a price, is dearer.
func cataloguePrice(m catwalk.Model) model.Price {
	price := model.Price{Input: m.CostPer1MIn, Output: m.CostPer1MOut, CacheRead: m.CostPer1MIn}
	price.CacheWrite = max(m.CostPer1MIn, m.CostPer1MInCached)
	for _, cached := range []float64{m.CostPer1MInCached, m.CostPer1MOutCached} {
		if cached > 0 {
			price.CacheRead = min(price.CacheRead, cached)
		}
	}
	return price
}

// surcharge returns what long prompts cost extra, which the catalogue does not say.
func surcharge(id string) model.Surcharge {
	switch {
	case openai.Generation(id) >= 5:
		return model.Surcharge{Above: 272_000, Input: 2, Output: 1.5}
	case strings.Contains(id, "gemini-") && strings.Contains(id, "-pro"):
		return model.Surcharge{Above: 200_000, Input: 2, Output: 1.5}
	case strings.Contains(undotted(id), "claude-haiku-5-5"):
		return model.Surcharge{Above: 100_000, Input: 5, Output: 5}
	}
	return model.Surcharge{}
}

// pricer returns the price in the settings over the catalogue's. A model that
// the user's own server runs is free.
func pricer(t *target, given config.Model) func() (model.Price, bool) {
	return sync.OnceValues(func() (model.Price, bool) {
		var listed model.Price
		known := t.preset.selfHosted()
		if t.preset.catalogue != "" && !t.loopback() {
			var m catwalk.Model
			m, known = lookUpModel(t.preset.catalogue, t.Model)
			listed = cataloguePrice(m)
			listed.Long = surcharge(t.Model)
		}
		return model.Price{
			Input:      cmp.Or(given.InputPrice, listed.Input),
			Output:     cmp.Or(given.OutputPrice, listed.Output),
			CacheRead:  cmp.Or(given.CacheReadPrice, listed.CacheRead, given.InputPrice),
			CacheWrite: cmp.Or(given.CacheWritePrice, listed.CacheWrite, given.InputPrice),
			Long:       listed.Long,
		}, known || given.InputPrice > 0 || given.OutputPrice > 0
	})
}
