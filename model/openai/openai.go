// Package openai speaks OpenAI's Responses and Chat Completions APIs, and the
// variants of them that compatible servers offer.
package openai

import (
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"tenon/model"
	"tenon/model/wire"
)

// Generation returns the major version in the id of a hosted GPT model, such as
// 5 for "openai/gpt-5.4-mini", and zero for any other model.
func Generation(id string) int {
	rest, ok := strings.CutPrefix(path.Base(strings.ToLower(id)), "gpt-")
	if !ok || rest == "" || rest[0] < '1' || rest[0] > '9' {
		return 0
	}
	return int(rest[0] - '0')
}

// shortID replaces an id that is longer than an API allows.
func shortID(id string, limit int) string {
	if len(id) > limit {
		return wire.StandIn(id)
	}
	return id
}

// setShared adds the fields that both APIs spell alike.
func setShared(body wire.Object, req model.Request, cacheKey bool, o *wire.Options) {
	if cacheKey && req.CacheKey != "" && o.Use("prompt_cache_key", "prompt_cache_key") {
		body["prompt_cache_key"] = shortID(req.CacheKey, 64)
	}
	if req.NoCalls && len(req.Tools) > 0 && o.Use("tool_choice", "tool_choice") {
		body["tool_choice"] = "none"
	}
	if req.OneCall && len(req.Tools) > 0 && o.Use("parallel_tool_calls", "parallel_tool_calls") {
		body["parallel_tool_calls"] = false
	}
}

// readUsage takes the cached tokens out of the input count, which includes them.
func readUsage(usage gjson.Result, input, output string) model.Usage {
	count := func(path string) int { return max(int(usage.Get(path).Int()), 0) }
	u := model.Usage{
		CacheRead:  cmp.Or(count(input+"_details.cached_tokens"), count("prompt_cache_hit_tokens"), count("cached_tokens")),
		CacheWrite: cmp.Or(count(input+"_details.cache_write_tokens"), count("cache_creation_input_tokens")),
		// Gemini counts reasoning in the total alone.
		Output: max(count(output), count("total_tokens")-count(input)),
	}
	u.Input = max(count(input)-u.CacheRead-u.CacheWrite, 0)
	return u
}
