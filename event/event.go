// Package event is the vocabulary of a session's journal. A session is a list of
// numbered events; everything else that is known about it is folded from them.
package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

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

var decoders = map[string]func([]byte) (Body, error){
	Session{}.Kind():    decode[Session],
	Setup{}.Kind():      decode[Setup],
	Prompt{}.Kind():     decode[Prompt],
	Notice{}.Kind():     decode[Notice],
	Reply{}.Kind():      decode[Reply],
	Aside{}.Kind():      decode[Aside],
	Mask{}.Kind():       decode[Mask],
	Summary{}.Kind():    decode[Summary],
	Clip{}.Kind():       decode[Clip],
	Tasks{}.Kind():      decode[Tasks],
	Delegation{}.Kind(): decode[Delegation],
	Report{}.Kind():     decode[Report],
	Outcome{}.Kind():    decode[Outcome],
	Branch{}.Kind():     decode[Branch],
	Retry{}.Kind():      decode[Retry],
	Call{}.Kind():       decode[Call],
	CallResult{}.Kind(): decode[CallResult],
	Question{}.Kind():   decode[Question],
	Answer{}.Kind():     decode[Answer],
	Checkpoint{}.Kind(): decode[Checkpoint],
	Changed{}.Kind():    decode[Changed],
	Rewind{}.Kind():     decode[Rewind],
	Verify{}.Kind():     decode[Verify],
	Receipt{}.Kind():    decode[Receipt],
	Warning{}.Kind():    decode[Warning],
	Result{}.Kind():     decode[Result],
	Error{}.Kind():      decode[Error],
}

func decode[B Body](data []byte) (Body, error) {
	var body B
	err := json.Unmarshal(data, &body)
	return body, err
}
