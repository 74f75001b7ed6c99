// Package modeltest is a scripted model server for tests. It speaks all four
// wire formats, and refuses the histories that real providers refuse.
package modeltest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"tenon/model"
)

// The one model that the server lists. It answers to any other name too.
const (
	Model  = "test-model"
	Window = 128_000
)

// A Reply is the answer to one request.
type Reply struct {
	// When, if set, keeps the reply for a request that holds this text. That tells
	// sessions apart which run at the same time.
	When string

	Reasoning, Text string
	Calls           []Call
	// Stop defaults to model.StopEnd. Usage is left out when it is zero.
	Stop  model.Stop
	Usage model.Usage

	// A Status or a Body is sent as it is, in place of the fields above.
	Status int
	Header map[string]string
	Body   string

	// Before runs when the request has arrived, before anything is sent.
	Before func()
	// Drop breaks the connection, and Hang keeps it open until the client leaves.
	// Both first send the reply without its end, or all of a Body.
	Drop, Hang bool
}

// A Call is a tool call in a Reply. An empty ID is made up.
type Call struct{ ID, Name, Args string }

// A Request is one that asked the model for a reply.
type Request struct {
	// API is chat, responses, messages or ollama.
	API    string
	Header http.Header
	Body   string
	// Refused says why the server answered 400, if it did. That uses up no reply.
	Refused string
}

// A Server answers requests on a loopback address with its replies, in order.
type Server struct {
	// URL has no path.
	URL string

	http *httptest.Server
	// signature is on all reasoning from this server.
	signature string

	mu       sync.Mutex
	replies  []Reply
	requests []Request
	lenient  bool
}

// NewServer starts a server, which the caller must close.
func NewServer(replies ...Reply) *Server {
	s := &Server{replies: slices.Clone(replies), signature: rand.Text()}
	mux := http.NewServeMux()
	for _, f := range formats() {
		mux.HandleFunc("POST "+f.path, func(w http.ResponseWriter, r *http.Request) { s.serve(f, w, r) })
	}
	for pattern, doc := range map[string]object{
		"GET /v1/models": {"object": "list", "data": []object{{"id": Model, "object": "model", "owned_by": "vllm", "max_model_len": Window}}},
		"GET /api/tags":  {"models": []object{{"name": Model}}},
		"GET /api/ps":    {"models": []object{}},
		"POST /api/show": {"capabilities": []string{"completion", "tools", "vision"}, "model_info": object{"test.context_length": Window}},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, encode(doc)) })
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server, and ends replies that hang.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Add appends replies to the script.
func (s *Server) Add(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = append(s.replies, replies...)
}

// AcceptAnyHistory is for other programs than Tenon, which use parts of the formats that the server does not know.
func (s *Server) AcceptAnyHistory() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lenient = true
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(f format, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	reply := s.next(f, Request{API: f.name, Header: r.Header, Body: string(body)})
	if reply.Before != nil {
		reply.Before()
	}
	for key, value := range reply.Header {
		w.Header().Set(key, value)
	}
	if reply.Status == 0 && reply.Body == "" {
		events, end := f.render(reply, s.signature)
		if !reply.Drop && !reply.Hang {
			events = append(events, end...)
		}
		reply.Body = strings.Join(events, "")
		w.Header().Set("Content-Type", f.contentType)
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	fmt.Fprint(w, reply.Body)
	w.(http.Flusher).Flush()
	if reply.Hang {
		<-r.Context().Done()
	}
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
}

// next records a request and takes its reply from the script.
func (s *Server) next(f format, req Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !gjson.Valid(req.Body) {
		req.Refused = "the body is not JSON"
	} else if !s.lenient {
		req.Refused = check(f.history(gjson.Parse(req.Body)), s.signature)
	}
	at := slices.IndexFunc(s.replies, func(r Reply) bool { return strings.Contains(req.Body, r.When) })
	if req.Refused == "" && at < 0 {
		req.Refused = "the script has no reply left"
	}
	s.requests = append(s.requests, req)
	if req.Refused != "" {
		return Reply{Status: http.StatusBadRequest, Body: encode(object{"error": object{"type": "invalid_request_error", "message": req.Refused}})}
	}
	reply := s.replies[at]
	s.replies = slices.Delete(s.replies, at, at+1)
	reply.Calls = slices.Clone(reply.Calls)
	for i, c := range reply.Calls {
		reply.Calls[i].ID = cmp.Or(c.ID, fmt.Sprintf("call_%d_%d", len(s.requests), i+1))
		reply.Calls[i].Args = cmp.Or(c.Args, "{}")
	}
	return reply
}
