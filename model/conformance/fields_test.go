package conformance

import (
	"testing"

	"github.com/tidwall/gjson"

	"tenon/model"
)

func TestRefusedOptionIsDroppedOnceAndAnnounced(t *testing.T) {
	for _, tc := range []struct {
		adapter                adapter
		model, effort, refusal string
		path, want             string
	}{
		{chat, "m", "", "Unrecognized request argument: stream_options", "stream_options", ""},
		{chat, "m", "high", "Unsupported parameter: 'reasoning_effort'", "reasoning_effort", ""},
		{chat, "m", "xhigh", "'reasoning_effort' does not support 'xhigh'", "reasoning_effort", `"high"`},
		{chat, "m", "", "messages.2: property 'reasoning_content' is unsupported", "messages.2.reasoning_content", ""},
		{responses, "gpt-5", "high", "Your organization must be verified to generate reasoning summaries", "reasoning", `{"effort":"high"}`},
		{responses, "gpt-5", "none", "'reasoning.effort' does not support 'none'", "reasoning.effort", `"low"`},
		{responses, "m", "low", `unknown field "reasoning"`, "reasoning", ""},
		{responses, "m", "low", "Encrypted content is not supported with this model", "include", ""},
		{messages, "claude-opus-4-6", "xhigh", "This model does not support effort level 'xhigh'", "output_config.effort", `"high"`},
		{messages, "claude-fable-5", "none", `"thinking.type.disabled" is not supported. Use "thinking.type.adaptive"`, "[thinking.type,output_config.effort]", `["adaptive","low"]`},
		{messages, "claude-opus-5", "", "max_tokens: 64000 > 32000", "max_tokens", "32000"},
		{messages, "m", "", "cache_control: Extra inputs are not permitted", "system.0.cache_control", ""},
		{native, "m", "high", `"m" does not support thinking`, "think", ""},
		{native, "m", "high", `think value "high" is not supported for this model`, "think", "true"},
	} {
		t.Run(tc.adapter.name+"/"+tc.refusal, func(t *testing.T) {
			c := start(t, tc.adapter, busy, refusal(400, tc.refusal), busy)
			c.endpoint.Model, c.endpoint.Effort = tc.model, tc.effort
			c.step()
			c.step()
			equal(t, len(c.retries), 1)
			c.goOn()
			c.has(tc.path, tc.want)
		})
	}
}

func TestRefusalThatBlamesNoOptionIsAnError(t *testing.T) {
	each(t, func(c *talk) {
		c.endpoint.Effort = "high"
		c.fails(model.Invalid)
		equal(c, len(c.Requests()), 1)
	}, refusal(400, "tools.0.name: too short"))
}

func TestClaudeThinksInTheWayOfItsVersion(t *testing.T) {
	const adaptive = `{"display":"summarized","type":"adaptive"}`
	for _, tc := range [][4]string{
		{"claude-opus-4-6", "max", adaptive, `"max"`},
		{"claude-sonnet-5-5", "", adaptive, ""},
		{"claude-sonnet-5-5", "none", `{"type":"between_tools"}`, ""},
		{"claude-mythos-preview", "low", adaptive, `"low"`},
		{"anthropic/claude-sonnet-4.6", "none", `{"type":"disabled"}`, ""},
		{"claude-haiku-4-5-20251001", "medium", `{"budget_tokens":8192,"type":"enabled"}`, ""},
		{"claude-opus-4-20250514", "max", `{"budget_tokens":24000,"type":"enabled"}`, ""},
		{"claude-3-7-sonnet-20250219", "", "", ""},
	} {
		c := start(t, messages)
		c.endpoint.Model, c.endpoint.Effort = tc[0], tc[1]
		c.goOn()
		c.has("thinking", tc[2], "output_config.effort", tc[3])
	}
}

func TestClaudeBlocksKeepTheirOrder(t *testing.T) {
	const blocks = `[{"signature":"s","thinking":"","type":"thinking"},{"text":"a","type":"text"},` +
		`{"data":"r","type":"redacted_thinking"},{"id":"c","input":{"z":1,"a":2},"name":"sh","type":"tool_use"}]`
	c := start(t, messages, reply{Body: `{"type":"message","content":` + blocks + `}`}, busy)
	c.step()
	c.step() // the server refuses these signatures, which are not its own
	equal(t, gjson.Parse(c.Requests()[1].Body).Get("messages.1.content").Raw, blocks)
}

func TestClaudeBreakpointsFollowTheConversation(t *testing.T) {
	c := start(t, messages, busy, busy, busy)
	c.endpoint.Dialect = "anthropic"
	for range 3 {
		c.step()
	}
	c.has("system.0.cache_control.type", `"ephemeral"`, "messages.#.content.#.cache_control.type", `[[],[],["ephemeral"],[],["ephemeral"]]`)
	header := c.Requests()[0].Header
	equal(t, []string{header.Get("X-Api-Key"), header.Get("Anthropic-Version"), header.Get("Authorization")}, []string{key, "2023-06-01", ""})
}

func TestResponsesStoresNothingAndKeepsPhase(t *testing.T) {
	c := start(t, responses, sse(`{"type":"response.completed","response":{"output":[`+
		`{"type":"reasoning","id":"rs_0","summary":[{"text":"cannot go back"}]},`+
		`{"type":"message","id":"msg_1","phase":"commentary","content":[{"text":"a"}]}]}}`))
	c.endpoint.Model, c.CacheKey = "gpt-6-sol", "session"
	c.step()
	c.goOn()
	c.has("store", "false", "include", `["reasoning.encrypted_content"]`, "prompt_cache_key", `"session"`, "tools.0.strict", "false",
		"input.1", `{"content":[{"text":"a","type":"output_text"}],"phase":"commentary","role":"assistant","type":"message"}`)
	equal(t, c.Requests()[0].Header.Get("Authorization"), "Bearer "+key)
}

func TestResponsesWithEventsMissing(t *testing.T) {
	const (
		first, second = `{"type":"function_call","name":"sh","arguments":"{\"n\":1}"}`, `{"type":"function_call","name":"sh","arguments":"{\"n\":2}"}`
		added         = `{"type":"response.output_item.added","item":{"type":"function_call","name":"sh"}}`
		args          = `{"type":"response.function_call_arguments.delta","delta":`
		done          = `{"type":"response.output_item.done","item":`
		text          = `{"type":"response.output_text.delta","delta":"a"}`
		bare          = `{"type":"response.completed","response":{}}`
		full          = `{"type":"response.completed","response":{"output":[{"type":"message","id":"x","content":[{"text":"a"}]},` + first + "," + second + `]}}`
	)
	for name, events := range map[string][]string{
		"deltas only":      {text, added, args + `"{\"n\":1}"}`, added, args + `"{\"n\":2}"}`, bare},
		"done events only": {text, done + first + "}", done + second + "}", bare},
		"final only":       {full},
		"partly streamed":  {text, added, args + `"{\"n"}`, full},
		"everything twice": {text, added, args + `"{\"n\":1}"}`, done + first + "}", added, done + second + "}", full},
		"no final":         {text, done + first + "}", done + second + "}", "[DONE]"},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, responses, sse(events...))
			equal(t, outline(c.step()), []string{"text: a", `sh{"n":1}`, `sh{"n":2}`})
			equal(t, c.text, "a")
			c.goOn()
		})
	}
}

func TestOllamaNeverCutsThePrompt(t *testing.T) {
	c := start(t, native, busy)
	c.endpoint.Window, c.endpoint.Effort = 16384, "none"
	c.step()
	c.goOn()
	c.has("options.num_ctx", "16384", "truncate", "false", "shift", "false", "think", "false", "messages.#.tool_name", `["read","sh"]`)
}

func TestOllamaCountsCachedTokensInThePrompt(t *testing.T) {
	c := start(t, native, reply{Body: `{"done":true,"prompt_eval_count":11,"prompt_eval_cached_count":8,"eval_count":2}`})
	equal(t, c.step().Usage, model.Usage{Input: 3, CacheRead: 8, Output: 2})
}
