package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"tenon/model"
)

// runWithSpans returns a line for each span that a collector gets.
func (w *world) runWithSpans(env ...string) string {
	lines := make(chan string, 100)
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if asked.Add(1) <= 2 { // it is busy at first
			out.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		var request collector.ExportTraceServiceRequest
		if body, _ := io.ReadAll(r.Body); r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
			w.Errorf("no spans in a request to %s", r.URL)
			return
		}
		for _, span := range request.ResourceSpans[0].ScopeSpans[0].Spans {
			line := fmt.Appendf(nil, "%s root=%v", span.Name, len(span.ParentSpanId) == 0)
			for _, a := range span.Attributes {
				line = fmt.Appendf(line, " %s=%s/%d", a.Key, a.Value.GetStringValue(), a.Value.GetIntValue())
			}
			lines <- string(line)
		}
	}))
	first := call("write", `{"path":"private.txt","content":"private"}`)
	first.Usage = model.Usage{Input: 10, CacheRead: 90, Output: 7}
	w.server.Add(first, say("private answer"))
	p := w.command("run", "--verify", "true private", "private task")
	p.Env = append(append(p.Env, env...), "TENON_OTLP="+server.URL)
	w.must(p.Start())
	w.wait(p, 0)
	server.Close()
	close(lines)
	var all []string
	for line := range lines {
		all = append(all, line)
	}
	return strings.Join(all, "\n")
}

func TestSpansHoldNoContentUnlessAsked(t *testing.T) {
	w := newWorld(t)
	spans := w.runWithSpans()
	w.contains(spans, "invoke_agent tenon root=true", "chat test-model root=false", "execute_tool write root=false", "verify root=false",
		"gen_ai.usage.input_tokens=/100", "gen_ai.usage.cache_read.input_tokens=/90", "gen_ai.usage.output_tokens=/7")
	if strings.Contains(spans, "private") {
		t.Errorf("content in:\n%s", spans)
	}
	w.contains(w.runWithSpans("TENON_OTLP_CONTENT=true"), `"content":"private task"`, `"content":"private answer"`, `gen_ai.tool.call.arguments={"path":"private.txt"`)
}

func TestACollectorThatFailsDoesNotFailTheRun(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	w := newWorld(t, say("done"))
	p := w.command("run", "task")
	p.Env = append(p.Env, "TENON_OTLP="+server.URL)
	w.must(p.Start())
	w.contains(w.wait(p, 0).stderr.String(), "not all spans reached")
}
