//go:build linux

package main

import (
	"encoding/json"
	"slices"
	"strings"
)

// A conversation is the part of a request that the model reads, in any of the three protocols.
type conversation struct {
	Tools        json.RawMessage   `json:"tools"`
	System       json.RawMessage   `json:"system"`
	Instructions json.RawMessage   `json:"instructions"`
	Messages     []json.RawMessage `json:"messages"`
	Input        []json.RawMessage `json:"input"`
}

// parseConversation returns an empty conversation for a malformed body.
func parseConversation(body []byte) conversation {
	var c conversation
	if json.Unmarshal(body, &c) != nil {
		return conversation{}
	}
	c.Messages = append(c.Messages, c.Input...)
	return c
}

func decodeLoose(raw []byte) any {
	var v any
	if json.Unmarshal(raw, &v) != nil {
		return nil
	}
	return v
}

// toolResult returns the text that body reports as the result of a call.
func toolResult(body []byte, callID string) (string, bool) {
	messages := parseConversation(body).Messages
	for _, raw := range slices.Backward(messages) {
		message, _ := decodeLoose(raw).(object)
		if message["tool_call_id"] == callID {
			return textOf(message["content"]), true
		}
		if output, ok := message["output"]; ok && message["call_id"] == callID {
			return textOf(output), true
		}
		blocks, _ := message["content"].([]any)
		for _, b := range blocks {
			if block, _ := b.(object); block["tool_use_id"] == callID {
				return textOf(block["content"]), true
			}
		}
	}
	return "", false
}

// textOf flattens content that is either a string or a list of text blocks.
func textOf(content any) string {
	switch c := content.(type) {
	case string:
		return c
	case object:
		return textOf(c["text"])
	case []any:
		var b strings.Builder
		for _, part := range c {
			b.WriteString(textOf(part))
		}
		return b.String()
	}
	return ""
}

// cacheView lays a request out in the order a prompt cache reads it:
// tools, system prompt, messages.
func cacheView(body []byte) string {
	c := parseConversation(body)
	var b strings.Builder
	b.Write(c.Tools)
	for _, raw := range append([]json.RawMessage{c.System, c.Instructions}, c.Messages...) {
		if len(raw) > 0 {
			b.WriteString(toJSON(normalize(decodeLoose(raw))))
		}
	}
	return b.String()
}

// normalize removes differences that the model never sees: cache markers,
// and the choice between a string and a list of one text block.
func normalize(v any) any {
	switch v := v.(type) {
	case object:
		delete(v, "cache_control")
		for key, field := range v {
			v[key] = normalize(field)
		}
	case []any:
		for i := range v {
			v[i] = normalize(v[i])
		}
		if len(v) == 1 {
			if block, _ := v[0].(object); len(block) == 2 && block["type"] == "text" {
				return block["text"]
			}
		}
	}
	return v
}

// prefixStability compares each request with the one before. It returns the
// percentage of bytes that repeat the earlier request's beginning, and how
// many requests changed something that had already been sent.
func prefixStability(requests []Request) (percent float64, rewrites int) {
	var shared, total int
	previous := cacheView(requests[0].Body)
	for _, r := range requests[1:] {
		current := cacheView(r.Body)
		n := 0
		for n < len(previous) && n < len(current) && previous[n] == current[n] {
			n++
		}
		if n < len(previous) {
			rewrites++
		}
		shared, total, previous = shared+n, total+len(current), current
	}
	return 100 * float64(shared) / float64(max(total, 1)), rewrites
}
