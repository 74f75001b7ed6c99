package modeltest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An entry is one piece of a history, in terms that all formats share.
type entry struct {
	kind string // system, user, assistant, reasoning, call, result or fault
	id   string
	// text is a message's content, a call's arguments, a signature or a fault.
	text string
}

// check returns what a strict provider would say against a history, or "".
func check(history []entry, signature string) string {
	c := checker{seen: map[string]bool{}, signature: signature}
	for i, e := range history {
		if fault := c.take(i, e); fault != "" {
			return fault
		}
	}
	if len(c.open) > 0 {
		return fmt.Sprintf("call %s has no result", c.open[0])
	}
	if c.last != "user" && c.last != "result" {
		return "the history must end with a user turn"
	}
	return ""
}

type checker struct {
	signature string
	seen      map[string]bool
	open      []string // calls that await their results
	last      string
}

func (c *checker) take(i int, e entry) string {
	last := c.last
	c.last = e.kind
	switch {
	case e.kind == "fault":
		return e.text
	case e.kind == "result":
		n := slices.Index(c.open, e.id)
		if n < 0 {
			return fmt.Sprintf("result %s answers no open call", e.id)
		}
		c.open = slices.Delete(c.open, n, n+1)
	case len(c.open) > 0 && (e.kind == "user" || last == "result"):
		return fmt.Sprintf("call %s has no result", c.open[0])
	case last == "reasoning" && e.kind == "user":
		return "an assistant turn has nothing after its thoughts"
	case e.kind == "system" && i > 0:
		return "a system message must be the first"
	case e.kind == "reasoning":
		if e.text != c.signature {
			return "invalid signature: it could not be verified"
		}
	case e.kind == "call":
		return c.call(e)
	case strings.TrimSpace(e.text) == "":
		return "empty content in a turn of the " + e.kind
	}
	return ""
}

func (c *checker) call(e entry) string {
	if e.id == "" || c.seen[e.id] {
		return fmt.Sprintf("call id %q is empty or not unique", e.id)
	}
	if !gjson.Valid(e.text) || !gjson.Parse(e.text).IsObject() {
		return fmt.Sprintf("the arguments of call %s are not a JSON object", e.id)
	}
	c.seen[e.id], c.open = true, append(c.open, e.id)
	return ""
}

// contentOf stands for a content that is a string or a list of parts.
func contentOf(message gjson.Result) string {
	content := message.Get("content")
	if !content.IsArray() {
		return content.Str + message.Get("images.0").Str
	}
	var all strings.Builder
	for _, part := range content.Array() {
		all.WriteString(part.Get("text").Str + part.Get("image_url").Raw)
	}
	return all.String()
}

// chatHistory reads Chat Completions, and Ollama's near copy of it.
func chatHistory(request gjson.Result) []entry {
	var history []entry
	for _, m := range request.Get("messages").Array() {
		role, calls := m.Get("role").Str, m.Get("tool_calls").Array()
		if role == "tool" {
			history = append(history, entry{kind: "result", id: m.Get("tool_call_id").Str})
		} else if len(calls) == 0 {
			history = append(history, entry{kind: role, text: contentOf(m)})
		}
		for _, c := range calls {
			history = append(history, entry{"call", c.Get("id").Str, c.Get("function.arguments").String()})
		}
	}
	return history
}

func responsesHistory(request gjson.Result) []entry {
	var history []entry
	if instructions := request.Get("instructions").Str; instructions != "" {
		history = append(history, entry{kind: "system", text: instructions})
	}
	for _, item := range request.Get("input").Array() {
		e := entry{kind: item.Get("role").Str, id: item.Get("call_id").Str, text: contentOf(item)}
		switch item.Get("type").Str {
		case "reasoning":
			e.kind, e.text = "reasoning", item.Get("encrypted_content").Str
		case "function_call":
			e.kind, e.text = "call", item.Get("arguments").Str
		case "function_call_output":
			e.kind = "result"
		}
		history = append(history, e)
	}
	return history
}

func messagesHistory(request gjson.Result) []entry {
	var history []entry
	if !request.Get("max_tokens").Exists() {
		history = append(history, entry{kind: "fault", text: "the output limit is required"})
	}
	for _, m := range request.Get("messages").Array() {
		role, blocks := m.Get("role").Str, m.Get("content").Array()
		if role == "system" || len(blocks) == 0 {
			history = append(history, entry{kind: "fault", text: "a turn is empty or has the system role"})
		}
		for _, block := range blocks {
			history = append(history, messagesEntry(role, block))
		}
	}
	return history
}

func messagesEntry(role string, block gjson.Result) entry {
	switch block.Get("type").Str {
	case "text":
		return entry{kind: role, text: block.Get("text").Str}
	case "thinking", "redacted_thinking":
		return entry{kind: "reasoning", text: block.Get("signature").Str + block.Get("data").Str}
	case "tool_use":
		id := block.Get("id").Str
		if strings.ContainsAny(id, " .:/|") {
			return entry{kind: "fault", text: fmt.Sprintf("call id %q has a character that is not allowed", id)}
		}
		return entry{"call", id, block.Get("input").Raw}
	case "tool_result":
		return entry{kind: "result", id: block.Get("tool_use_id").Str}
	}
	return entry{kind: role, text: block.String()}
}
