// Package event is the vocabulary of a session's journal. A session is a list of
// numbered events; everything else that is known about it is folded from them.
package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Version is the version of the journal's format.
const Version = 1

// An Event is one entry of a journal. In JSON it is one flat object: kind, seq
// and time, followed by the fields of its body.
type Event struct {
	Seq  int
	Time time.Time
	Body Body
}

// A Body is what happened. It never changes once it is recorded.
type Body interface {
	Kind() string
}

// MarshalJSON implements json.Marshaler. The result has no line break.
func (e Event) MarshalJSON() ([]byte, error) {
	var b bytes.Buffer
	fmt.Fprintf(&b, `{"kind":%q,"seq":%d,"time":%q`, e.Body.Kind(), e.Seq, e.Time.UTC().Format(time.RFC3339Nano))
	head := b.Len()
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(e.Body); err != nil {
		return nil, err
	}
	line := bytes.TrimSuffix(b.Bytes(), []byte("\n"))
	if string(line[head:]) == "{}" {
		return append(line[:head], '}'), nil
	}
	line[head] = ','
	return line, nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Event) UnmarshalJSON(data []byte) (err error) {
	kind := gjson.GetBytes(data, "kind").Str
	decode, ok := decoders[kind]
	if !ok {
		return fmt.Errorf("unknown kind of event %q", kind)
	}
	e.Seq, e.Time = int(gjson.GetBytes(data, "seq").Int()), gjson.GetBytes(data, "time").Time()
	e.Body, err = decode(data)
	return err
}

var decoders = kinds(
	of[Session], of[Setup], of[Offer], of[Prompt], of[Notice], of[Reply], of[Aside], of[Mask], of[Summary],
	of[Clip], of[Tasks], of[Delegation], of[Report], of[Outcome], of[Branch], of[Retry], of[Call],
	of[CallResult], of[Question], of[Answer], of[Checkpoint], of[Changed], of[Rewind], of[Verify], of[Receipt],
	of[Warning], of[Result], of[Error], of[Steer], of[Heard], of[Note], of[Shell], of[Live], of[Act], of[Card],
)

// Reading a long journal takes a third of the time with this library.
var lenient = fastjson.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type decoder func([]byte) (Body, error)

func of[B Body]() (kind string, decode decoder) {
	var zero B
	return zero.Kind(), func(data []byte) (Body, error) {
		var body B
		err := fastjson.Unmarshal(data, &body, lenient)
		return body, err
	}
}

func kinds(all ...func() (string, decoder)) map[string]decoder {
	byKind := map[string]decoder{}
	for _, describe := range all {
		kind, decode := describe()
		byKind[kind] = decode
	}
	return byKind
}
