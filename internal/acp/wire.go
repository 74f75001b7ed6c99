package acp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

const (
	// maxLine is the length at which the library would drop the connection.
	maxLine = 10 << 20
	// lastAnswers is how long requests in hand may take once the input has ended.
	lastAnswers = 2 * time.Second
)

// A wire lies between the library and the editor. It answers the lines that the library cannot take.
type wire struct {
	incoming *io.PipeReader
	pass     *io.PipeWriter
	// introduced is called after a response that names a session.
	introduced func(id string)
	// open counts the requests in hand, and answered holds a signal when that has fallen.
	open     atomic.Int64
	answered chan struct{}

	mu  sync.Mutex
	out io.Writer
}

func newWire(out io.Writer, introduced func(id string)) *wire {
	w := &wire{out: out, introduced: introduced, answered: make(chan struct{}, 1)}
	w.incoming, w.pass = io.Pipe()
	return w
}

// pump passes the editor's lines on until they end.
func (w *wire) pump(in io.Reader) {
	for lines, err := bufio.NewReader(in), error(nil); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			w.take(line)
		}
	}
	for patience := time.After(lastAnswers); w.open.Load() > 0; {
		select {
		case <-w.answered:
		case <-patience:
			return
		}
	}
}

func (w *wire) take(line []byte) {
	if !json.Valid(line) {
		w.refuse("", codeParse, "the line is not JSON")
		return
	}
	id := gjson.GetBytes(line, "id")
	isRequest := id.Exists() && gjson.GetBytes(line, "method").Exists()
	switch {
	case line[0] != '{':
		w.refuse("", codeRequest, "a line must hold one JSON object")
	case len(line)+1 < maxLine:
		if isRequest {
			w.open.Add(1)
		}
		_, _ = w.pass.Write(append(line, '\n')) // the pipe is never closed
	case isRequest:
		w.refuse(id.Raw, codeRequest, fmt.Sprintf("the message is over %d MiB with its attachments; send fewer, or name the files as @path", maxLine>>20))
	}
}

func (w *wire) refuse(id string, code int, why string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(w.out, `{"jsonrpc":"2.0","id":%s,"error":%s}`+"\n", cmp.Or(id, "null"), sdk.NewRequestError(code, why, nil).Error())
}

// Write takes one whole message from the library.
func (w *wire) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.out.Write(line)
	if gjson.GetBytes(line, "method").Exists() {
		return n, err
	}
	if id := gjson.GetBytes(line, "result.sessionId").Str; id != "" {
		go w.introduced(id)
	}
	w.open.Add(-1)
	select {
	case w.answered <- struct{}{}:
	default:
	}
	return n, err
}
