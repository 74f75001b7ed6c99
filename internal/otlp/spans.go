package otlp

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"tenon/event"
	"tenon/model"
)

// spans folds events into one trace for each turn.
type spans struct {
	tracer  trace.Tracer
	content bool

	session, provider string
	// turn is nil between turns. open has its spans that have begun, by call or session id.
	turn trace.Span
	open map[string]trace.Span
	args map[string]string
}

func newSpans(tracer trace.Tracer, content bool) *spans {
	return &spans{tracer: tracer, content: content, open: map[string]trace.Span{}}
}

func (s *spans) apply(e event.Event) {
	switch b := e.Body.(type) {
	case event.Session:
		s.session = b.ID
	case event.Setup:
		s.provider = cmp.Or(map[string]string{"gemini": "gcp.gemini"}[b.Host], b.Host)
	case event.Prompt:
		s.turn = s.agent("tenon", s.session, e.Time, b.Text)
	case event.Reply:
		s.chat(b, e.Time)
	case event.Aside:
		s.chat(b.Reply, e.Time, attribute.String("tenon.purpose", b.Purpose))
	case event.Call:
		s.open[b.ID] = s.start("execute_tool "+b.Name, e.Time, trace.SpanKindInternal, semconv.GenAIOperationNameExecuteTool,
			semconv.GenAIToolName(b.Name), semconv.GenAIToolCallID(b.ID), semconv.GenAIToolType("function"))
		s.tell(s.open[b.ID], semconv.GenAIToolCallArgumentsKey, s.args[b.ID])
	case event.CallResult:
		s.tell(s.open[b.ID], semconv.GenAIToolCallResultKey, b.Text)
		s.end(b.ID, e.Time, b.Failed)
	case event.Delegation:
		s.open[b.Session] = s.agent(b.Agent, b.Session, e.Time, b.Task)
	case event.Report:
		s.end(b.Session, e.Time, !b.Finished, spending(b.Steps, b.Tokens, b.Cost)...)
	case event.Verify:
		s.open["verify"] = s.start("verify", e.Time, trace.SpanKindInternal)
		s.tell(s.open["verify"], "tenon.verify.command", b.Command)
	case event.Receipt:
		s.end("verify", e.Time, !b.Passed(), semconv.ProcessExitCode(b.Exit), attribute.String("tenon.tree", b.Tree))
	case event.Result:
		s.result(b, e.Time)
	case event.Error:
		s.endTurn(e.Time, "error")
	}
}

func (s *spans) start(name string, at time.Time, kind trace.SpanKind, attributes ...attribute.KeyValue) trace.Span {
	parent := context.Background()
	if s.turn != nil {
		parent = trace.ContextWithSpan(parent, s.turn)
	}
	_, span := s.tracer.Start(parent, name, trace.WithTimestamp(at), trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
	return span
}

func (s *spans) agent(name, session string, at time.Time, task string) trace.Span {
	span := s.start("invoke_agent "+name, at, trace.SpanKindInternal, semconv.GenAIOperationNameInvokeAgent,
		semconv.GenAIAgentName(name), semconv.GenAIConversationID(session), semconv.GenAIProviderNameKey.String(s.provider))
	s.tell(span, semconv.GenAIInputMessagesKey, messages(model.User, []model.Part{{Kind: model.Text, Text: task}}, ""))
	return span
}

func (s *spans) chat(r event.Reply, at time.Time, more ...attribute.KeyValue) {
	reason := map[model.Stop]string{model.StopEnd: "stop", model.StopLength: "length", model.StopRefusal: "content_filter"}[r.Stop]
	if calls := r.Calls(); len(calls) > 0 {
		reason, s.args = "tool_call", map[string]string{}
		for _, call := range calls {
			s.args[call.ID] = call.Args
		}
	}
	span := s.start("chat "+r.Model, cmp.Or(r.Started, at), trace.SpanKindClient, append(more,
		semconv.GenAIOperationNameChat, semconv.GenAIProviderNameKey.String(s.provider), semconv.GenAIRequestModel(r.Model),
		semconv.GenAIConversationID(s.session), semconv.GenAIResponseFinishReasons(reason),
		semconv.GenAIUsageInputTokens(r.Usage.Prompt()), semconv.GenAIUsageOutputTokens(r.Usage.Output),
		semconv.GenAIUsageCacheReadInputTokens(r.Usage.CacheRead), semconv.GenAIUsageCacheCreationInputTokens(r.Usage.CacheWrite))...)
	s.tell(span, semconv.GenAIOutputMessagesKey, messages(model.Assistant, r.Parts, reason))
	span.End(trace.WithTimestamp(at))
}

// tell sets an attribute that holds content, if that is wanted.
func (s *spans) tell(span trace.Span, key attribute.Key, text string) {
	if s.content && span != nil {
		span.SetAttributes(key.String(text))
	}
}

// messages spells one message as the conventions' JSON.
func messages(role model.Role, parts []model.Part, finish string) string {
	var spelled []map[string]any
	for _, p := range parts {
		if p.Kind == model.Call {
			spelled = append(spelled, map[string]any{"type": "tool_call", "id": p.ID, "name": p.Name, "arguments": json.RawMessage(p.Args)})
		} else {
			spelled = append(spelled, map[string]any{"type": p.Kind, "content": p.Text})
		}
	}
	message := map[string]any{"role": role, "parts": spelled}
	if finish != "" {
		message["finish_reason"] = finish
	}
	text, _ := json.Marshal([]any{message}) // arguments are always a JSON object
	return string(text)
}

func spending(steps, tokens int, cost float64) []attribute.KeyValue {
	return []attribute.KeyValue{attribute.Int("tenon.steps", steps), attribute.Int("tenon.tokens", tokens), attribute.Float64("tenon.cost", cost)}
}

func (s *spans) end(id string, at time.Time, failed bool, attributes ...attribute.KeyValue) {
	if span := s.open[id]; span != nil {
		span.SetAttributes(attributes...)
		finish(span, at, map[bool]string{true: "failed"}[failed])
		delete(s.open, id)
	}
}

func (s *spans) result(r event.Result, at time.Time) {
	if s.turn == nil {
		return
	}
	s.turn.SetAttributes(spending(r.Steps, r.Tokens, r.Cost)...)
	if r.Verified != nil {
		s.turn.SetAttributes(attribute.Bool("tenon.verified", *r.Verified))
	}
	s.endTurn(at, map[bool]string{false: cmp.Or(string(r.Stopped), "unfinished")}[r.Finished])
}

// endTurn takes "" as the failure of a turn that is finished.
func (s *spans) endTurn(at time.Time, failure string) {
	for id := range s.open {
		s.end(id, at, true)
	}
	if s.turn != nil {
		finish(s.turn, at, failure)
	}
	s.turn = nil
}

func finish(span trace.Span, at time.Time, failure string) {
	if failure != "" {
		span.SetAttributes(semconv.ErrorTypeKey.String(failure))
		span.SetStatus(codes.Error, failure)
	}
	span.End(trace.WithTimestamp(at))
}
