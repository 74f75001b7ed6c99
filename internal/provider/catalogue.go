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

// lookUpModel finds a model under its id, or else under the id without its date.
func lookUpModel(provider catwalk.InferenceProvider, id string) (found catwalk.Model, ok bool) {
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
		}
		return model.Price{
			Input:      cmp.Or(given.InputPrice, listed.Input),
			Output:     cmp.Or(given.OutputPrice, listed.Output),
			CacheRead:  cmp.Or(given.CacheReadPrice, listed.CacheRead, given.InputPrice),
			CacheWrite: cmp.Or(given.CacheWritePrice, listed.CacheWrite, given.InputPrice),
		}, known || given.InputPrice > 0 || given.OutputPrice > 0
	})
}
