package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tenon/internal/seeded"
	"tenon/model"
)

func post(t *testing.T, address, body string) string {
	resp, err := http.Post(address, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer, _ := io.ReadAll(resp.Body)
	return string(answer)
}

// rendered returns the bytes in which the server sends r to the talk's adapter.
func (c *talk) rendered(r reply) string {
	c.Add(reply{Text: "ok"}, r)
	c.step()
	c.Messages = c.Messages[:1]
	path := map[string]string{"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages", "ollama": "/api/chat"}
	return post(c.T, c.URL+path[c.adapter.name], c.sent().Raw)
}

// serve points the talk at a server of the test's own.
func (c *talk) serve(handler http.HandlerFunc) (connections *atomic.Int32) {
	connections = new(atomic.Int32)
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	c.Cleanup(server.Close)
	c.endpoint.BaseURL, c.model = server.URL+c.adapter.path, nil
	return connections
}

// once takes the retries away, to show what one attempt reports.
func (c *talk) once() { c.model = c.adapter.new(c.endpoint) }

func TestAnySplitOfAStreamGivesTheSameReply(t *testing.T) {
	eachInTurn(t, func(c *talk) {
		stream := c.rendered(busy)
		script := make(chan []string, 1)
		c.serve(func(w http.ResponseWriter, _ *http.Request) {
			for _, piece := range <-script {
				fmt.Fprint(w, piece)
				w.(http.Flusher).Flush()
			}
		})
		seeded.Check(c.T, 100, func(t *rapid.T) {
			var pieces []string
			for rest := stream; rest != ""; {
				n := rapid.IntRange(1, len(rest)).Draw(t, "size")
				pieces, rest = append(pieces, rest[:n]), rest[n:]
			}
			script <- pieces
			r, err := c.try()
			equal(t, err, nil)
			equal(t, outline(r), busyOutline)
		})
	})
}

func TestCutStreamNeverGivesAPartialReply(t *testing.T) {
	eachInTurn(t, func(c *talk) {
		stream := c.rendered(busy)
		c.once()
		seeded.Check(c.T, 100, func(t *rapid.T) {
			c.Add(reply{Status: 200, Body: stream[:rapid.IntRange(0, len(stream)).Draw(t, "cut")], Drop: rapid.Bool().Draw(t, "drop")})
			if r, err := c.try(); err != nil {
				equal(t, model.FailureOf(err), model.Dropped)
			} else {
				equal(t, outline(r), busyOutline[:max(len(r.Parts), 3)])
			}
		})
	})
}

func TestBentFraming(t *testing.T) {
	each(t, func(c *talk) {
		stream := c.rendered(busy)
		for name, bent := range map[string]string{
			"CRLF":           strings.ReplaceAll(stream, "\n", "\r\n"),
			"BOM":            "\uFEFF" + stream,
			"no blank lines": strings.ReplaceAll(stream, "\n\n", "\n"),
			"no space":       strings.ReplaceAll(stream, "data: ", "data:"),
			"no event names": strings.ReplaceAll(stream, "event: ", ": "),
			"no last break":  strings.TrimSpace(stream),
			"keep-alives":    ": wait\n\n" + strings.ReplaceAll(stream, "}\n", "}\n\ndata:\n\nevent: ping\ndata: ping\n\nid: 7\ndata: {}\n"),
			"data in lines":  strings.ReplaceAll(stream, "data: {", "data: {\ndata: "),
		} {
			c.Add(reply{Body: bent})
			r, err := c.try()
			if err != nil || len(c.retries) > 0 {
				c.Errorf("%s: %v %v", name, err, c.retries)
			}
			equal(c, outline(r), busyOutline)
		}
	})
}

func TestDocumentInPlaceOfAStream(t *testing.T) {
	documents := map[string]string{
		"chat":      `{"choices":[{"message":{"content":"ok","tool_calls":[{"function":{"name":"sh","arguments":"{}"}}]}}]}`,
		"responses": `{"output":[{"type":"message","content":[{"text":"ok"}]},{"type":"function_call","name":"sh","arguments":{}}]}`,
		"messages":  `{"type":"message","content":[{"type":"text","text":"ok"},{"type":"tool_use","name":"sh","input":{}}]}`,
		"ollama":    `{"message":{"content":"ok","tool_calls":[{"function":{"name":"sh","arguments":{}}}]},"done":true}`,
	}
	each(t, func(c *talk) {
		document := documents[c.adapter.name]
		for _, body := range []string{document, strings.ReplaceAll(document, ",", ",\n  ")} {
			c.Add(reply{Body: body})
			equal(c, outline(c.step()), []string{"text: ok", "sh{}"})
			equal(c, c.text, "ok")
		}
	})
}

func TestDroppedConnectionIsRetried(t *testing.T) {
	each(t, func(c *talk) {
		equal(c, outline(c.step()), []string{"text: whole"})
		equal(c, []any{len(c.retries), c.text}, []any{1, "whole"})
	}, reply{Text: "half", Calls: calls("sh", "{}"), Drop: true}, reply{Text: "whole"})
}

func TestRateLimitWaitsVisibly(t *testing.T) {
	limited, overloaded := refusal(429, "slow down"), refusal(529, "Overloaded")
	limited.Header, overloaded.Header = map[string]string{"Retry-After": "0.002"}, map[string]string{"Retry-After-Ms": "3"}
	each(t, func(c *talk) {
		c.step()
		equal(c, c.retries, []model.Retry{
			{Reason: "test is limiting the rate of requests (HTTP 429): slow down", Wait: 2 * time.Millisecond},
			{Reason: "test is overloaded (HTTP 529): Overloaded", Wait: 3 * time.Millisecond},
		})
	}, limited, overloaded, reply{Text: "ok"})
}

func TestServerSaysWhetherToRetry(t *testing.T) {
	passing, lasting := refusal(400, "not yet"), refusal(500, "never")
	passing.Header, lasting.Header = map[string]string{"X-Should-Retry": "true", "Retry-After-Ms": "1"}, map[string]string{"X-Should-Retry": "false"}
	each(t, func(c *talk) {
		c.fails(model.ServerFault)
		equal(c, len(c.Requests()), 2)
	}, passing, lasting, reply{Text: "not asked for"})
}

func TestHopelessErrorsStopAtOnceAndSayWhy(t *testing.T) {
	page := "<html><head><title>Sign in &amp; retry</title></head>\n<body>" + strings.Repeat("<p>policy</p>", 999)
	for _, tc := range []struct {
		reply reply
		kind  model.Failure
		want  string
	}{
		{reply{Status: 429, Body: `{"error":{"message":"None left.","code":"insufficient_quota"}}`}, model.Quota, "None left; add credit"},
		{refusal(401, "Incorrect API key: "+key), model.Auth, "Incorrect API key: [key]; check the key in TEST_KEY"},
		{refusal(400, "To use function tools, use /v1/responses"), model.Invalid, "set --api to responses"},
		{reply{Status: 407, Body: page}, model.Invalid, `(HTTP 407): a web page titled "Sign in & retry"`},
		{reply{Status: 200, Body: page}, model.Garbled, "check --base-url"},
		{refusal(400, "prompt is too long:\n\x1b[2J201 tokens"), model.TooLong, "too long: [2J201 tokens"},
		{reply{Status: 429, Header: map[string]string{"Retry-After": "7200"}}, model.RateLimit, "a wait of 2h0m0s"},
	} {
		each(t, func(c *talk) {
			message := c.fails(tc.kind)
			if !strings.Contains(message, tc.want) || len(message) > 200 || len(c.Requests()) != 1 {
				c.Errorf("after %d requests got %q, want %q in it", len(c.Requests()), message, tc.want)
			}
		}, tc.reply)
	}
}

func TestErrorInsideAStream(t *testing.T) {
	for body, kind := range map[string]model.Failure{
		"event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}\n\n":     model.Overloaded,
		`data: {"choices":[{"finish_reason":"error","error":{"code":429,"message":"busy"}}]}`:        model.RateLimit,
		`data: {"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}`:   model.TooLong,
		`error: {"code":400,"message":"the request exceeds the available context size"}` + "\n\n":    model.TooLong,
		`data: {"type":"response.failed","response":{"instructions":"usage limit","error":null}}`:    model.ServerFault,
		`data: {"choices":[{"delta":{"content":"half"},"finish_reason":"abort"}]}`:                   model.ServerFault,
		`data: {"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`:      model.ServerFault,
		"event: error\ndata: out of memory\n\n":                                                      model.ServerFault,
		`{"error":"an error was encountered while running the model: unexpected EOF"}` + "\n":        model.ServerFault,
		"data: {\"choices\":[{\"delta\":{\"content\":\"a\n\ndata: {\"done\":true}\n\ndata: [DONE]\n": model.Dropped,
	} {
		each(t, func(c *talk) {
			c.once()
			c.fails(kind)
		}, reply{Body: body})
	}
}

func TestEndlessLineIsCapped(t *testing.T) {
	start(t, chat, reply{Body: `data: {"choices":"` + strings.Repeat("x", 17<<20), Hang: true}).fails(model.Garbled)
}

func TestSilenceHasSeparateLimits(t *testing.T) {
	const short, long = 20 * time.Millisecond, time.Hour
	each(t, func(c *talk) {
		c.endpoint.FirstByteTimeout, c.endpoint.IdleTimeout = short, long
		c.fails(model.Silent)
	}, reply{Hang: true}, reply{Hang: true})
	each(t, func(c *talk) {
		c.endpoint.FirstByteTimeout, c.endpoint.IdleTimeout = long, short
		c.fails(model.Silent)
	}, reply{Text: "so far", Hang: true}, reply{Text: "so far", Hang: true})
	// A server that is still reading the prompt is not held to the idle limit.
	each(t, func(c *talk) {
		c.endpoint.IdleTimeout = time.Nanosecond
		ctx, cancel := context.WithTimeout(c.Context(), 5*short)
		defer cancel()
		_, err := c.adapter.new(c.endpoint).Stream(ctx, c.Request, func(model.Delta) {})
		equal(c, err, context.DeadlineExceeded)
	}, reply{Hang: true})
}

func TestKeepAlivesDoNotHoldAStreamForever(t *testing.T) {
	each(t, func(c *talk) {
		c.serve(func(w http.ResponseWriter, r *http.Request) {
			for tick := time.Tick(time.Millisecond); r.Context().Err() == nil; <-tick {
				fmt.Fprint(w, ": wait\n\ndata: {\"type\":\"ping\"}\n\n")
				w.(http.Flusher).Flush()
			}
		})
		c.endpoint.FirstByteTimeout = 50 * time.Millisecond
		c.once()
		c.fails(model.Silent)
	})
}

func TestCancelEndsAStream(t *testing.T) {
	each(t, func(c *talk) {
		ctx, cancel := context.WithCancel(c.Context())
		defer cancel()
		_, err := model.Harden(c.adapter.new(c.endpoint), c.endpoint).Stream(ctx, c.Request, func(model.Delta) { cancel() })
		if !errors.Is(err, context.Canceled) {
			c.Errorf("got %v", err)
		}
	}, reply{Text: "so far", Hang: true})
}

func TestServerKeepsTheStreamOpenAfterItsEnd(t *testing.T) {
	each(t, func(c *talk) {
		c.Add(reply{Body: c.rendered(busy), Hang: true})
		equal(c, outline(c.step()), busyOutline)
	})
}

func TestConnectionIsReusedAndMayHaveBeenClosed(t *testing.T) {
	each(t, func(c *talk) {
		stream := c.rendered(reply{Text: "ok"})
		var requests atomic.Int32
		connections := c.serve(func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) == 3 {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, stream)
		})
		for range 4 {
			c.step()
			equal(c, c.retries, nil)
		}
		equal(c, connections.Load(), 2)
	})
}

func TestKeyDoesNotFollowARedirect(t *testing.T) {
	each(t, func(c *talk) {
		other := start(c.T, c.adapter, busy)
		c.serve(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+r.URL.Path, http.StatusTemporaryRedirect)
		})
		if detail := c.fails(model.Garbled); !strings.Contains(detail, other.URL) || len(other.Requests()) > 0 {
			c.Errorf("got %q and %v", detail, other.Requests())
		}
	})
}

func BenchmarkStepAtMessage400(b *testing.B) {
	req := model.Request{System: strings.Repeat("Be brief. ", 300), Tools: tools, Messages: []*model.Message{user("hi")}}
	grow := func(history []*model.Message) []*model.Message {
		id := fmt.Sprint("call_", len(history))
		return append(history,
			&model.Message{Role: model.Assistant, Parts: []model.Part{{Kind: model.Call, ID: id, Name: "read", Args: `{"path":"a.go"}`}}},
			&model.Message{Role: model.User, Parts: []model.Part{{Kind: model.Result, ID: id, Text: strings.Repeat("\tx := \"y\"\n", 200)}}})
	}
	for len(req.Messages) < 399 {
		req.Messages = grow(req.Messages)
	}
	// With its context cancelled a request is encoded but never sent.
	ctx, cancel := context.WithCancel(b.Context())
	cancel()
	for _, a := range adapters {
		b.Run(a.name, func(b *testing.B) {
			e := model.Endpoint{BaseURL: "http://127.0.0.1:0", Model: "m"}
			m := model.Harden(a.new(e), e)
			for b.Loop() {
				step := req
				step.Messages = grow(req.Messages[:399:399])
				if _, err := m.Stream(ctx, step, nil); !errors.Is(err, context.Canceled) {
					b.Fatal(err)
				}
			}
		})
	}
}
