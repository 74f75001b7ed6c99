package mcpserver

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	// lastAnswers is how long requests may still take once the input has ended.
	lastAnswers = 10 * time.Second
	maxLine     = mcp.DefaultMaxLineLength
	// noBatches is the version of the protocol that removed them.
	noBatches = "2025-06-18"
)

// A stdio stands between the client and the SDK, which would end the session at a line that is
// too long or no message, and drop the answers that are due when the input ends.
type stdio struct {
	mu  sync.Mutex
	out io.Writer
	// due has a channel for each request's id, which its answer closes.
	due map[string]chan struct{}
	// batches says that the version agreed on has them.
	batches atomic.Bool
}

func transport(in io.Reader, out io.Writer) mcp.Transport {
	s := &stdio{out: out, due: map[string]chan struct{}{}}
	messages, feed := io.Pipe()
	go func() { feed.CloseWithError(s.pass(in, feed)) }()
	return &mcp.IOTransport{Reader: messages, Writer: s, MaxLineLength: -1}
}

func (s *stdio) pass(in io.Reader, feed io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	lines.Split(s.splitLines())
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) > 0 && s.admit(line) {
			if _, err := feed.Write(append(bytes.Clone(line), '\n')); err != nil {
				return err
			}
		}
	}
	s.awaitAnswers()
	return lines.Err()
}

// splitLines is bufio.ScanLines, but answers a line that is too long and passes over it.
func (s *stdio) splitLines() bufio.SplitFunc {
	skipping := false
	return func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		switch {
		case n == 0 && len(data) >= maxLine:
			if !skipping {
				s.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is longer than %d MiB", maxLine>>20))
			}
			skipping = true
			return len(data), nil, nil
		case n > 0 && skipping:
			skipping, line = false, line[:0]
		}
		return n, line, err
	}
}

// admit answers a line that is no message itself.
func (s *stdio) admit(line []byte) bool {
	switch {
	case !gjson.ValidBytes(line):
		s.refuse(jsonrpc.CodeParseError, "the line is not JSON")
	case line[0] == '[' && !s.batches.Load():
		s.refuse(jsonrpc.CodeInvalidRequest, "this version of the protocol has no batches; send one message a line")
	case !s.expect(gjson.ParseBytes(line).Array()):
		s.refuse(jsonrpc.CodeInvalidRequest, "the line is no JSON-RPC 2.0 message, or its id is in use")
	default:
		return true
	}
	return false
}

// expect notes the answers that the messages of one line call for, if the SDK can take them all.
func (s *stdio) expect(messages []gjson.Result) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	due := map[string]chan struct{}{}
	for _, raw := range messages {
		message, err := jsonrpc.DecodeMessage([]byte(raw.Raw))
		if err != nil {
			return false
		}
		// A subscription stays open for as long as the session.
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
			id := idOf(raw)
			if due[id] != nil || s.due[id] != nil {
				return false
			}
			due[id] = make(chan struct{})
		}
	}
	maps.Copy(s.due, due)
	return len(messages) > 0
}

// idOf tells 1 from "1".
func idOf(message gjson.Result) string {
	id := message.Get("id")
	return id.Type.String() + id.String()
}

func (s *stdio) refuse(code int, why string) {
	_, _ = fmt.Fprintf(s, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
}

func (s *stdio) awaitAnswers() {
	s.mu.Lock()
	due := slices.Collect(maps.Values(s.due))
	s.mu.Unlock()
	limit := time.After(lastAnswers)
	for _, answered := range due {
		select {
		case <-answered:
		case <-limit:
			return
		}
	}
}

// Write takes one whole message or batch.
func (s *stdio) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if agreed := gjson.GetBytes(line, "result.protocolVersion").Str; agreed != "" {
		s.batches.Store(agreed < noBatches)
	}
	n, err := s.out.Write(line)
	for _, message := range gjson.ParseBytes(line).Array() {
		if id := idOf(message); s.due[id] != nil && !message.Get("method").Exists() {
			close(s.due[id])
			delete(s.due, id)
		}
	}
	return n, err
}

func (*stdio) Close() error { return nil }
