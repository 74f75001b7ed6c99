package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxEvent = 16 << 20
	maxReply = 256 << 20
	maxStray = 4 << 10
)

var (
	errTooLarge = errors.New("the reply is too large")
	errDamaged  = errors.New("an event is cut short or is not JSON")
	errDone     = errors.New("the stream's end mark")
)

// events reads JSON values from server-sent events, from one value a line or
// from a plain document. It goes by the bytes, since content types often lie.
type events struct {
	lines   *bufio.Scanner
	size    int
	name    string // from an "event:" line
	pending []byte // a value that spans lines
	stray   []byte // the start of the text that was none of the above
}

func newEvents(r io.Reader) *events {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEvent)
	return &events{lines: lines}
}

// next returns the next value and its type. The error is errDone at an end mark
// and io.EOF at the end of the body.
func (e *events) next() (kind string, event gjson.Result, err error) {
	for e.lines.Scan() {
		line := bytes.TrimPrefix(e.lines.Bytes(), []byte("\uFEFF"))
		if e.size += len(line) + 1; e.size > maxReply || len(e.pending) > maxEvent {
			return "", event, errTooLarge
		}
		complete, err := e.add(line)
		if err != nil {
			return "", event, err
		}
		if complete {
			return e.take()
		}
	}
	switch err := e.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", event, errTooLarge
	case err != nil:
		return "", event, err
	case len(e.pending) == 0:
		return "", event, io.EOF
	case gjson.ValidBytes(e.pending):
		return e.take()
	}
	return "", event, errDamaged
}

// add takes one line and reports whether it completes a value.
func (e *events) add(line []byte) (complete bool, err error) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "":
		// Skipping a damaged event could drop a piece from the middle of a call.
		if len(line) == 0 && len(e.pending) > 0 {
			return false, errDamaged
		}
		return false, nil
	case "id", "retry":
		return false, nil
	case "event":
		e.name = string(value)
		return false, nil
	case "error":
		e.name = "error"
	case "data":
	default:
		return e.addBare(line), nil
	}
	if string(value) == "[DONE]" && len(e.pending) == 0 {
		return false, errDone
	}
	if e.name == "error" && len(e.pending) == 0 && !opensJSON(value) {
		e.pending = gjson.AppendJSONString(nil, string(value))
		return true, nil
	}
	return e.extend(value) && gjson.ValidBytes(e.pending), nil
}

// addBare takes a line that is no part of an event stream.
func (e *events) addBare(line []byte) (complete bool) {
	value := bytes.TrimSpace(line)
	first := len(e.pending) == 0
	if !e.extend(value) {
		e.stray = append(e.stray, line[:min(len(line), maxStray-len(e.stray))]...)
		return false
	}
	// An indented line does not end a document, which saves parsing it at each one.
	return (first || line[0] > ' ') && gjson.ValidBytes(e.pending)
}

// extend adds to the pending value, unless the text is a keep-alive between values.
func (e *events) extend(text []byte) bool {
	if len(e.pending) == 0 && !opensJSON(text) {
		return false
	}
	e.pending = append(e.pending, text...)
	return true
}

func opensJSON(text []byte) bool {
	return bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[{"))
}

func (e *events) take() (kind string, event gjson.Result, err error) {
	event = unlist(gjson.ParseBytes(e.pending))
	kind = cmp.Or(event.Get("type").Str, e.name)
	if e.name == "error" {
		kind = e.name
	}
	e.name, e.pending = "", e.pending[:0]
	return kind, event, nil
}

// unlist unwraps a value that came in a list of one, as Gemini's errors do.
func unlist(value gjson.Result) gjson.Result {
	if value.IsArray() {
		return value.Get("0")
	}
	return value
}

func containsAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
