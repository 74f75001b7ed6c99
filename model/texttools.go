package model

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// textTools reads calls that a reply has as text. If the server takes no tool
// definitions, the tools, calls and results go out as text too.
type textTools struct {
	next        Model
	nativeCalls bool
	on          atomic.Bool
	texts       rewriter
}

func withTextTools(next Model, e Endpoint) Model {
	m := &textTools{next: next, nativeCalls: e.NativeCalls, texts: rewriter{change: callsAsText}}
	m.on.Store(e.NoTools)
	return m
}

func (m *textTools) Stream(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	reply, err := m.send(ctx, req, emit)
	if !m.nativeCalls || m.on.Load() {
		reply.Parts = liftCalls(reply.Parts, req.Tools)
	}
	return reply, err
}

func (m *textTools) send(ctx context.Context, req Request, emit func(Delta)) (Reply, error) {
	if !m.on.Load() {
		reply, err := m.next.Stream(ctx, req, emit)
		if FailureOf(err) != NoTools {
			return reply, err
		}
		m.on.Store(true)
		emit(Delta{Retry: &Retry{Reason: err.Error() + "; describing the tools in the prompt"}})
	}
	m.texts.add(req.Messages)
	req = m.texts.apply(req)
	req.System += describeTools(req.Tools)
	req.Tools = nil
	return m.next.Stream(ctx, req, emit)
}

func describeTools(tools []ToolSpec) string {
	if len(tools) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n\nTo use a tool, write this outside any code fence, then wait for the result:\n" +
		`<tool_call>{"name": "NAME", "arguments": {...}}</tool_call>` + "\n\nTools:")
	for _, t := range tools {
		fmt.Fprintf(&b, "\n- %s: %s\n  Arguments: %s", t.Name, t.Description, t.Schema)
	}
	return b.String()
}

func callsAsText(m *Message) []Part {
	parts := slices.Clone(m.Parts)
	for i, p := range parts {
		switch p.Kind {
		case Call:
			parts[i] = Part{Kind: Text, Text: fmt.Sprintf(`<tool_call>{"name": %q, "arguments": %s}</tool_call>`, p.Name, p.Args)}
		case Result:
			parts[i] = Part{Kind: Text, Text: "<tool_response>\n" + p.Text + "\n</tool_response>", Images: p.Images}
		}
	}
	return parts
}
