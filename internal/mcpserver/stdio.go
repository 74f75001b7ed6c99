package mcpserver

import (
	"bufio"
	"bytes"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// lastAnswers is how long requests may still take once the input has ended.
const lastAnswers = 10 * time.Second

// A stdio stands between the client and the SDK, which would end the session at a line that is
// no message, and drop the answers that are due when the input ends.
type stdio struct {
	mu  sync.Mutex
	out io.Writer
	// due has a channel for each request's id, which its answer closes.
	due map[string]chan struct{}
}

func transport(in io.Reader, out io.Writer) mcp.Transport {
	s := &stdio{out: out, due: map[string]chan struct{}{}}
	messages, feed := io.Pipe()
	go func() { feed.CloseWithError(s.pass(in, feed)) }()
	return &mcp.IOTransport{Reader: messages, Writer: s}
}

func (s *stdio) pass(in io.Reader, feed io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, mcp.DefaultMaxLineLength)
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

// admit answers a line that is no message itself. It leaves a batch to the SDK.
func (s *stdio) admit(line []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	message, err := jsonrpc.DecodeMessage(line)
	fault := `{"code":-32600,"message":"the line is no JSON-RPC 2.0 message"}`
	if !gjson.ValidBytes(line) {
		fault = `{"code":-32700,"message":"the line is not JSON"}`
	} else if err == nil || line[0] == '[' {
		// A subscription stays open for as long as the session.
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
			s.due[gjson.GetBytes(line, "id").String()] = make(chan struct{})
		}
		return true
	}
	_, _ = io.WriteString(s.out, `{"jsonrpc":"2.0","id":null,"error":`+fault+"}\n")
	return false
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

// Write takes one whole message.
func (s *stdio) Write(message []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.out.Write(message)
	if id := gjson.GetBytes(message, "id").String(); s.due[id] != nil && !gjson.GetBytes(message, "method").Exists() {
		close(s.due[id])
		delete(s.due, id)
	}
	return n, err
}

func (*stdio) Close() error { return nil }
