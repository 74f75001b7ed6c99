package conformance

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/model"
)

// deltas returns a Chat Completions stream that gives no reason for its end.
func deltas(deltas ...string) reply {
	var events []string
	for _, delta := range deltas {
		events = append(events, `{"choices":[{"delta":`+delta+`}]}`)
	}
	return sse(append(events, "[DONE]")...)
}

func TestChatCallsInBentDeltas(t *testing.T) {
	// A piece is index, id, name and arguments, any of which may be missing.
	for name, pieces := range map[string][]string{
		"no index":               {`|a|read|{"n"`, `|||:1}`, `|b|read|{"n":2}`},
		"no index and no id":     {`||read|{"n"`, `|||:1}`, `||read|`, `|||{"n":2}`},
		"no id":                  {`0||read|{"n":1}`, `1||read|{"n":2}`},
		"index always zero":      {`0|a|read|{"n":1}`, `0|b|read|{"n"`, `0|||:2}`},
		"one index and no id":    {`0||read|{"n":1}`, `0||read|{"n":2}`},
		"interleaved":            {`0|a|read|{"n"`, `1|b|read|{"n"`, `0|||:1}`, `1|||:2}`},
		"interleaved by id":      {`|a|read|{"n"`, `|b|read|{"n"`, `|a||:1}`, `|b||:2}`},
		"name and id repeated":   {`0|a|read|{"n"`, `0|a|read|:1}`, `0|a|read|`, `1|b|read|{"n":2}`},
		"new id for every piece": {`0|a|read|{"n"`, `0|b||:1}`, `1|c|read|{"n":2}`},
		"name in pieces":         {`0|a|re|`, `0||ad|`, `0|||{"n":1}`, `1|b|read|{"n":2}`},
		"name last":              {`0|a||{"n":1}`, `0||read|`, `1|b|read|{"n":2}`},
		"empty object first":     {`0|a|read|{}`, `0|||{"n"`, `0|||:1}`, `1|b|read|{"n":2}`, `1|||{}`},
		"whole call repeated":    {`0|a|read|{"n"`, `0|||:1}`, `0|a|read|{"n":1}`, `1|b|read|{"n":2}`},
		"template in the name":   {`0|a|functions.read|{"n":1}`, `1|b|read |"{\"n\":2}"`},
	} {
		t.Run(name, func(t *testing.T) {
			var stream []string
			for _, piece := range pieces {
				f := strings.Split(piece, "|")
				if f[0] != "" {
					f[0] = `"index":` + f[0] + ","
				}
				stream = append(stream, fmt.Sprintf(`{"tool_calls":[{%s"id":%q,"function":{"name":%q,"arguments":%q}}]}`, f[0], f[1], f[2], f[3]))
			}
			c := start(t, chat, deltas(stream...))
			equal(t, outline(c.step()), []string{`read{"n":1}`, `read{"n":2}`})
			c.goOn()
		})
	}
}

func TestChatShapesAndEndings(t *testing.T) {
	const call = `{"choices":[{"delta":{"tool_calls":[{"function":{"name":"sh","arguments":{"n":1}}}]}}]}`
	for name, tc := range map[string]struct {
		reply reply
		want  []string
	}{
		"calls end with stop":   {sse(call, `{"choices":[{"finish_reason":"stop"}]}`), []string{`sh{"n":1}`}},
		"calls simply end":      {sse(call), []string{`sh{"n":1}`}},
		"legacy function call":  {deltas(`{"function_call":{"name":"sh","arguments":"{}"}}`), []string{"sh{}"}},
		"nulls":                 {deltas(`{"content":null,"tool_calls":null,"reasoning":null}`, `{"content":"a"}`), []string{"text: a"}},
		"content as a list":     {deltas(`{"content":[{"type":"thinking","thinking":[{"text":"t"}]},{"type":"text","text":"a"}]}`), []string{"reasoning: t", "text: a"}},
		"reasoning twice":       {deltas(`{"reasoning":"t","reasoning_content":"t"}`), []string{"reasoning: t"}},
		"message repeated":      {sse(`{"choices":[{"delta":{"content":"a"}}]}`, `{"choices":[{"message":{"content":"a"}}]}`), []string{"text: a"}},
		"closing tag only":      {deltas(`{"content":"t\n</think>\n\na"}`), []string{"reasoning: t", "text: a"}},
		"tags within the text":  {deltas(`{"content":"Use <think>x</think>."}`), []string{"text: Use <think>x</think>."}},
		"start of a tag at end": {deltas(`{"content":"<th"}`), []string{"text: <th"}},
	} {
		t.Run(name, func(t *testing.T) { equal(t, outline(start(t, chat, tc.reply).step()), tc.want) })
	}
}

func TestThinkTagsSplitAnywhere(t *testing.T) {
	c := start(t, chat)
	seeded.Check(t, 100, func(t *rapid.T) {
		var stream []string
		for rest := "\n<think>a < b </t> c</think>\n\nx <think> y"; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "size")
			stream, rest = append(stream, fmt.Sprintf(`{"content":%q}`, rest[:n])), rest[n:]
		}
		c.Add(deltas(stream...))
		r, _ := c.try()
		equal(t, outline(r), []string{"reasoning: a < b </t> c", "text: x <think> y"})
		equal(t, c.reasoning+"|"+c.text, "a < b </t> c|x <think> y")
	})
}

func TestChatReasoningGoesBackAsItCame(t *testing.T) {
	for want, stream := range map[string][]string{
		`{"content":"a","reasoning":"tt","role":"assistant"}`:        {`{"reasoning":"t"}`, `{"reasoning":"t"}`},
		`{"content":"a","reasoning_content":"t","role":"assistant"}`: {`{"reasoning_content":"t"}`},
		`{"content":"<think>t</think>\n\na","role":"assistant"}`:     {`{"content":"<think>t</think>"}`},
		`{"content":"a","reasoning_details":[{"index":0,"signature":"s","text":"tu","type":"reasoning.text"},{"data":"e","type":"reasoning.encrypted"}],"role":"assistant"}`: {
			`{"reasoning":"t","reasoning_details":[{"type":"reasoning.text","index":0,"text":"t"}]}`,
			`{"reasoning":"u","reasoning_details":[{"type":"reasoning.text","index":0,"text":"u","signature":null}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"s"},{"type":"reasoning.encrypted","data":"e"}]}`,
		},
	} {
		c := start(t, chat, deltas(append(stream, `{"content":"a"}`)...))
		c.step()
		equal(t, c.goOn().Get("messages.2").Raw, want)
	}
}

func TestGeminiCallsAreAlwaysSigned(t *testing.T) {
	other := start(t, messages, busy)
	other.step()
	c := start(t, chat, deltas(`{"tool_calls":[{"id":"g","function":{"name":"sh"},"extra_content":{"google":{"thought_signature":"own"}}}]}`))
	c.endpoint.Dialect, c.Messages = "gemini", other.Messages
	c.step()
	c.goOn()
	c.has("messages.#.tool_calls.#.extra_content.google.thought_signature", `[["skip_thought_signature_validator"],["own"]]`)
}

func TestGeminiNamesItsFilter(t *testing.T) {
	c := start(t, chat, sse(`{"choices":[{"delta":{"content":"half"},"finish_reason":"content_filter: RECITATION"}]}`))
	equal(t, c.step().Stop, model.StopRefusal)
}

func TestClaudeThroughOpenRouterIsCached(t *testing.T) {
	c := start(t, chat, busy)
	c.endpoint.Dialect, c.endpoint.Model, c.endpoint.Effort = "openrouter", "anthropic/claude-sonnet-5", "high"
	c.step()
	c.goOn()
	c.has("messages.#(content.0.cache_control)#.role", `["system","user","tool"]`, "reasoning", `{"effort":"high"}`)
}

func TestChatUsageDialects(t *testing.T) {
	for usage, want := range map[string]model.Usage{
		`{"prompt_tokens":10,"completion_tokens":2,"prompt_cache_hit_tokens":6}`: {Input: 4, CacheRead: 6, Output: 2},
		`{"prompt_tokens":10,"completion_tokens":2,"total_tokens":50}`:           {Input: 10, Output: 40},
	} {
		equal(t, start(t, chat, sse(`{"usage":`+usage+`}`, "[DONE]")).step().Usage, want)
	}
}
