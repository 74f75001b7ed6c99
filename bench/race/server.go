//go:build linux

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A Request is the record of one HTTP request.
type Request struct {
	Step     int // index of the step it was answered with, or sideRequest
	Path     string
	Protocol string
	Body     []byte
	Arrived  time.Time // when the last byte of the body had been read
	Replied  time.Time // when the whole reply was handed to the socket
}

const sideRequest = -1

// A Script plays one scenario to one agent.
type Script struct {
	// Observe, if set, sees each request just before it is answered.
	Observe func(Request)

	steps   []Step
	replies []reply
	model   string

	mu    sync.Mutex
	turns []Request // turns[i] was answered with steps[i]
	side  []Request
}

func newScript(p Profile, steps []Step, repo string) (*Script, error) {
	s := &Script{steps: steps, model: p.Model}
	nonce := rand.Text()[:6] // keeps call ids apart in a resumed session
	for i, step := range steps {
		r, err := translate(p, step, repo)
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", i, err)
		}
		r.id = fmt.Sprintf("%s%04d", nonce, i)
		s.replies = append(s.replies, r)
	}
	return s, nil
}

// Requests are searched rather than parsed, so that answering costs next to
// nothing. Message text cannot match: its quotes are escaped.
var (
	offersTools = regexp.MustCompile(`"tools"\s*:\s*\[\s*\{`)
	wantsStream = regexp.MustCompile(`"stream"\s*:\s*true`)
)

func (s *Script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 64<<20)) + bytes.MinRead)
	if _, err := body.ReadFrom(r.Body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	req := Request{Step: sideRequest, Path: r.URL.Path, Body: body.Bytes(), Arrived: time.Now()}

	s.mu.Lock()
	contentType, answer := s.answer(&req)
	if s.Observe != nil {
		s.Observe(req)
	}
	req.Replied = time.Now()
	if req.Step == sideRequest {
		s.side = append(s.side, req)
	} else {
		s.turns = append(s.turns, req)
	}
	s.mu.Unlock()

	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, answer)
}

// answer classifies req and renders what to send back.
func (s *Script) answer(req *Request) (contentType, body string) {
	tokens := len(req.Body) / 4
	proto, ok := protocolFor(req.Path)
	switch {
	case strings.HasSuffix(req.Path, "/models"):
		model := object{"id": s.model, "object": "model"}
		return "application/json", toJSON(object{"object": "list", "data": []any{model}, "models": []any{}})
	case strings.HasSuffix(req.Path, "_tokens"):
		return "application/json", toJSON(object{"input_tokens": tokens})
	case !ok:
		return "application/json", "{}"
	}

	req.Protocol = proto.name
	r := reply{id: fmt.Sprint("side", len(s.side)), text: "Benchmark"}
	if s.advances(req.Body) {
		req.Step = len(s.turns)
		r = s.replies[req.Step]
	}
	r.model, r.inputTokens = s.model, tokens
	document, stream := proto.render(r)
	if wantsStream.Match(req.Body) {
		return "text/event-stream", stream
	}
	return "application/json", toJSON(document)
}

// advances reports whether body is the conversation's next turn: it offers
// tools and, if a call is outstanding, mentions that call.
func (s *Script) advances(body []byte) bool {
	next := len(s.turns)
	if next == len(s.replies) || !offersTools.Match(body) {
		return false
	}
	if next == 0 || s.replies[next-1].tool == "" {
		return true
	}
	return bytes.Contains(body, []byte(s.replies[next-1].callID()))
}

// Requests returns what has arrived so far.
func (s *Script) Requests() (turns, side []Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turns, s.side
}

// Verify checks that every step was played and every tool result came back.
func (s *Script) Verify() error {
	turns, _ := s.Requests()
	for i := 1; i < len(turns); i++ {
		step, sent := s.steps[i-1], s.replies[i-1]
		if sent.tool == "" {
			continue
		}
		result, ok := toolResult(turns[i].Body, sent.callID())
		if !ok {
			return fmt.Errorf("step %d (%s): no result came back", i-1, step.Do)
		}
		if !strings.Contains(result, step.Expect) {
			return fmt.Errorf("step %d (%s): result lacks %q: %.300q", i-1, step.Do, step.Expect, result)
		}
	}
	if len(turns) < len(s.steps) {
		return fmt.Errorf("only %d of %d replies were asked for", len(turns), len(s.steps))
	}
	return nil
}
